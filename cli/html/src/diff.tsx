/** The page of two runs: where they differ, as a flame graph and as tables. */
import { useCallback, useMemo } from "preact/hooks";
import { Branch } from "./data/branch";
import { add, type Count, shareOf } from "./data/count";
import { memo } from "./data/memo";
import { page } from "./data/page";
import { load } from "./data/sections";
import { callTree } from "./data/slice";
import type { Column } from "./data/table";
import type { Measure } from "./data/tree";
import { cellText } from "./format";
import { Facts } from "./panes/logs";
import { Shell, useDark } from "./shell";
import { oneOf, useView, type View } from "./view";
import { Choice, Empty, Figure, Notes } from "./widgets/controls";
import { Explorer, isInverted } from "./widgets/explorer";
import { Grid } from "./widgets/grid";

const TABS = [
  { id: "paths", title: "Call Paths" },
  { id: "functions", title: "Changes" },
  { id: "logs", title: "Logs" },
];

const capital = (word: string) => word[0].toUpperCase() + word.slice(1);
const asOptions = (names: string[]) => names.map((name) => [name, capital(name)] as const);
const measureOf = memo((column: string) => callTree().measureColumn(column));

/** Red where a path has grown and blue where it has shrunk, and stronger for a greater ratio. */
function colourOf(before: Count, after: Count, dark: boolean): string {
  const change = Number(add(after, -before)) / (Math.max(Number(before), Number(after)) || 1);
  const strength = Math.sqrt(Math.abs(change));
  const hue = change > 0 ? 4 : 212;
  const tint = Math.min(2.5 * strength, 1);
  return dark
    ? `hsl(${hue} ${60 * tint}% ${22 + 22 * strength}%)`
    : `hsl(${hue} ${88 * tint}% ${91 - 26 * strength}%)`;
}

function figuresOf(metric: string, sides: Measure[], branches: Branch[]): Column[] {
  const [type, unit] = metric === "time" ? (["weight", "_ns"] as const) : (["count", ""] as const);
  const [before, after] = sides.map((side) => branches.map((branch) => branch.total(side)));
  const changes = after.map((figure, row) => add(figure, -before[row] || 0));
  const ratios = changes.map((change, row) => (before[row] ? shareOf(change, before[row]) : null));
  return [
    { name: `old${unit}`, type, cells: before },
    { name: `new${unit}`, type, cells: after },
    { name: `change${unit}`, type, signed: true, cells: changes },
    { name: "relative", type: "share", signed: true, cells: ratios },
  ];
}

const LEGEND = (
  <>
    <span>
      <i class="dot more" />
      More
    </span>
    <span>
      <i class="dot less" />
      Less
    </span>
  </>
);

function Paths({ view, dark, metrics }: { view: View; dark: boolean; metrics: string[] }) {
  const metric = oneOf(view.metric, metrics);
  const width = oneOf(view.width, ["new", "old"]);
  const inverted = isInverted(view);
  const sides = useMemo(
    () => ["old", "new"].map((side) => measureOf(`${side}_${metric}`)),
    [metric],
  );
  const root = useMemo(() => {
    const measures = width === "old" ? sides : [...sides].reverse();
    return Branch.root({ tree: callTree(), roots: callTree().roots, inverted, measures });
  }, [sides, width, inverted]);
  const figures = useCallback(
    (branches: Branch[]) => figuresOf(metric, sides, branches),
    [metric, sides],
  );
  const widths = [["new", "Sized as new"] as const, ["old", "As old"] as const];
  const tools = (
    <>
      {metrics.length > 1 ? (
        <Choice name="metric" label="Metric" value={metric} options={asOptions(metrics)} />
      ) : (
        <span class="dim">{capital(metric)}</span>
      )}
      <Choice name="width" label="Widths" value={width} options={widths} />
    </>
  );
  return (
    <>
      <Notes notes={load(`methods/${metric}`).notes} />
      <Explorer
        {...{ view, dark, root, figures, tools }}
        rootLabel="All threads"
        legend={LEGEND}
        colour={(branch) => colourOf(branch.total(sides[0]), branch.total(sides[1]), dark)}
      />
    </>
  );
}

function Changes({ view }: { view: View }) {
  const parts = load("page", "parts");
  const levels = [...new Set(parts.texts("name"))];
  const level = oneOf(view.level, levels);
  const metrics = parts.where("name", level).texts("value");
  const metric = oneOf(view.metric, metrics);
  if (!parts.length) return <Empty title="The runs have no figure in common" />;
  const table = load(`${level}/${metric}`);
  const totals = load(`${level}/${metric}`, "totals").columns;
  const labels = ["Old", "New", "Change", "Relative"];
  const tools = (
    <>
      <Choice name="level" label="By" value={level} options={asOptions(levels)} />
      <Choice name="metric" label="Metric" value={metric} options={asOptions(metrics)} />
    </>
  );
  return (
    <>
      <Notes notes={table.notes} />
      <dl class="totals">
        {totals.map((column, at) => (
          <Figure key={at} label={labels[at]} value={cellText(column, column.cells[0]) || "–"} />
        ))}
      </dl>
      <Grid
        key={`${level} ${metric}`}
        id="changes"
        {...{ view, table, tools }}
        order={table.columns.find((column) => column.signed)?.name}
        search="find"
      />
    </>
  );
}

export function DiffPage() {
  const view = useView();
  const dark = useDark(view);
  const metrics = ["bytecodes", "time", "calls"].filter((metric) => page().has(`path_${metric}`));
  const shown = { metric: page().metric, ...view };
  const id = oneOf(
    view.pane,
    metrics.length ? ["paths", "functions", "logs"] : ["functions", "paths", "logs"],
  );
  const unmeasured = <Empty title="Stacks were not measured alike in both runs" />;
  return (
    <Shell tabs={TABS} current={id} dark={dark}>
      <main data-pane={id} key={id}>
        {id === "functions" && <Changes view={shown} />}
        {id === "paths" &&
          (metrics.length ? <Paths {...{ view: shown, dark, metrics }} /> : unmeasured)}
        {id === "logs" && <Facts />}
      </main>
    </Shell>
  );
}
