/** The run from start to end, and what was hottest in the selected range. */
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { add, type Count, largest, sum } from "../data/count";
import { indices, once } from "../data/memo";
import { page } from "../data/page";
import { load } from "../data/sections";
import { binSamples, binSpans, kindLayers, roundUp, THREAD_KINDS, timeAxis } from "../data/series";
import { scopeNames, type Slice } from "../data/slice";
import { compact, duration, eventName, grouped, NOT_MEASURED, percent, weight } from "../format";
import { go, oneOf } from "../view";
import { Choice, Figure, Notes } from "../widgets/controls";
import { Grid } from "../widgets/grid";
import { along, Brush, type Layer, Plot, setRange, stack } from "../widgets/track";
import type { PaneProps } from "./pane";

const MOST_TICKS = 12;
const MOST_FLAGS = 200;

interface Track {
  name: string;
  layers: Layer[];
  /** A figure per nanosecond as text. */
  rate: (value: number) => string;
  most?: number;
  /** For a thread's track. */
  scope?: number;
}

const moments = (kind: string) => load("timeline", "moments").where("kind", kind);
const perSecond = (value: number) => `${compact(value * 1e9)}/s`;

function busyness(value: number): string {
  if (!page().weighsTime) return perSecond(value);
  return `${value.toFixed(2)} ${page().event === "wall" ? "threads" : "cores"}`;
}

/** Tracks of the whole VM, which no thread selects from. One without layers was not measured. */
const vmTracks = once((): Track[] => {
  const periods = load("timeline", "periods");
  const layers = (kind: string, known: boolean, values: () => Float64Array) =>
    known && periods.length ? [{ kind, values: values() }] : [];
  return [
    {
      name: "Bytecodes",
      layers: layers("bytecodes", page().has("counts"), () => binSpans(periods, "bytecodes")),
      rate: perSecond,
    },
    {
      name: "GC pauses",
      layers: layers("gc", true, () => binSpans(moments("collection"), "duration_ns")),
      rate: percent,
    },
    {
      name: "Classes loaded",
      layers: layers("classes", true, () => binSpans(periods, "classes_loaded")),
      rate: perSecond,
    },
  ];
});

/** One for each name that has samples, in the selector's order, and all to one scale. */
const threadTracks = once((): Track[] => {
  const threads = load("page", "threads");
  const [scopes, kinds] = [threads.numbers("scope"), threads.texts("kind")];
  const groups = [...binSamples((thread) => scopes[thread] || -1)].sort(([a], [b]) => a - b);
  const most = largest(groups.map(([, values]) => largest(values)));
  return groups.map(([scope, values]) => ({
    name: scopeNames()[scope],
    layers: [{ kind: kinds[scopes.indexOf(scope)], values }],
    rate: busyness,
    most,
    scope,
  }));
});

/** The sampled weight in the range, by scope.  */
function weighScopes(slice: Slice): (Count | undefined)[] {
  const scopes = load("page", "threads").numbers("scope");
  const samples = load("samples");
  const [threads, weights] = [samples.numbers("thread"), samples.numbers("weight")];
  const sums: (Count | undefined)[] = [];
  for (const row of slice.samples()) {
    const scope = scopes[threads[row]];
    sums[scope] = add(sums[scope] ?? 0, weights[row]);
  }
  return sums;
}

interface LaneProps {
  track: Track;
  /** The time under the pointer. */
  pointed: number | null;
  summary?: string;
  children?: ComponentChildren;
}

function Lane({ track, pointed, summary, children }: LaneProps) {
  const { name, layers, rate, most, scope } = track;
  const plot = useMemo(() => <Plot layers={layers} most={most} />, [layers, most]);
  const values = layers.at(0)?.values;
  let reading = NOT_MEASURED;
  if (values && pointed !== null)
    reading = rate(values.at(Math.floor(pointed / timeAxis().step)) ?? 0);
  else if (values) reading = summary ?? `peak ${rate(largest(values))}`;
  return (
    <div class={`lane ${scope ? "thread" : ""}`} data-name={name}>
      <div class="label">
        {scope ? (
          <button title={`Show only ${name}`} onClick={() => go({ thread: name })}>
            {name}
          </button>
        ) : (
          <b>{name}</b>
        )}
        <output>{reading}</output>
        {children}
      </div>
      {plot}
    </div>
  );
}

function Ruler() {
  const { end } = timeAxis();
  const step = roundUp(end / MOST_TICKS);
  const unit = step < 1e8 ? { size: 1e6, name: "ms" } : { size: 1e9, name: "s" };
  return (
    <div class="ruler">
      {indices(Math.ceil(end / step)).map((tick) => (
        <span key={tick} style={`left:${along(tick * step)}`}>
          {(tick * step) / unit.size} {unit.name}
        </span>
      ))}
    </div>
  );
}

/** A click on a mark selects the time until the next. */
function Marks() {
  const marks = useMemo(() => moments("mark"), []);
  const times = marks.counts("time_ns").map(Number);
  const stride = Math.ceil(times.length / MOST_FLAGS);
  const until = (row: number) => times.find((time) => time > times[row]) ?? timeAxis().end;
  if (!marks.length) return null;
  return (
    <div class="lane marks" data-name="Marks">
      <div class="label">
        <b>Marks</b>
        <output>{stride > 1 ? `1 in ${stride} drawn` : grouped(marks.length)}</output>
      </div>
      <div class="flags">
        {marks.texts("name").map(
          (name, row) =>
            row % stride === 0 && (
              <button
                key={row}
                title={name}
                style={`left:${along(times[row])}`}
                onClick={() => setRange({ from: times[row], to: until(row) })}
              >
                {name}
              </button>
            ),
        )}
      </div>
    </div>
  );
}

function Tracks({ slice }: { slice: Slice }) {
  const [pointed, setPointed] = useState<number | null>(null);
  const sums = useMemo(() => weighScopes(slice), [slice]);
  const kinds = kindLayers(slice.scope);
  const layers = useMemo(() => stack(kinds), [kinds]);
  const threads = threadTracks().filter(({ scope }) => !slice.scope || scope === slice.scope);
  const all = slice.scope ? ", all threads" : "";
  const none = [{ kind: "vm", values: new Float64Array(1) }];
  const sampled = { name: eventName(), layers: page().event && !layers.length ? none : layers };
  return (
    <section class="panel tracks" aria-label="Timeline">
      <div class="lanes">
        <Ruler />
        <Marks />
        <div class="charts">
          <Lane track={{ ...sampled, rate: busyness }} pointed={pointed}>
            <span class="legend">
              {kinds.map(({ kind }) => (
                <span key={kind}>
                  <i class={`dot ${kind}`} />
                  {THREAD_KINDS[kind as keyof typeof THREAD_KINDS]}
                </span>
              ))}
            </span>
          </Lane>
          {vmTracks().map((track) => (
            <Lane key={track.name} track={{ ...track, name: track.name + all }} pointed={pointed} />
          ))}
          {threads.map((track) => (
            <Lane
              key={track.scope}
              track={track}
              pointed={pointed}
              summary={weight(sums[track.scope ?? 0] ?? 0)}
            />
          ))}
          <Brush range={slice.range} onPoint={setPointed}>
            {pointed !== null && (
              <div class="needle" style={`left:${along(pointed)}`}>
                <span>{duration(pointed)}</span>
              </div>
            )}
          </Brush>
        </div>
      </div>
    </section>
  );
}

function Totals({ slice }: { slice: Slice }) {
  const totals = slice.fixed("totals");
  const exact = (name: string, label: string) => {
    const count = totals.counts(name)[0];
    const value = count === null ? NOT_MEASURED : grouped(count);
    return <Figure label={label} value={value} caveat={totals.find(name)?.caveat} />;
  };
  const { range } = slice;
  const time = sum(slice.functions("methods").counts("self_ns"));
  return (
    <dl class="totals">
      <Figure
        label={range ? "Range" : "Elapsed"}
        value={duration(range ? range.to - range.from : page().elapsed)}
      />
      <Figure
        label={`${eventName()}, sampled`}
        value={page().event ? weight(time) : NOT_MEASURED}
      />
      {exact("bytecodes", "Bytecodes")}
      {exact("calls", "Calls")}
      {exact("methods", "Methods")}
    </dl>
  );
}

function Details({ view, slice }: PaneProps) {
  const tables = {
    hottest: ["Hottest methods", slice.functions("methods"), "self_ns bytecodes"],
    threads: ["Threads", slice.fixed("threads"), "self_ns bytecodes"],
    moments: ["Marks and pauses", load("timeline", "moments"), "time_ns"],
    periods: ["Periods", load("timeline", "periods"), "time_ns"],
    traces: ["Traced methods", slice.fixed("traces"), "total_ns"],
    traced: ["Traced calls", slice.fixed("timeline"), "start_ns"],
  } as const;
  const ids = (Object.keys(tables) as (keyof typeof tables)[]).filter(
    (id) => id === "hottest" || tables[id][1].length,
  );
  const id = oneOf(view.detail, ids);
  const options = ids.map((one) => [one, tables[one][0]] as const);
  return (
    <Grid
      key={id}
      id={id}
      view={view}
      table={tables[id][1]}
      order={tables[id][2]}
      show={id === "hottest" ? "method self_ns self_share total_ns calls bytecodes" : undefined}
      tools={<Choice name="detail" label="Table" value={id} options={options} />}
    />
  );
}

export function Timeline(props: PaneProps) {
  return (
    <>
      <Notes notes={props.slice.fixed("methods").notes} />
      <Totals slice={props.slice} />
      <div class="split timeline">
        <Tracks slice={props.slice} />
        <Details {...props} />
      </div>
    </>
  );
}
