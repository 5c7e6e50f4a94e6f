import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Size {
  width: number;
  height: number;
}

/** The inner size of an element, as it changes. */
export function useSize(ref: RefObject<HTMLElement | null>): Size {
  const [width, setWidth] = useState(0);
  const [height, setHeight] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => {
      setWidth(element.clientWidth);
      setHeight(element.clientHeight);
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [ref]);
  return { width, height };
}

export const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(most, value));

/** Runs the action of a key, if it has one, in place of the browser's. */
export function onKeys(event: KeyboardEvent, actions: Record<string, (() => void) | undefined>) {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

/** Follows the pointer from a press until it is let go. */
export function drag(move: (event: PointerEvent) => void, end?: (event: PointerEvent) => void) {
  const done = new AbortController();
  const { signal } = done;
  const finish = (event: PointerEvent) => {
    done.abort();
    end?.(event);
  };
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", finish, { signal });
  addEventListener("pointercancel", finish, { signal });
}
