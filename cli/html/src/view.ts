/** What the page shows. All of it is kept in the URL's fragment. */
import { useState } from "preact/hooks";
import { methodKey, page } from "./data/page";

export type View = Readonly<Record<string, string | undefined>>;

/** Browsers refuse a flood of changes to the URL, as a key that is held down would make. */
const SETTLE_MS = 50;

const read = (): View => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

let current = read();
let listener: ((view: View) => void) | undefined;
let pending: number | undefined;

function fragment(): string {
  const entries = Object.entries(current).filter(([, value]) => value);
  return `#${new URLSearchParams(entries as string[][]).toString()}`;
}

function settle() {
  clearTimeout(pending);
  history.replaceState(null, "", fragment());
}

/** Changes the view. Going to another pane is a step that Back undoes. */
export function go(change: View) {
  const step = "pane" in change && change.pane !== current.pane;
  if (step) settle();
  current = { ...current, ...change };
  clearTimeout(pending);
  if (step) history.pushState(null, "", fragment());
  else pending = window.setTimeout(settle, SETTLE_MS);
  listener?.(current);
}

export function selectMethod(method: number, more: View = {}) {
  const key = method < 0 ? undefined : methodKey(method);
  const place = key === current.method ? {} : { line: undefined, bci: undefined, case: undefined };
  go({ method: key, group: undefined, ...place, ...more });
}

export function openCode(method: number, more: View = {}) {
  if (method >= 0 && page().kind === "profile") selectMethod(method, { pane: "code", ...more });
}

addEventListener("popstate", () => {
  clearTimeout(pending);
  current = read();
  listener?.(current);
});

/** For the page's root. */
export function useView(): View {
  const [view, setView] = useState(current);
  listener = setView;
  return view;
}

/** The value in the URL if it is among `choices`, or else the first of them. */
export function oneOf<T extends string>(value: string | undefined, choices: readonly T[]): T {
  return choices.find((choice) => choice === value) ?? choices[0];
}
