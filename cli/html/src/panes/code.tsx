/** Source beside disassembly. A line selects its instructions, and an instruction its line. */
import { useMemo } from "preact/hooks";
import { type Count, largest } from "../data/count";
import { groupOf, names, page } from "../data/page";
import type { Table } from "../data/table";
import { byteSize, compact, eventName, percent, quantity } from "../format";
import { oneOf, selectMethod, type View } from "../view";
import { Choice, Empty, MethodName, Notes } from "../widgets/controls";
import { Grid } from "../widgets/grid";
import { byHeat, Picker } from "../widgets/picker";
import { highlight, outdent } from "./highlight";
import { disassemblyOf, sourceOf } from "./listing";
import type { PaneProps } from "./pane";

interface SideProps {
  view: View;
  method: number;
  table: Table;
  heat: string;
  /** The selected line, or NaN. */
  line: number;
}

/** The figures that this method has: the margin is narrow. */
const margin = (table: Table) =>
  ["count", "self_ns", "total_ns"]
    .filter((name) => table.find(name)?.cells.some(Boolean))
    .join(" ");

const longest = (texts: string[]) => largest(texts.map((text) => text.length));

/** Rows are coloured by count or by time, and greyed if they never ran. */
function heatOf(table: Table, heat: string) {
  const cells = (table.find(heat === "count" ? "count" : "total_ns")?.cells ?? []) as (
    number | null
  )[];
  const counts = table.find("count")?.cells;
  const most = largest(cells) || 1;
  return (row: number, related: boolean) => ({
    class: `hot ${related ? "related" : ""} ${counts?.[row] === 0 ? "unrun" : ""}`,
    style: `--heat:${Math.sqrt(Number(cells[row] ?? 0) / most).toFixed(3)}`,
  });
}

function Allocated({ table, row }: { table: Table; row: number }) {
  const [objects, bytes] = table
    .only("objects", "bytes")
    .columns.map(({ cells }) => cells[row] as Count | null);
  if (!objects) return null;
  const whole = table.find("objects")?.caveat;
  return (
    <span
      class="allocated"
      title={`${quantity(objects, "object")} of ${quantity(bytes ?? 0, "byte")}`}
    >
      {compact(objects)} new, {byteSize(bytes ?? 0)} {whole && <em class="caveat">{whole}</em>}
    </span>
  );
}

function Source({ view, method, table, heat, line, name }: SideProps & { name?: string }) {
  const lines = table.counts("line");
  const texts = useMemo(() => outdent(table.texts("source")), [table]);
  const coloured = useMemo(() => highlight(texts), [texts]);
  const colour = heatOf(table, heat);
  return (
    <Grid
      id="source"
      title={name}
      view={view}
      table={table}
      show={`${margin(table)} line source`}
      unsortable
      sparse
      selected={lines.indexOf(line)}
      widths={{ source: `minmax(calc(${longest(texts) + 3} * var(--letter)), 1fr)` }}
      render={{
        source: (row) => (
          <>
            <code>{lines[row] === null ? "⋯" : coloured[row]}</code>
            <Allocated table={table} row={row} />
          </>
        ),
      }}
      decorate={(row) => colour(row, false)}
      onSelect={(row) => selectMethod(method, { line: lines[row]?.toString(), bci: undefined })}
    />
  );
}

/**
 * `java.util.Map.get(Ljava/lang/Object;)V` as `Map.get(LObject;)V` leaves room for what matters. So
 * does leaving out the class `owner`. Dalvik's registers come first.
 */
function shorten(operands: string, owner: string): string {
  const [, registers, constant] = /^((?:\{.*?\}, |v\d+, )*)(.*)$/s.exec(operands) ?? [];
  if (constant.startsWith('"')) return operands;
  const member = constant.startsWith(`${owner}.`)
    ? constant.slice(owner.length + 1)
    : constant.replace(/^([a-z_]\w*\.)+(?=[A-Z])/, "");
  return registers + member.replace(/L(?:\w+\/)+/g, "L");
}

function Instruction({ table, row, owner }: { table: Table; row: number; owner: string }) {
  const text = table.texts("instruction")[row];
  const [, opcode, operands] = /^(\s*\S+)\s?(.*)$/s.exec(text) ?? ["", text, ""];
  const [taken, ratio] = ["taken", "ratio"].map(
    (name) => table.find(name)?.cells[row] as number | null | undefined,
  );
  const ran = table.find("count")?.cells[row] !== 0;
  return (
    <>
      <code title={text}>
        <b>{opcode}</b> {shorten(operands, owner)}
      </code>
      {ran && taken !== null && taken !== undefined && (
        <span class="taken" title={`Taken ${quantity(taken, "time")}`}>
          <i style={`--fill:${100 * (ratio ?? 0)}%`} />
          {percent(ratio ?? 0)} <span class="dim">taken</span>
        </span>
      )}
      <span class="thrown">{table.texts("caught")[row]}</span>
      <Allocated table={table} row={row} />
    </>
  );
}

function Disassembly({ view, method, table, heat, line }: SideProps) {
  const [lines, bcis] = [table.counts("line"), table.counts("bci")];
  const colour = heatOf(table, heat);
  const starts = (cells: unknown[], row: number) => !row || cells[row] !== cells[row - 1];
  const owner = names().classes[groupOf("classes", method)];
  const asked = bcis.indexOf(Number(view.bci));
  const cases = Number(view.case ?? 0);
  const selected =
    asked < 0 ? lines.indexOf(line) : asked + (bcis[asked + cases] === bcis[asked] ? cases : 0);
  const select = (row: number) =>
    selectMethod(method, {
      line: undefined,
      bci: String(bcis[row]),
      case: starts(bcis, row) ? undefined : String(row - bcis.indexOf(bcis[row])),
    });
  const follow = (row: number) => {
    const target = table.counts("target")[row];
    if (target !== null) select(bcis.indexOf(target));
  };
  return (
    <Grid
      id="disassembly"
      title={page().dalvik ? "Dalvik bytecode" : "Bytecode"}
      view={view}
      table={table}
      show={`${margin(table)} line bci instruction`}
      unsortable
      sparse
      selected={selected}
      widths={{ instruction: "minmax(32ch, 1fr)" }}
      render={{
        line: (row) => (starts(lines, row) ? lines[row]?.toString() : ""),
        bci: (row) => (starts(bcis, row) ? String(bcis[row]) : ""),
        instruction: (row) => <Instruction table={table} row={row} owner={owner} />,
      }}
      decorate={(row) => colour(row, lines[row] === line)}
      onSelect={select}
      onOpen={follow}
      empty={<Empty title="No bytecode">It is native code, or the dump lacks its code.</Empty>}
    />
  );
}

export function Code({ view, slice, method: selected }: PaneProps) {
  const methods = slice.functions("methods");
  const method = useMemo(
    () => (selected < 0 ? (byHeat(methods, ["bytecodes", "total_ns"]).at(0) ?? -1) : selected),
    [methods, selected],
  );
  const source = useMemo(() => sourceOf(slice, method), [slice, method]);
  const code = useMemo(() => disassemblyOf(slice, method), [slice, method]);
  if (method < 0) return <Empty title="No method ran" />;

  const heats = [
    ...(page().has("counts") ? [["count", "Counts"] as const] : []),
    ...(page().event ? [["time", eventName()] as const] : []),
  ];
  const heat = oneOf(view.heat, [...heats.map(([name]) => name), "count"]);
  const pointed = code.counts("line")[code.counts("bci").indexOf(Number(view.bci))];
  const line = Number(pointed ?? view.line);
  const side = { view, method, heat, line };
  return (
    <>
      <Notes notes={methods.notes} />
      <div class="toolbar">
        <Picker table={methods} />
        <h2>
          <MethodName method={method} />
        </h2>
        <span class="spacer" />
        {!source.table.length && code.length > 0 && (
          <span class="dim no-source">
            No source: {source.trouble ?? "export with --source DIR|JAR"}
          </span>
        )}
        {heats.length > 1 && <Choice name="heat" label="Heat" value={heat} options={heats} />}
      </div>
      <div class={`split code by-${heat}`} key={method}>
        {source.table.length > 0 && <Source {...side} table={source.table} name={source.name} />}
        <Disassembly {...side} table={code} />
      </div>
    </>
  );
}
