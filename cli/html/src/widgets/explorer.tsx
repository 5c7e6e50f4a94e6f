/** One call tree as a flame graph or as a table, with the tools that both have. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { type Branch, descend, heaviestOf } from "../data/branch";
import { shareOf } from "../data/count";
import { methodMatcher, methodOfKey, names } from "../data/page";
import type { Column } from "../data/table";
import { NONE } from "../data/tree";
import { cellText, columnTitle, percent } from "../format";
import { go, oneOf, type View } from "../view";
import { Choice, Empty, Figure, Panel, Search } from "./controls";
import { Flame } from "./flame";
import { Outline } from "./outline";

interface ExplorerProps {
  view: View;
  dark: boolean;
  root: Branch;
  rootLabel: string;
  tools: ComponentChildren;
  legend: ComponentChildren;
  colour: (branch: Branch) => string;
  /** The columns of the table, which are also what the graph says of a frame. */
  figures: (branches: Branch[]) => Column[];
}

export const isInverted = (view: View) => view.direction === "up";

/** The share of the weight that has a match on its stack. */
function matchedShare(root: Branch, matches: (method: number) => boolean): number {
  const { tree, roots, measures } = root.shape;
  const keys = new Int32Array(names().methods.map((_, method) => (matches(method) ? 0 : NONE)));
  return shareOf(tree.sumBy(measures[0], tree.keysByMethod(keys), 1, roots).total[0], root.weight);
}

function Description({ columns }: { columns: Column[] }) {
  const known = columns.filter(({ cells, hidden }) => cells[0] !== null && !hidden);
  return known.map((column) => (
    <Figure
      key={column.name}
      label={columnTitle(column)}
      value={cellText(column, column.cells[0])}
      caveat={column.caveat}
    />
  ));
}

function Tools({ view, shape, tools }: Pick<ExplorerProps, "view" | "tools"> & { shape: string }) {
  const shapes = [["flame", "Flame graph"] as const, ["table", "Tree table"] as const];
  const directions = [["down", "Top down"] as const, ["up", "Inverted"] as const];
  return (
    <>
      <Choice name="shape" label="Shape" value={shape} options={shapes} />
      <Choice
        name="direction"
        label="Direction"
        value={isInverted(view) ? "up" : "down"}
        options={directions}
        resets={["zoom"]}
      />
      {tools}
      <Search name="match" value={view.match} />
    </>
  );
}

export function Explorer(props: ExplorerProps) {
  const { view, root, figures } = props;
  const shape = oneOf(view.shape, ["flame", "table"]);
  const selected = methodOfKey(view.method);
  const matches = useMemo(() => (view.match ? methodMatcher(view.match) : undefined), [view.match]);
  const matched = useMemo(() => matches && matchedShare(root, matches), [root, matches]);
  const zoomed = useMemo(
    () => descend(root, view.zoom ? view.zoom.split(".").map(Number) : []),
    [root, view.zoom],
  );
  const heaviest = useMemo(
    () => (selected < 0 ? undefined : heaviestOf(root, selected)),
    [root, selected],
  );
  const empty = <Empty title="No stack was sampled here" />;
  const tools = (
    <>
      <Tools view={view} shape={shape} tools={props.tools} />
      {matched !== undefined && <output class="dim">{percent(matched)} match</output>}
    </>
  );
  if (shape === "table") return <Outline {...props} {...{ selected, matches, tools, empty }} />;

  const zoomTools = (
    <>
      {tools}
      <span class="spacer" />
      {heaviest && heaviest.method !== zoomed.method && (
        <button onClick={() => go({ zoom: heaviest.path.join(".") })}>Zoom to selection</button>
      )}
      {zoomed.parent && <button onClick={() => go({ zoom: undefined })}>Reset zoom</button>}
      <span class="legend">{props.legend}</span>
    </>
  );
  const describe = (branch: Branch) => <Description columns={figures([branch])} />;
  return (
    <Panel id="paths" tools={zoomTools}>
      {root.weight ? <Flame {...props} {...{ zoomed, selected, matches, describe }} /> : empty}
    </Panel>
  );
}
