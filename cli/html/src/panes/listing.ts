/** One method's source and disassembly, each joined with its figures. */
import { page } from "../data/page";
import { load } from "../data/sections";
import type { Slice } from "../data/slice";
import { type Cell, type Column, Table } from "../data/table";
import { grouped } from "../format";

const codeOf = (name: string, method: number) =>
  load(`code/${Math.floor(method / page().chunk)}`, name)
    .where("method", method)
    .without("method");

/** Columns of `table`, with the row whose key is each of `wanted`, or empty where none is. */
function join(table: Table, keys: Cell[], wanted: Cell[], names: string[]): Column[] {
  const rowOf = new Map(keys.map((key, row) => [key, row]));
  const rows = wanted.map((key) => (key === null ? undefined : rowOf.get(key)));
  return names.flatMap((name) => {
    const column = table.find(name);
    if (!column) return [];
    return { ...column, cells: rows.map((row) => (row === undefined ? null : column.cells[row])) };
  });
}

/** The objects and bytes that were allocated at each of `wanted`, which are lines or bcis. */
function allocated(slice: Slice, method: number, key: "line" | "bci", wanted: Cell[]): Column[] {
  const table = slice.fixed(`allocations/${key}`).where("method", method);
  return join(table, table.counts(key), wanted, ["objects", "bytes"]);
}

/** A row without a line stands for lines that were left out. */
export function sourceOf(slice: Slice, method: number) {
  const file = codeOf("files", method);
  const text = codeOf("source", method);
  const lines = slice.figures("lines", method);
  const names = ["count", "bytecodes", "self_ns", "total_ns"];
  const figures = join(lines, lines.counts("line"), text.counts("line"), names);
  const made = allocated(slice, method, "line", text.counts("line"));
  return {
    name: file.texts("name").at(0),
    trouble: file.texts("trouble").at(0),
    table: new Table(text.length ? [...figures, ...text.columns, ...made] : []),
  };
}

function describeThrows(throws: Table, bci: Cell): string {
  const [from, targets, counts] = ["bci", "target", "count"].map((name) => throws.numbers(name));
  return from
    .flatMap((at, row) => (at === bci ? `threw ${grouped(counts[row])} to ${targets[row]}` : []))
    .join(", ");
}

/** A row for each instruction, and for each case of a switch. */
export function disassemblyOf(slice: Slice, method: number): Table {
  const code = codeOf("listing", method);
  if (!code.length) return code;
  const isCase = code.numbers("is_case");
  const own = code.counts("bci").map((bci, row) => (isCase[row] ? null : bci));
  const instructions = slice.figures("instructions", method);
  const branches = slice.figures("branches", method);
  const throws = slice.figures("throws", method);
  const ways = (table: Table) => {
    const targets = table.counts("target");
    return table.counts("bci").map((bci, row) => `${bci} ${targets[row]}`);
  };
  // Counts are kept by target, so of the cases that share one only the first has figures.
  const seen = new Set<string>();
  const firstWays = ways(code).map((way) => (seen.size < seen.add(way).size ? way : null));
  return new Table([
    ...join(instructions, instructions.counts("bci"), own, ["count", "self_ns", "total_ns"]),
    ...code.without("is_case").columns,
    ...join(branches, ways(branches), firstWays, ["taken", "ratio"]),
    ...allocated(slice, method, "bci", own),
    { name: "caught", type: "text", cells: own.map((bci) => describeThrows(throws, bci)) },
  ]);
}
