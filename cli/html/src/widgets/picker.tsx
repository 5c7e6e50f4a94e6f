/** A search box that offers the hottest methods of those that match. */
import { useMemo, useState } from "preact/hooks";
import { methodMatcher } from "../data/page";
import { rank, type Table } from "../data/table";
import { selectMethod } from "../view";
import { MethodName } from "./controls";
import { clamp, onKeys } from "./hooks";

const OFFERS = 14;

/** The methods of a table, by time or else by bytecodes. */
export function byHeat(table: Table, order = ["self_ns", "bytecodes", "calls"]): number[] {
  const methods = table.numbers("method");
  const column = order.map((name) => table.find(name)).find((found) => found?.cells.some(Boolean));
  return column ? rank(column).map((row) => methods[row]) : methods;
}

export function Picker({ table }: { table: Table }) {
  const [query, setQuery] = useState<string | null>(null);
  const [place, setPlace] = useState(0);
  const open = query !== null;
  const ranked = useMemo(() => (open ? byHeat(table) : []), [table, open]);
  const offers = (query ? ranked.filter(methodMatcher(query)) : ranked).slice(0, OFFERS);
  const ask = (text: string | null) => {
    setQuery(text);
    setPlace(0);
  };
  const choose = (at: number) => {
    if (at >= offers.length) return;
    selectMethod(offers[at]);
    (document.activeElement as HTMLElement).blur();
  };
  const keys = {
    ArrowDown: () => setPlace(clamp(place + 1, 0, offers.length - 1)),
    ArrowUp: () => setPlace(Math.max(place - 1, 0)),
    Enter: () => choose(place),
  };
  return (
    <div class="picker">
      <input
        type="text"
        role="combobox"
        placeholder="Go to method"
        aria-label="Go to method"
        aria-controls="offers"
        aria-expanded={open}
        aria-activedescendant={open ? `offer-${place}` : undefined}
        spellcheck={false}
        value={query ?? ""}
        onFocus={() => ask("")}
        onBlur={() => ask(null)}
        onInput={(event) => ask(event.currentTarget.value)}
        onKeyDown={(event) => onKeys(event, keys)}
      />
      {offers.length > 0 && (
        <ul id="offers" role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {offers.map((method, at) => (
            <li
              key={method}
              id={`offer-${at}`}
              role="option"
              aria-selected={at === place}
              onClick={() => choose(at)}
            >
              <MethodName method={method} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
