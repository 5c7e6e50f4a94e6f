/** Typed rows, as the command's views yield them, held column by column. */
import { type Count, falling } from "./count";
import { indices, memo, weakMemo } from "./memo";

/** null is what was not measured. A method is its number. */
export type Cell = Count | string | null;
export type CellType =
  "text" | "method" | "count" | "weight" | "nanos" | "moment" | "position" | "share";

export interface Column {
  name: string;
  type: CellType;
  cells: Cell[];
  /** Only for CSV, unless a pane asks for it. */
  hidden?: boolean;
  /** What rows are about. People see it first. */
  subject?: boolean;
  /** Its cells are changes, so they show their sign. */
  signed?: boolean;
  /** A filter that the figures do not follow, such as "whole run". */
  caveat?: string;
}

export const isFigure = (column: Column) => !["text", "method", "position"].includes(column.type);

export class Table {
  readonly length: number;

  constructor(
    readonly columns: Column[],
    readonly notes: string[] = [],
  ) {
    this.length = columns[0]?.cells.length ?? 0;
  }

  find(name: string): Column | undefined {
    return this.columns.find((column) => column.name === name);
  }

  private cells(name: string): Cell[] {
    const column = this.find(name);
    if (!column && this.length) throw new Error(`no column ${name}`);
    return column?.cells ?? [];
  }

  counts = (name: string) => this.cells(name) as (Count | null)[];
  /** For methods, positions and other columns that are small and never empty. */
  numbers = (name: string) => this.cells(name) as number[];
  texts = (name: string) => this.cells(name) as string[];

  pick(rows: number[]): Table {
    const columns = this.columns.map((column) => ({
      ...column,
      cells: rows.map((row) => column.cells[row]),
    }));
    return new Table(columns, this.notes);
  }

  where(name: string, value: Cell): Table {
    const cells = this.cells(name);
    return this.pick(indices(this.length, (row) => cells[row] === value));
  }

  only(...names: string[]): Table {
    const columns = names.flatMap((name) => this.find(name) ?? []);
    return new Table(columns, this.notes);
  }

  without(name: string): Table {
    const columns = this.columns.filter((column) => column.name !== name);
    return new Table(columns, this.notes);
  }

  /** Gives some columns other cells, and the remaining figures a caveat. */
  replace(cells: Record<string, Cell[] | undefined>, caveat?: string): Table {
    const columns = this.columns.map((column) => {
      const fresh = cells[column.name];
      if (fresh) return { ...column, cells: fresh };
      return isFigure(column) && caveat ? { ...column, caveat } : column;
    });
    return new Table(columns, this.notes);
  }
}

/** Names and moments rise, and other figures fall. */
export const rises = (column: Column) => !isFigure(column) || column.type === "moment";

/** Changes go by their size. What was not measured always comes last. */
export const rank = (column: Column, reversed = false) => rankings(column)(reversed);
const rankings = weakMemo((column: Column) => memo((reversed: boolean) => sort(column, reversed)));

function sort(column: Column, reversed: boolean): number[] {
  const given = column.cells as Count[];
  const cells = column.signed ? given.map((cell) => (cell < 0 ? -cell : cell)) : given;
  const sign = rises(column) === reversed ? 1 : -1;
  // Most sampled figures are zero, and need no sorting.
  const [zero, empty, rest]: number[][] = [[], [], []];
  for (let row = 0; row < cells.length; row++)
    (cells[row] === 0 ? zero : cells[row] === null ? empty : rest).push(row);
  rest.sort((a, b) => sign * falling(cells[a], cells[b]));
  return sign > 0 ? rest.concat(zero, empty) : zero.concat(rest, empty);
}
