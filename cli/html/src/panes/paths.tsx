import { useCallback, useMemo } from "preact/hooks";
import { Branch } from "../data/branch";
import { type Count, shareOf, sum } from "../data/count";
import { groupOf, originOf, page } from "../data/page";
import { load } from "../data/sections";
import { callTree, type Metric, scopeNames, type Slice } from "../data/slice";
import type { CellType, Column } from "../data/table";
import { oneOf } from "../view";
import { Choice, NoStacks, Notes } from "../widgets/controls";
import { Explorer, isInverted } from "../widgets/explorer";
import { type PaneProps, pathMetrics } from "./pane";

/** The first hue of each origin, how far its packages spread from there, and its saturation. */
const HUES: Record<string, number[]> = {
  program: [14, 34, 88],
  jdk: [192, 26, 62],
  vm: [262, 8, 24],
};

function colourOf({ parent, method }: Branch, dark: boolean): string {
  if (!parent) return dark ? "#39414d" : "#dde1e7";
  const [hue, spread, saturation] = HUES[originOf(method)];
  const scatter = (number: number) => (number * 0.618034) % 1;
  const shade = 7 * scatter(groupOf("classes", method));
  const turned = hue + spread * scatter(groupOf("packages", method) + 1);
  return dark
    ? `hsl(${turned} ${saturation * 0.72}% ${29 + shade}%)`
    : `hsl(${turned} ${saturation}% ${71 + shade}%)`;
}

function figuresOf(slice: Slice, metric: Metric, root: Branch, branches: Branch[]): Column[] {
  const column = (name: string, type: CellType, cell: (one: Branch) => Count | null): Column => {
    const counted = type === "count" || (type === "share" && metric !== "time");
    const caveat = slice.range && counted ? "whole run" : undefined;
    return { name, type, caveat, cells: branches.map(cell) };
  };
  const share = column("total_share", "share", (one) => shareOf(one.weight, root.weight));
  const [unit, type] = metric === "time" ? ["ns", "weight" as const] : [metric, "count" as const];
  if (root.shape.inverted) return [column(`total_${unit}`, type, (one) => one.weight), share];

  const columns = [];
  if (page().event) {
    const time = slice.measure("time");
    columns.push(column("self_ns", "weight", (one) => one.self(time)));
    columns.push(column("total_ns", "weight", (one) => one.total(time)));
  }
  if (page().has("paths"))
    columns.push(column("calls", "count", (one) => one.self(slice.measure("calls")) || null));
  if (metric === "bytes") {
    const bytes = slice.measure(metric);
    columns.push(column("self_bytes", "count", (one) => one.self(bytes)));
    columns.push(column("total_bytes", "count", (one) => one.total(bytes)));
  } else if (page().has("path_counts")) {
    const bytecodes = slice.measure("bytecodes");
    const known = (one: Branch, count: Count) => (one.total(bytecodes) ? count : null);
    columns.push(column("self_bytecodes", "count", (one) => known(one, one.self(bytecodes))));
    columns.push(column("total_bytecodes", "count", (one) => known(one, one.total(bytecodes))));
  }
  columns.splice(columns.findIndex(({ name }) => name === `total_${unit}`) + 1, 0, share);
  return columns;
}

const Origins = () => (
  <>
    <span>
      <i class="dot program" />
      Program
    </span>
    <span>
      <i class="dot jdk" />
      {page().dalvik ? "Platform" : "JDK"}
    </span>
    <span>
      <i class="dot vm" />
      VM, native
    </span>
  </>
);

export function usePathMetric({ view, slice }: PaneProps, options = pathMetrics()) {
  const metric = oneOf(
    view.metric,
    options.map(([name]) => name),
  );
  const choice = (
    <>
      {options.length > 1 && (
        <Choice name="metric" label="Weight" value={metric} options={options} />
      )}
      {metric !== "time" && slice.range && <em class="caveat">whole run</em>}
    </>
  );
  return { metric, choice };
}

const THREADS = [["program", "Program"] as const, ["all", "With JIT and GC"] as const];

/** The roots of the program's own threads, if both they and the VM's have some weight. */
function programRoots(slice: Slice, metric: Metric): number[] | null {
  const kinds = load("page", "threads").texts("kind");
  const threads = callTree().column("thread") as number[];
  const own = slice.roots().filter((root) => kinds[threads[root]] === "program");
  const weight = sum(own.map((root) => slice.measure(metric).total[root]));
  return weight && weight < slice.whole(metric) ? own : null;
}

function Tree(props: PaneProps) {
  const { view, slice, dark } = props;
  const { metric, choice } = usePathMetric(props);
  const inverted = isInverted(view);
  const own = useMemo(() => programRoots(slice, metric), [slice, metric]);
  const threads = own ? oneOf(view.threads, ["program", "all"]) : "all";
  const roots = own && threads === "program" ? own : slice.roots();
  const root = useMemo(() => {
    const measures = [slice.measure(metric)];
    if (!inverted && !slice.range && page().has("paths")) measures.push(slice.measure("calls"));
    return Branch.root({ tree: callTree(), roots, inverted, measures });
  }, [slice, metric, roots, inverted]);
  const figures = useCallback(
    (branches: Branch[]) => figuresOf(slice, metric, root, branches),
    [slice, metric, root],
  );
  return (
    <Explorer
      {...{ view, dark, root, figures }}
      rootLabel={threads === "all" ? scopeNames()[slice.scope] : "The program's threads"}
      tools={
        <>
          {own && <Choice name="threads" label="Threads" value={threads} options={THREADS} />}
          {choice}
        </>
      }
      legend={<Origins />}
      colour={(branch) => colourOf(branch, dark)}
    />
  );
}

export function CallPaths(props: PaneProps) {
  if (!pathMetrics().length) return <NoStacks />;
  return (
    <>
      <Notes
        notes={props.slice.fixed(props.view.metric === "bytes" ? "allocations" : "methods").notes}
      />
      <Tree {...props} />
    </>
  );
}
