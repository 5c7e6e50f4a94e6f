/** The methods that matter as a graph, and all callers and callees of the selected one. */
import { useMemo, useRef } from "preact/hooks";
import { largest } from "../data/count";
import { fullLabel, originOf, splitLabel } from "../data/page";
import type { Metric } from "../data/slice";
import { rank, type Table } from "../data/table";
import { cellText, compact, percent } from "../format";
import { oneOf, openCode, selectMethod } from "../view";
import { Choice, Empty, NoStacks, Notes, Panel } from "../widgets/controls";
import { Grid } from "../widgets/grid";
import { onKeys } from "../widgets/hooks";
import { PanMap } from "../widgets/map";
import { Picker } from "../widgets/picker";
import { type PaneProps, pathMetrics } from "./pane";
import { usePathMetric } from "./paths";
import { BOX, chooseMethods, draw, type Drawing, type Edge } from "./pruning";

const SIZES = ["20", "10", "40"];
const NEIGHBOURS = 3;
const ARROW = 7;
const LETTERS = 23;

interface Neighbours {
  method: number;
  callers: Table;
  callees: Table;
}

const cut = (text: string) => (text.length > LETTERS ? `${text.slice(0, LETTERS - 1)}…` : text);

/**
 * The layout has a point in each gap between rows of boxes, and one in each row that an edge passes.
 * The curve runs straight past those rows, and changes lanes in the gaps.
 */
function curve({ points }: Edge): string {
  const half = (Math.sign(points[1].y - points[0].y) * BOX.height) / 2;
  let path = `M${points[0].x} ${points[0].y}`;
  for (let at = 2; at < points.length; at += 2) {
    const [from, gap, to] = points.slice(at - 2, at + 1);
    const passes = at < points.length - 1;
    path += `C${from.x} ${gap.y} ${to.x} ${gap.y} ${to.x} ${to.y - (passes ? half : Math.sign(half) * ARROW)}`;
    if (passes) path += `v${2 * half}`;
  }
  return path;
}

interface BoxProps {
  method: number;
  table: Table;
  metric: Metric;
  heat: number;
}

function Box({ method, table, metric, heat }: BoxProps) {
  const row = table.numbers("method").indexOf(method);
  const cell = (name: string) => table.counts(name)[row] ?? null;
  const text = (name: string) => {
    const column = table.find(name);
    return (column && cellText(column, cell(name))) || "–";
  };
  const [name] = splitLabel(method);
  const dot = originOf(method) === "vm" ? -1 : name.lastIndexOf(".");
  const calls = cell("calls");
  return (
    <>
      <title>{fullLabel(method)}</title>
      <rect {...BOX} rx={6} />
      <rect class="heat" {...BOX} rx={6} opacity={heat} />
      <circle class={originOf(method)} cx={11} cy={11} r={3} />
      <text class="owner" x={19} y={14}>
        {cut(dot < 0 ? "VM" : name.slice(0, dot))}
      </text>
      <text class="name" x={8} y={27}>
        {cut(name.slice(dot + 1))}
      </text>
      <text class="owner" x={8} y={40}>
        {metric === "time"
          ? `self ${text("self_ns")} · total ${text("total_ns")}`
          : `self ${text("share")} · ${calls === null ? "–" : compact(calls)} calls`}
      </text>
    </>
  );
}

function roleOf(method: number, near: Neighbours | null, { edges }: Drawing): string {
  if (!near) return "";
  if (method === near.method) return "selected";
  if (near.callers.numbers("caller").includes(method)) return "caller";
  if (near.callees.numbers("callee").includes(method)) return "callee";
  const joins = ({ from, to }: Edge) =>
    [from, to].every((end) => end === method || end === near.method);
  return edges.some(joins) ? "" : "far";
}

interface SceneProps {
  drawing: Drawing;
  near: Neighbours | null;
  table: Table;
  metric: Metric;
}

function Scene({ drawing, near, table, metric }: SceneProps) {
  const edgeRole = ({ from, to }: Edge) => {
    if (!near) return "plain";
    return to === near.method ? "caller" : from === near.method ? "callee" : "far";
  };
  const corner = ({ x, y }: { x: number; y: number }) =>
    `translate(${x - BOX.width / 2} ${y - BOX.height / 2})`;
  const places = [...drawing.places];
  const top = places.map(([, place]) => place).reduce((a, b) => (b.y < a.y ? b : a));
  const focus = drawing.places.get(near?.method ?? -1) ?? top;
  // A box is as hot as its heaviest edge.
  const heaviestOf = (edges: Edge[]) => largest(edges.map((edge) => edge.share));
  const most = heaviestOf(drawing.edges) || 1;
  const heatOf = (method: number) =>
    heaviestOf(drawing.edges.filter(({ from, to }) => from === method || to === method)) / most;
  const miniature = (
    <>
      {drawing.edges.map((edge, at) => (
        <path key={at} d={curve(edge)} />
      ))}
      {places.map(([method, place]) => (
        <rect
          key={method}
          class={roleOf(method, near, drawing)}
          {...BOX}
          transform={corner(place)}
        />
      ))}
    </>
  );
  return (
    <PanMap drawing={drawing} focus={focus} miniature={miniature}>
      {["plain", "caller", "callee", "far"].map((role) => (
        <marker
          key={role}
          id={`arrow-${role}`}
          class={role}
          markerUnits="userSpaceOnUse"
          markerWidth={ARROW}
          markerHeight={10}
          refY={5}
          orient="auto"
        >
          <path d={`M0 0L${ARROW} 5L0 10Z`} />
        </marker>
      ))}
      {drawing.edges.map((edge, at) => (
        <path
          key={at}
          class={`edge ${edgeRole(edge)} ${edge.direct ? "" : "indirect"}`}
          d={curve(edge)}
          stroke-width={1 + 3.5 * (edge.share / most)}
          marker-end={`url(#arrow-${edgeRole(edge)})`}
        >
          <title>
            {percent(edge.share)}
            {edge.direct ? "" : ", through other methods"}
          </title>
        </path>
      ))}
      {places.map(([method, place]) => (
        <g
          key={method}
          class={`node ${roleOf(method, near, drawing)}`}
          transform={corner(place)}
          tabindex={0}
          role="button"
          onClick={() => selectMethod(method)}
          onDblClick={() => openCode(method)}
          onKeyDown={(event) =>
            onKeys(event, { " ": () => selectMethod(method), Enter: () => openCode(method) })
          }
        >
          <Box {...{ method, table, metric }} heat={heatOf(method)} />
        </g>
      ))}
    </PanMap>
  );
}

const orderOf = (metric: Metric) => (metric === "time" ? "total_ns" : "total_bytecodes");

function heaviest(table: Table, end: string, metric: Metric): number[] {
  const column = table.find(orderOf(metric));
  const ends = column ? rank(column).flatMap((row) => table.counts(end)[row] ?? []) : [];
  return ends.slice(0, NEIGHBOURS).map(Number);
}

/** The drawing stays as it is while it has the selected method. Otherwise that joins it. */
function useDrawing({ slice }: PaneProps, metric: Metric, size: number, near: Neighbours | null) {
  const chosen = useMemo(() => chooseMethods(slice.measure(metric), size), [slice, metric, size]);
  const last = useRef<{ chosen: number[]; drawing: Drawing } | null>(null);
  if (last.current?.chosen !== chosen || (near && !last.current.drawing.places.has(near.method))) {
    const guests =
      near && !chosen.includes(near.method)
        ? [
            near.method,
            ...heaviest(near.callers, "caller", metric),
            ...heaviest(near.callees, "callee", metric),
          ]
        : [];
    const methods = [...new Set([...chosen, ...guests])];
    const whole = Number(slice.whole(metric));
    last.current = {
      chosen,
      drawing: draw(slice.measure(metric), whole, methods, guests.at(0) ?? -1),
    };
  }
  return last.current.drawing;
}

function Arcs({
  view,
  near,
  metric,
}: Pick<PaneProps, "view"> & { near: Neighbours; metric: Metric }) {
  const figures = orderOf(metric);
  return (
    <div class="split arcs" key={near.method}>
      {(["caller", "callee"] as const).map((end) => {
        const table = near[`${end}s`];
        const calls = table.counts("calls").some(Boolean) ? "calls" : "total_share";
        const follow = (row: number) => selectMethod(Number(table.counts(end)[row] ?? near.method));
        return (
          <Grid
            key={end}
            id={`${end}s`}
            title={
              <>
                <i class={`dot ${end}`} />
                {end === "caller" ? "Callers" : "Callees"}
              </>
            }
            view={view}
            table={table}
            show={`${end} ${figures} ${calls}`}
            order={`${orderOf(metric)} calls`}
            selected={undefined}
            onSelect={undefined}
            onOpen={follow}
          />
        );
      })}
    </div>
  );
}

function Graph(props: PaneProps) {
  const { view, slice, method } = props;
  const { metric, choice } = usePathMetric(
    props,
    pathMetrics().filter(([name]) => name !== "bytes"),
  );
  const size = oneOf(view.nodes, SIZES);
  const near = useMemo(
    () =>
      method < 0
        ? null
        : {
            method,
            callers: slice.calls("callee", method),
            callees: slice.calls("caller", method),
          },
    [slice, method],
  );
  const drawing = useDrawing(props, metric, Number(size), near);
  const table = slice.functions("methods");
  const sizes = [...SIZES].sort().map((one) => [one, one] as const);
  const tools = (
    <>
      <Picker table={table} />
      {choice}
      <span class="spacer" />
      <span class="legend">Dashed: through methods that are left out</span>
      <span class="dim">Methods</span>
      <Choice name="nodes" label="Methods" value={size} options={sizes} />
    </>
  );
  return (
    <div class="split graph">
      <Panel id="graph" tools={tools}>
        {drawing.places.size ? (
          <Scene {...{ drawing, near, table, metric }} />
        ) : (
          <Empty title="No stack was sampled here" />
        )}
      </Panel>
      {near ? (
        <Arcs {...{ view, near, metric }} />
      ) : (
        <Grid
          id="candidates"
          title="Select a method"
          view={view}
          table={table}
          show={metric === "time" ? "method self_ns total_ns" : "method bytecodes"}
          order={metric === "time" ? "total_ns" : "bytecodes"}
        />
      )}
    </div>
  );
}

export function CallGraph(props: PaneProps) {
  if (!pathMetrics().length) return <NoStacks />;
  return (
    <>
      <Notes notes={props.slice.fixed("methods").notes} />
      <Graph {...props} />
    </>
  );
}
