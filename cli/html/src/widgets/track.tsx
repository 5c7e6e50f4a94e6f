/** Figures over time, and dragging a range across them. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { largest } from "../data/count";
import { timeAxis } from "../data/series";
import type { Range } from "../data/slice";
import { go } from "../view";
import { clamp, drag } from "./hooks";

const SHORTEST_DRAG = 3;

export interface Layer {
  /** Its CSS class. */
  kind: string;
  /** By bin. */
  values: Float64Array;
}

/** The running sums of layers, topmost first. */
export function stack(layers: Layer[]): Layer[] {
  let below = new Float64Array(timeAxis().bins);
  const stacked = layers.map(({ kind, values }) => {
    below = below.map((value, bin) => value + values[bin]);
    return { kind, values: below };
  });
  return stacked.reverse();
}

/** Layers are drawn in order, each as an area of steps. */
export function Plot({ layers, most }: { layers: Layer[]; most?: number }) {
  const { end, step } = timeAxis();
  const top = (most ?? largest(layers.at(0)?.values ?? [])) || 1;
  const outline = (values: Float64Array) =>
    Array.from(values, (value, bin) => `V${(100 - (100 * value) / top).toFixed(1)}H${bin + 1}`);
  return (
    <svg class="plot" viewBox={`0 0 ${end / step} 100`} preserveAspectRatio="none" aria-hidden>
      {layers.map(({ kind, values }) => (
        <path key={kind} class={kind} d={`M0 100${outline(values).join("")}V100Z`} />
      ))}
    </svg>
  );
}

export const setRange = (range: Range | null) =>
  go({ from: range?.from.toString(), to: range?.to.toString() });

export const along = (time: number) => `${clamp((100 * time) / timeAxis().end, 0, 100)}%`;

interface BrushProps {
  range: Range | null;
  onPoint?: (time: number | null) => void;
  children?: ComponentChildren;
}

/** Covers its parent. A drag selects a range, and a click selects the whole run again. */
export function Brush({ range, onPoint, children }: BrushProps) {
  const [draft, setDraft] = useState<Range | null>(null);
  const timeAt = (box: DOMRect, { clientX }: PointerEvent) => {
    const { end, grain } = timeAxis();
    return Math.round((end * clamp((clientX - box.left) / box.width, 0, 1)) / grain) * grain;
  };
  const onPointerDown = (press: PointerEvent) => {
    if (press.button) return;
    press.preventDefault();
    const box = (press.currentTarget as HTMLElement).getBoundingClientRect();
    const between = (event: PointerEvent) => {
      const [from, to] = [timeAt(box, press), timeAt(box, event)].sort((a, b) => a - b);
      const dragged = Math.abs(event.clientX - press.clientX) >= SHORTEST_DRAG && from < to;
      return dragged ? { from, to } : null;
    };
    drag(
      (event) => setDraft(between(event)),
      (event) => {
        setDraft(null);
        setRange(between(event));
      },
    );
  };
  const shown = draft ?? range;
  return (
    <div
      class="brush"
      onPointerDown={onPointerDown}
      onPointerMove={(event) =>
        onPoint?.(timeAt(event.currentTarget.getBoundingClientRect(), event))
      }
      onPointerLeave={() => onPoint?.(null)}
    >
      {shown && (
        <div
          class="window"
          style={`left:${along(shown.from)};right:calc(100% - ${along(shown.to)})`}
        />
      )}
      {children}
    </div>
  );
}
