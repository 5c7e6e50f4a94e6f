/** Samples, periods and pauses, added up in bins of equal length. */
import { largest } from "./count";
import { memo, once } from "./memo";
import { page } from "./page";
import { load } from "./sections";
import type { Table } from "./table";

const MOST_BINS = 400;
/** Fewer would show the sampler's beat, and not the program's. */
const SAMPLES_IN_A_BIN = 4;

/** The least of 1, 2, 5, 10, 20... that is at least `value`. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** In nanoseconds: where it ends, the length of a bin, and what a dragged range is rounded to. */
export const timeAxis = once(() => {
  const { elapsed, interval, weighsTime } = page();
  const last = Math.max(elapsed, largest(load("samples").counts("time_ns")) + 1);
  const grain = 10 ** Math.max(Math.floor(Math.log10(last / 1000)), 0);
  const end = Math.ceil(last / grain) * grain;
  const beat = weighsTime ? Math.min(SAMPLES_IN_A_BIN * interval, end / 40) : 0;
  const step = roundUp(Math.max(end / MOST_BINS, beat));
  return { end, step, grain, bins: Math.ceil(end / step) };
});

/**
 * Sampled weight per nanosecond, for each group of threads. A negative group is left out, and so is
 * weight that no sample covers, such as the VM's start-up: it has no moment.
 */
export function binSamples(groupOf: (thread: number) => number): Map<number, Float64Array> {
  const { bins, step } = timeAxis();
  const samples = load("samples");
  const [times, weights] = [samples.counts("time_ns"), samples.counts("weight")];
  const counts = samples.numbers("count");
  const groups = new Map<number, Float64Array>();
  samples.numbers("thread").forEach((thread, row) => {
    const group = groupOf(thread);
    if (group < 0) return;
    let values = groups.get(group);
    if (!values) groups.set(group, (values = new Float64Array(bins)));
    if (counts[row]) values[Math.floor(Number(times[row]) / step)] += Number(weights[row]) / step;
  });
  return groups;
}

export const THREAD_KINDS = { program: "Program", jit: "JIT", gc: "GC", vm: "VM" };

/** By kind of thread, in one scope. */
export const kindLayers = memo((scope: number) => {
  const threads = load("page", "threads");
  const [kinds, scopes] = [threads.texts("kind"), threads.numbers("scope")];
  const order = Object.keys(THREAD_KINDS);
  const groups = binSamples((thread) =>
    !scope || scopes[thread] === scope ? order.indexOf(kinds[thread]) : -1,
  );
  return order.flatMap((kind, at) => {
    const values = groups.get(at);
    return values ? { kind, values } : [];
  });
});

/** A figure per nanosecond, where each row spreads its figure evenly over its duration. */
export function binSpans(table: Table, figure: string): Float64Array {
  const { bins, step } = timeAxis();
  const values = new Float64Array(bins);
  const [durations, figures] = [table.counts("duration_ns"), table.counts(figure)];
  table.counts("time_ns").forEach((time, row) => {
    const from = Number(time) / step;
    const length = Math.max(Number(durations[row]), 1) / step;
    for (let bin = Math.floor(from); bin < Math.min(from + length, bins); bin++) {
      const overlap = Math.min(bin + 1, from + length) - Math.max(bin, from);
      values[bin] += (Number(figures[row]) * overlap) / length / step;
    }
  });
  return values;
}
