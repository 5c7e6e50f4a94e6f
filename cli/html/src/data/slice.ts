/**
 * The profile as one thread and one range of time show it. The command has made each thread's
 * tables. For a range, their sampled columns are added up anew from the samples that lie in it.
 */
import { add, type Count, type Counts, largest, shareOf, sum, zeros } from "./count";
import { indices, memo, once } from "./memo";
import { groupOf, type Level, names, page } from "./page";
import { load } from "./sections";
import { type Cell, Table } from "./table";
import { type Measure, NONE, Tree } from "./tree";

/** Nanoseconds since the start. `to` is not in it. */
export interface Range {
  from: number;
  to: number;
}

export type Metric = "time" | "bytecodes" | "bytes";

export const callTree = once(() => new Tree("tree"));
/** The sampled stacks, with a node for each instruction. */
export const siteTree = once(() => new Tree("sites"));

const WHOLE_RUN = "whole run";
const ALL_THREADS = "all threads";

/** Scope 0 is all threads, and each other one the threads of one name. */
export const scopeNames = () => load("page", "scopes").texts("name");

/** The number of the method, class or package that each row of that level's table is about. */
export const subjectsOf = (level: Level, table: Table): number[] => {
  if (level === "methods") return table.numbers("method");
  const numbers = numbering(level);
  return (table.columns[0].cells as string[]).map((name) => numbers.get(name) ?? NONE);
};
const numbering = memo((level: Level) => new Map(names()[level].map((name, at) => [name, at])));

/** The self and total columns for rows that have these keys. */
function timeColumns(table: Table, keys: number[], { self, total }: Measure) {
  const before = table.counts("self_ns");
  const cells = (sums: Counts) =>
    keys.map((key, row) => (total[key] ? sums[key] : before[row] === null ? null : 0));
  return { self_ns: cells(self), total_ns: cells(total) };
}

/** The method, class or package of each node of the call tree. */
export const groupKeys = memo((level: Level) =>
  callTree().keysByMethod(
    new Int32Array(names().kept.map((kept, method) => (kept ? groupOf(level, method) : NONE))),
  ),
);

const sampledWeight = once(() => sum(load("samples").counts("weight")));

const sharesOf = (parts: (Count | null)[], whole: Count): Cell[] =>
  parts.map((part) => (part === null ? null : shareOf(part, whole)));

let latest: Slice | undefined;
const allThreads = once(() => new Slice(0, null));

/** Keeps what has been added up for all threads, and for the last one that was chosen. */
export function wholeRun(scope: number): Slice {
  if (!scope) return allThreads();
  return (latest = latest?.scope === scope ? latest : new Slice(scope, null));
}

export class Slice {
  /** The scope that has this one's instruction counts. */
  private readonly countScope: number;

  constructor(
    readonly scope: number,
    readonly range: Range | null,
  ) {
    this.countScope = page().has("thread_counts") ? scope : 0;
  }

  hasThread = (thread: number) =>
    !this.scope || load("page", "threads").numbers("scope")[thread] === this.scope;

  roots = once(() => {
    const threads = callTree().column("thread") as number[];
    return callTree().roots.filter((root) => this.hasThread(threads[root]));
  });

  /** Rows of the table of samples. */
  samples = once(() => {
    const table = load("samples");
    const [times, threads] = [table.numbers("time_ns"), table.numbers("thread")];
    const { from, to } = this.range ?? { from: 0, to: Infinity };
    return indices(
      table.length,
      (row) => times[row] >= from && times[row] < to && this.hasThread(threads[row]),
    );
  });

  private addSamples(tree: Tree, place: string): Measure {
    const nodes = load("samples").numbers(place);
    const figures = load("samples").counts("weight");
    const self = zeros(tree.sizes.length, sampledWeight());
    for (const row of this.samples()) self[nodes[row]] = add(self[nodes[row]], figures[row] ?? 0);
    return tree.measure(self);
  }

  measure = memo((metric: Metric | "calls"): Measure => {
    if (!this.range) return callTree().measureColumn(metric, this.roots());
    return metric === "time"
      ? this.addSamples(callTree(), "node")
      : wholeRun(this.scope).measure(metric);
  });

  whole = (metric: Metric) => sum(this.roots().map((root) => this.measure(metric).total[root]));

  /** A view's table, which a range leaves as it is. */
  fixed = memo((view: string): Table => {
    const table = load(`${this.scope}/${view}`);
    return this.range ? table.replace({}, WHOLE_RUN) : table;
  });

  functions = memo((level: Level): Table => {
    const table = load(`${this.scope}/${level}`);
    if (!this.range || !table.length) return table;
    const sums = callTree().sumBy(this.measure("time"), groupKeys(level), names()[level].length);
    const keys = subjectsOf(level, table);
    const times = timeColumns(table, keys, sums);
    const self_share = sharesOf(times.self_ns, sum(times.self_ns));
    const samples = level === "methods" ? this.samplesOf(keys, times.self_ns) : undefined;
    return table.replace({ ...times, self_share, samples }, WHOLE_RUN);
  });

  private samplesOf(methods: number[], times: Cell[]): Cell[] {
    const table = load("samples");
    const [nodes, counts] = [table.numbers("node"), table.numbers("count")];
    const sums = new Float64Array(names().methods.length);
    const owners = callTree().methods;
    for (const row of this.samples()) sums[owners[nodes[row]]] += counts[row];
    return methods.map((method, row) => (times[row] === null ? null : sums[method]));
  }

  /** The arcs that have `method` at one end. */
  calls(end: "caller" | "callee", method: number): Table {
    const table = load(`${this.scope}/calls`).where(end, method);
    if (!this.range || !table.length) return table;
    const tree = callTree();
    const { methods, parents } = tree;
    const own = tree.nodesOf(method);
    const ends =
      end === "caller"
        ? tree.keysOf(
            own.flatMap((node) => tree.childrenOf(node)),
            (node) => methods[node] + 1,
          )
        : tree.keysOf(own, (node) => methods[parents[node]] + 1);
    const sums = tree.sumBy(this.measure("time"), ends, names().methods.length + 1);
    const others = table.counts(end === "caller" ? "callee" : "caller");
    const keys = others.map((other) => Number(other ?? NONE) + 1);
    const times = timeColumns(table, keys, sums);
    const total_share = sharesOf(times.total_ns, this.whole("time"));
    return table.replace({ ...times, total_share }, WHOLE_RUN);
  }

  private countCaveat(): string | undefined {
    if (this.scope !== this.countScope) return ALL_THREADS;
    return this.range ? WHOLE_RUN : undefined;
  }

  /** Opcodes or pairs, of the program or of one method, class or package. */
  mix(view: "opcodes" | "pairs", level?: Level, subject = 0): Table {
    const id = level ? `${level}/${Math.floor(subject / page().chunk)}` : "program";
    const table = load(`${this.countScope}/mix/${id}`, view).where("of", subject).without("of");
    const counts = table.counts("count");
    const share = { name: "share", type: "share" as const, cells: sharesOf(counts, sum(counts)) };
    return new Table([...table.columns, share]).replace({}, this.countCaveat());
  }

  private siteWeights = once(() => this.addSamples(siteTree(), "site"));

  /** One method's rows of the views instructions, lines or branches, or of its caught throws. */
  figures(view: "instructions" | "lines" | "branches" | "throws", method: number): Table {
    const id = `${this.countScope}/figures/${Math.floor(method / page().chunk)}`;
    const table = load(id, view).where("method", method);
    const position = { instructions: "bci", lines: "line", branches: "", throws: "" }[view];
    if (!position || !table.length || (!this.range && this.scope === this.countScope))
      return table.replace({}, this.countCaveat());
    const tree = siteTree();
    const positions = tree.column(position);
    const keys = table.counts(position).map((key) => Number(key ?? NONE));
    const own = tree.keysOf(tree.nodesOf(method), (node) => Number(positions[node] ?? NONE));
    const sums = tree.sumBy(this.siteWeights(), own, largest(keys) + 1);
    return table.replace(timeColumns(table, keys, sums), this.countCaveat());
  }
}
