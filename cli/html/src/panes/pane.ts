import { once } from "../data/memo";
import { page } from "../data/page";
import { load } from "../data/sections";
import type { Metric, Slice } from "../data/slice";
import { eventName } from "../format";
import type { View } from "../view";

export interface PaneProps {
  view: View;
  slice: Slice;
  /** The selected method, or -1. */
  method: number;
  dark: boolean;
}

/** What call paths can be weighed by, best first. */
export const pathMetrics = once(() => {
  const time = page().event ? [["time", eventName()] as const] : [];
  const bytecodes = page().has("path_counts") ? [["bytecodes", "Bytecodes"] as const] : [];
  const metrics: (readonly [Metric, string])[] = [...time, ...bytecodes];
  if (!load("samples").length) metrics.reverse();
  if (page().has("path_allocations")) metrics.push(["bytes", "Allocated"]);
  return metrics;
});
