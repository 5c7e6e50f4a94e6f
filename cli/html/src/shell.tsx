/** What surrounds the panes of both kinds of page: tabs, theme and keys. */
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { page } from "./data/page";
import { go, selectMethod, type View } from "./view";
import { onKeys } from "./widgets/hooks";

const KEYS = [
  ["1 … 9", "Go to a pane; the selected method comes along"],
  ["/", "Search"],
  ["↑ ↓ ← →", "Move in a table, tree or graph"],
  ["Enter", "Open the method's code, a group's members or a jump's target"],
  ["Space", "Zoom to a frame of the flame graph"],
  ["Backspace", "Zoom out by one frame"],
  ["Esc", "Leave a search box, or clear the selection"],
  ["t", "Light or dark"],
  ["?", "These keys"],
];

/** The theme in the URL, or else the system's. */
export function useDark(view: View): boolean {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [system, setSystem] = useState(query.matches);
  useEffect(() => query.addEventListener("change", () => setSystem(query.matches)), [query]);
  const dark = view.theme ? view.theme === "dark" : system;
  // Before any canvas asks for its colours.
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  return dark;
}

interface ShellProps {
  tabs: { id: string; title: string }[];
  current: string;
  dark: boolean;
  children: ComponentChildren;
}

export function Shell({ tabs, current, dark, children }: ShellProps) {
  const help = useRef<HTMLDialogElement>(null);
  const switchTheme = () => go({ theme: dark ? "light" : "dark" });
  const showHelp = () => help.current?.showModal();
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const { target } = event;
      if (help.current?.open || target instanceof HTMLSelectElement) return;
      if (target instanceof HTMLInputElement) return onKeys(event, { Escape: () => target.blur() });
      onKeys(event, {
        ...Object.fromEntries(tabs.map(({ id }, at) => [at + 1, () => go({ pane: id })])),
        "/": () => document.querySelector<HTMLElement>("main input")?.focus(),
        ArrowDown: () => document.querySelector<HTMLElement>("main .results")?.focus(),
        Escape: () => selectMethod(-1),
        t: switchTheme,
        "?": showHelp,
        ...(target !== document.body && { ArrowDown: undefined }),
      });
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
  return (
    <>
      <header class="top">
        <b class="brand">bprof</b>
        <nav role="tablist">
          {tabs.map(({ id, title }, at) => (
            <button
              key={id}
              role="tab"
              aria-selected={id === current}
              aria-keyshortcuts={String(at + 1)}
              onClick={() => go({ pane: id })}
            >
              {title}
            </button>
          ))}
        </nav>
        <h1 title={page().title}>{page().title}</h1>
        <button onClick={switchTheme}>{dark ? "Light" : "Dark"}</button>
        <button onClick={showHelp}>Keys</button>
      </header>
      {children}
      <dialog ref={help} aria-label="Keys" onClick={() => help.current?.close()}>
        <dl>
          {KEYS.map(([key, meaning]) => (
            <div key={key}>
              <dt>
                <kbd>{key}</kbd>
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </dialog>
    </>
  );
}
