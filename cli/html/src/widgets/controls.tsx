/** The small parts that panes are made of. */
import type { ComponentChildren } from "preact";
import { fullLabel, originOf, packageName, splitLabel } from "../data/page";
import { quantity } from "../format";
import { go } from "../view";
import { onKeys } from "./hooks";

interface PanelProps {
  id: string;
  title?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ id, title, tools, children }: PanelProps) {
  return (
    <section class="panel" id={id}>
      <header>
        {title && <h2>{title}</h2>}
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function NoStacks() {
  return (
    <Empty title="Stacks were not measured">
      They need <code>cpu=samples</code> or <code>cpu=times</code>.
    </Empty>
  );
}

interface ChoiceProps {
  /** The key in the URL. */
  name: string;
  label: string;
  value: string;
  options: (readonly [value: string, label: string])[];
  /** Keys that a change makes meaningless. */
  resets?: string[];
}

export function Choice({ name, label, value, options, resets = [] }: ChoiceProps) {
  const cleared = Object.fromEntries(resets.map((key) => [key, undefined]));
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button
          key={option}
          aria-pressed={option === value}
          onClick={() => go({ ...cleared, [name]: option })}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function Search({ name, value }: { name: string; value?: string }) {
  const toResults = () => document.querySelector<HTMLElement>("main .results")?.focus();
  return (
    <input
      type="search"
      placeholder="Search"
      aria-label="Search"
      aria-keyshortcuts="/"
      spellcheck={false}
      value={value ?? ""}
      onInput={(event) => go({ [name]: event.currentTarget.value })}
      onKeyDown={(event) => onKeys(event, { ArrowDown: toResults, Enter: toResults })}
    />
  );
}

export function MethodName({ method }: { method: number }) {
  const [name, rest] = splitLabel(method);
  return (
    <span class="method" title={fullLabel(method)}>
      <i class={`dot ${originOf(method)}`} />
      {name}
      <span class="dim">{rest}</span> <span class="package">{packageName(method)}</span>
    </span>
  );
}

/** What a reader must know before trusting the figures below. */
export function Notes({ notes }: { notes: string[] }) {
  if (!notes.length) return null;
  return (
    <details class="notes">
      <summary>
        <b>{quantity(notes.length, "note")}</b>
        <span>{notes.join("  ·  ")}</span>
      </summary>
      <ul>
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </details>
  );
}

export function Figure({
  label,
  value,
  caveat,
}: {
  label: string;
  value: string;
  caveat?: string;
}) {
  return (
    <div class="figure">
      <dt>
        {label} {caveat && <em class="caveat">{caveat}</em>}
      </dt>
      <dd>{value}</dd>
    </div>
  );
}
