/** The page of one profile: filters above, a pane, and the selected method below. */
import type { FunctionComponent } from "preact";
import { useMemo } from "preact/hooks";
import { methodOfKey, page } from "./data/page";
import { load } from "./data/sections";
import { kindLayers, timeAxis } from "./data/series";
import { type Range, scopeNames, Slice, wholeRun } from "./data/slice";
import { cellText, columnTitle, NOT_MEASURED } from "./format";
import { Code } from "./panes/code";
import { Functions } from "./panes/functions";
import { CallGraph } from "./panes/graph";
import { Logs } from "./panes/logs";
import type { PaneProps } from "./panes/pane";
import { CallPaths } from "./panes/paths";
import { Allocations, Monitors } from "./panes/sites";
import { StackAnalysis } from "./panes/stacks";
import { Timeline } from "./panes/timeline";
import { Shell, useDark } from "./shell";
import { go, selectMethod, useView, type View } from "./view";
import { Figure, MethodName } from "./widgets/controls";
import { Brush, Plot, setRange, stack } from "./widgets/track";

interface Tab {
  id: string;
  title: string;
  Pane: FunctionComponent<PaneProps>;
  optional?: boolean;
}

const TABS: Tab[] = [
  { id: "timeline", title: "Timeline", Pane: Timeline },
  { id: "paths", title: "Call Paths", Pane: CallPaths },
  { id: "functions", title: "Functions", Pane: Functions },
  { id: "code", title: "Code", Pane: Code },
  { id: "graph", title: "Call Graph", Pane: CallGraph },
  { id: "stacks", title: "Stack Analysis", Pane: StackAnalysis },
  { id: "logs", title: "Logs", Pane: Logs },
  { id: "allocations", title: "Allocations", Pane: Allocations, optional: true },
  { id: "monitors", title: "Monitors", Pane: Monitors, optional: true },
];

function rangeOf({ from, to }: View): Range | null {
  const range = { from: Number(from ?? 0), to: Number(to ?? timeAxis().end) };
  return (from ?? to) && page().event && range.from >= 0 && range.from < range.to ? range : null;
}

function RangeEnd({ end, range }: { end: keyof Range; range: Range | null }) {
  const shown = range ?? { from: 0, to: timeAxis().end };
  const change = (input: HTMLInputElement) => {
    const changed = { ...shown, [end]: Math.round(input.valueAsNumber * 1e9) };
    if (changed.from >= 0 && changed.from < changed.to) setRange(changed);
    else input.value = String(shown[end] / 1e9);
  };
  return (
    <label>
      {end}
      <input
        type="number"
        name={end}
        min={0}
        step="any"
        defaultValue={shown[end] / 1e9}
        key={shown[end]}
        onChange={(event) => change(event.currentTarget)}
      />
    </label>
  );
}

function Filters({ slice }: { slice: Slice }) {
  const { scope, range } = slice;
  const plot = useMemo(() => <Plot layers={stack(kindLayers(scope))} />, [scope]);
  const choose = (at: number) => go({ thread: at ? scopeNames()[at] : undefined });
  return (
    <div class="filters">
      <select
        aria-label="Thread"
        class={scope ? "active" : ""}
        value={scope}
        onChange={(event) => choose(event.currentTarget.selectedIndex)}
      >
        {scopeNames().map((name, at) => (
          <option key={at} value={at}>
            {name}
          </option>
        ))}
      </select>
      {load("samples").length > 0 && (
        <>
          <div class="strip" title="Drag to select a range of time">
            {plot}
            <Brush range={range} />
          </div>
          <RangeEnd end="from" range={range} />
          <RangeEnd end="to" range={range} />
          <span class="dim">s</span>
          <button disabled={!range} onClick={() => setRange(null)}>
            Whole run
          </button>
        </>
      )}
    </div>
  );
}

function Selection({ slice, method, current }: PaneProps & { current: string }) {
  if (method < 0)
    return (
      <footer class="dim">Select a method in any pane, and it stays selected in the others.</footer>
    );
  const table = slice.functions("methods");
  const row = table.numbers("method").indexOf(method);
  const figures = table.only("calls", "bytecodes", "self_ns", "total_ns").columns;
  const leads = TABS.slice(1, 5).filter(({ id }) => id !== current);
  return (
    <footer>
      <MethodName method={method} />
      <dl>
        {row < 0 && <span class="dim">not seen in this thread</span>}
        {row >= 0 &&
          figures.map((column) => (
            <Figure
              key={column.name}
              label={columnTitle(column)}
              value={cellText(column, column.cells[row]) || NOT_MEASURED}
              caveat={column.caveat}
            />
          ))}
      </dl>
      {leads.map(({ id, title }) => (
        <button key={id} onClick={() => go({ pane: id })}>
          {title}
        </button>
      ))}
      <button aria-label="Clear the selection" onClick={() => selectMethod(-1)}>
        ×
      </button>
    </footer>
  );
}

export function ProfilePage() {
  const view = useView();
  const dark = useDark(view);
  const { thread, from, to } = view;
  const slice = useMemo(() => {
    const scope = thread ? Math.max(scopeNames().indexOf(thread, 1), 0) : 0;
    const range = rangeOf({ from, to });
    return range ? new Slice(scope, range) : wholeRun(scope);
  }, [thread, from, to]);
  const method = useMemo(() => methodOfKey(view.method), [view.method]);
  const tabs = TABS.filter(({ id, optional }) => !optional || page().has(id));
  const first = load("samples").length ? tabs[0] : tabs[2];
  const { id, Pane } = tabs.find((tab) => tab.id === view.pane) ?? first;
  const props = { view, slice, method, dark };
  return (
    <Shell tabs={tabs} current={id} dark={dark}>
      <Filters slice={slice} />
      <main data-pane={id} key={id}>
        <Pane {...props} />
      </main>
      <Selection {...props} current={id} />
    </Shell>
  );
}
