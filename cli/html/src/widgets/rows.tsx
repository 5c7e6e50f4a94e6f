/** A table's rows on the screen. Only those in sight exist, so any number of them is quick. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Count, largest } from "../data/count";
import { weakMemo } from "../data/memo";
import { type Cell, type Column, isFigure } from "../data/table";
import { cellText, columnTitle, NOT_MEASURED } from "../format";
import { MethodName } from "./controls";
import { clamp, onKeys, useSize } from "./hooks";

const ROW_HEIGHT = 22;
const HEAD_HEIGHT = 32;
const SPARE_ROWS = 4;

export interface RowOptions {
  /** The row that has the keyboard, and stays in sight. */
  selected?: number;
  onSelect?: (row: number) => void;
  onOpen?: (row: number) => void;
  /** Further keys for the selected row. */
  keys?: Record<string, () => void>;
  /** In place of the usual content of a column's cells. */
  render?: Record<string, ((row: number) => ComponentChildren) | undefined>;
  /** In place of the usual width, as in grid-template-columns. */
  widths?: Record<string, string | undefined>;
  decorate?: (row: number) => { class?: string; style?: string };
  /** A listing: lines without code get no dash, and those without samples no zero. */
  sparse?: boolean;
}

interface RowsProps extends RowOptions {
  id: string;
  columns: Column[];
  rows: number[];
  sorting?: { name: string; rises: boolean; change: (name: string) => void };
}

export const largestOf = weakMemo((cells: Cell[]) => largest(cells as Count[]));

function remarkOn(column: Column): string | undefined {
  const unmeasured = isFigure(column) && column.cells.every((cell) => cell === null);
  return unmeasured ? NOT_MEASURED : column.caveat;
}

/** The width that a column needs, and the figure that fills a bar in it. */
function survey(column: Column) {
  if (column.type === "text" || column.type === "method") {
    const longest = largest(column.cells.slice(0, 200).map((cell) => String(cell).length));
    const width = `${clamp(longest, column.name.length, 44) + 3}ch`;
    const grows = column.subject ?? column.type === "method";
    return { width: grows ? "minmax(18ch, 1fr)" : `minmax(9ch, ${width})`, most: 0 };
  }
  const most = largestOf(column.cells);
  const remark = remarkOn(column);
  const figure = column.type === "share" ? 8 : cellText(column, most).length;
  const heading = Math.max(
    columnTitle(column).length + (isFigure(column) ? 1 : -1),
    (remark?.length ?? 0) * 0.75,
  );
  const least = column.type === "weight" || column.type === "nanos" ? 6.5 : 2;
  return { width: `${Math.max(figure, heading, least) + 2}ch`, most, remark };
}

function content(column: Column, row: number, most: number, sparse?: boolean): ComponentChildren {
  const cell = column.cells[row];
  if (cell === null) {
    if (column.name === "caller") return <span class="dim">(no caller)</span>;
    return sparse || !isFigure(column) ? null : <span class="none" title={NOT_MEASURED} />;
  }
  if (column.type === "method") return <MethodName method={cell as number} />;
  const text = cellText(column, cell);
  if (column.type === "text") return <span title={text}>{text}</span>;
  if (column.signed && cell) return <span class={Number(cell) > 0 ? "more" : "less"}>{text}</span>;
  if (!cell && isFigure(column))
    return sparse && column.type === "weight" ? null : <span class="faint">{text}</span>;
  if (column.type !== "share") return text;
  return (
    <span class={`bar ${column.name}`} style={`--fill:${(100 * Number(cell)) / most}%`}>
      {text}
    </span>
  );
}

const alignment = ({ type }: Column) => (type === "text" || type === "method" ? "name" : "number");

function Heading({
  column,
  remark,
  sorting,
}: { column: Column; remark?: string } & Partial<RowsProps>) {
  const direction = sorting?.rises ? "ascending" : "descending";
  const text = (
    <>
      <span>{columnTitle(column)}</span>
      {remark && <em class="caveat">{remark}</em>}
    </>
  );
  return (
    <div
      role="columnheader"
      class={alignment(column)}
      data-column={column.name}
      aria-sort={sorting?.name === column.name ? direction : undefined}
    >
      {sorting ? <button onClick={() => sorting.change(column.name)}>{text}</button> : text}
    </div>
  );
}

/** Scrolls to the row at `place` when that changes, and tells which rows are in sight. */
function useWindow(place: number, count: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const { height } = useSize(ref);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element || place < 0) return;
    const room = element.clientHeight - HEAD_HEIGHT - ROW_HEIGHT;
    const y = place * ROW_HEIGHT;
    const near = clamp(element.scrollTop, y - room, y);
    element.scrollTop = Math.abs(near - element.scrollTop) > ROW_HEIGHT ? y - room / 3 : near;
    setTop(element.scrollTop);
  }, [place]);
  const fit = Math.ceil(height / ROW_HEIGHT);
  const first = Math.max(0, Math.min(Math.floor(top / ROW_HEIGHT), count - fit) - SPARE_ROWS);
  // Rows that were laid out before the size and the position are known would be thrown away.
  return { ref, setTop, fit, first, end: fit && first + fit + 2 * SPARE_ROWS };
}

export function Rows(props: RowsProps) {
  const { id, columns, rows, onSelect, onOpen, render } = props;
  const [own, setOwn] = useState(-1);
  const selected = props.selected ?? own;
  const place = useMemo(() => rows.indexOf(selected), [rows, selected]);
  const { ref, setTop, fit, first, end } = useWindow(place, rows.length);
  const surveys = useMemo(() => columns.map(survey), [columns]);
  const widths = columns.map(({ name }, at) => props.widths?.[name] ?? surveys[at].width);

  const select = (row: number) => {
    setOwn(row);
    onSelect?.(row);
  };
  const moveTo = (to: number) => () => {
    if (rows.length) select(rows[clamp(to, 0, rows.length - 1)]);
  };
  const keys = {
    ArrowDown: moveTo(place + 1),
    ArrowUp: moveTo(place - 1),
    PageDown: moveTo(place + fit - 3),
    PageUp: moveTo(place - fit + 3),
    Home: moveTo(0),
    End: moveTo(rows.length),
    ...(place >= 0 && { Enter: () => onOpen?.(selected), ...props.keys }),
  };

  return (
    <div
      ref={ref}
      class="rows results"
      role="grid"
      tabIndex={0}
      aria-label={id}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={place >= 0 ? `${id}-${selected}` : undefined}
      style={`--columns:${widths.join(" ")};--row:${ROW_HEIGHT}px;--head:${HEAD_HEIGHT}px`}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      onKeyDown={(event) => event.target === ref.current && onKeys(event, keys)}
    >
      <div class="sheet" style={`height:${HEAD_HEIGHT + rows.length * ROW_HEIGHT}px`}>
        <div class="head" role="row">
          {columns.map((column, at) => (
            <Heading key={at} column={column} remark={surveys[at].remark} sorting={props.sorting} />
          ))}
        </div>
        <div style={`height:${first * ROW_HEIGHT}px`} />
        {rows.slice(first, end).map((row, offset) => {
          const decoration = props.decorate?.(row);
          return (
            <div
              key={first + offset}
              id={`${id}-${row}`}
              role="row"
              class={`row ${decoration?.class ?? ""}`}
              style={decoration?.style}
              aria-rowindex={first + offset + 2}
              aria-selected={row === selected}
              onClick={() => select(row)}
              onDblClick={() => onOpen?.(row)}
            >
              {columns.map((column, at) => (
                <div key={at} role="gridcell" class={alignment(column)} data-column={column.name}>
                  {render?.[column.name]?.(row) ??
                    content(column, row, surveys[at].most, props.sparse)}
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
