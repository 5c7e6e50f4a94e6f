/** A table in a panel: sorted, searched, linked to the selected method, and saved as CSV. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { saveCsv } from "../csv";
import { indices } from "../data/memo";
import { methodMatcher, methodOfKey } from "../data/page";
import { type Column, rank, rises, type Table } from "../data/table";
import { quantity } from "../format";
import { go, openCode, selectMethod, type View } from "../view";
import { Empty, Panel, Search } from "./controls";
import { type RowOptions, Rows } from "./rows";

export interface GridProps extends RowOptions {
  /** Names the panel, the CSV file, and the keys in the URL. */
  id: string;
  view: View;
  table: Table;
  title?: ComponentChildren;
  tools?: ComponentChildren;
  /** Column names between blanks. By default, all that the text view shows. */
  show?: string;
  /** Columns to sort by at first: the first that has a figure. Empty keeps the rows' order. */
  order?: string;
  unsortable?: boolean;
  /** The key in the URL of a search box. */
  search?: string;
  /** What to show if there is no row. */
  empty?: ComponentChildren;
}

function shownColumns(table: Table, show?: string): Column[] {
  if (show) return table.only(...show.split(" ")).columns;
  const shown = table.columns.filter((column) => !column.hidden);
  return shown.sort((a, b) => Number(b.subject ?? 0) - Number(a.subject ?? 0));
}

function search(columns: Column[], rows: number[], query: string): number[] {
  const wanted = query.toLowerCase();
  const tests = columns.flatMap(({ type, cells }) => {
    if (type === "text") return (row: number) => String(cells[row]).toLowerCase().includes(wanted);
    if (type !== "method") return [];
    const matches = methodMatcher(query);
    return (row: number) => cells[row] !== null && matches(cells[row] as number);
  });
  return rows.filter((row) => tests.some((test) => test(row)));
}

function useOrder({ id, view, table, order = "" }: GridProps) {
  const key = `sort.${id}`;
  const asked = table.find(view[key]?.replace(/^-/, "") ?? "");
  const reversed = !!asked && !!view[key]?.startsWith("-");
  const column =
    asked ??
    order
      .split(" ")
      .map((name) => table.find(name))
      .find((candidate) => candidate?.cells.some(Boolean));
  const ranked = useMemo(
    () => (column ? rank(column, reversed) : indices(table.length)),
    [table, column, reversed],
  );
  const sorting = {
    name: column?.name ?? "",
    rises: !!column && rises(column) !== reversed,
    change: (name: string) => go({ [key]: name === column?.name && !reversed ? `-${name}` : name }),
  };
  return { ranked, sorting };
}

/** Selecting a row selects its method everywhere, and opening it shows the code. */
function linkToMethod(table: Table, columns: Column[], view: View): RowOptions {
  const methods = columns.find((column) => column.type === "method")?.cells;
  if (!methods) return {};
  const methodAt = (row: number) => Number(methods[row] ?? -1);
  const chosen = methodOfKey(view.method);
  const unique = methods.indexOf(chosen) === methods.lastIndexOf(chosen);
  return {
    selected: unique && chosen >= 0 ? methods.indexOf(chosen) : undefined,
    decorate: (row) => ({ class: methods[row] === chosen ? "related" : "" }),
    onSelect: (row) => selectMethod(methodAt(row)),
    onOpen: (row) => openCode(methodAt(row), { bci: table.find("bci")?.cells[row]?.toString() }),
  };
}

export function Grid(props: GridProps) {
  const { id, view, table, show } = props;
  const columns = useMemo(() => shownColumns(table, show), [table, show]);
  const { ranked, sorting } = useOrder(props);
  const query = props.search && view[props.search];
  const rows = useMemo(
    () => (query ? search(columns, ranked, query) : ranked),
    [columns, ranked, query],
  );
  const tools = (
    <>
      {props.tools}
      {props.search && <Search name={props.search} value={query} />}
      <span class="spacer" />
      {props.search && <span class="dim tally">{quantity(rows.length, "row")}</span>}
      <button title="Save as CSV" disabled={!rows.length} onClick={() => saveCsv(id, table, rows)}>
        CSV
      </button>
    </>
  );
  const nothing = table.length ? <Empty title="Nothing matches the search" /> : props.empty;
  return (
    <Panel id={id} title={props.title} tools={tools}>
      {rows.length ? (
        <Rows
          key={`${sorting.name} ${sorting.rises} ${query}`}
          {...linkToMethod(table, columns, view)}
          {...props}
          columns={columns}
          rows={rows}
          sorting={props.unsortable ? undefined : sorting}
        />
      ) : (
        (nothing ?? <Empty title="None" />)
      )}
    </Panel>
  );
}
