import Papa from "papaparse";
import { names, page } from "./data/page";
import type { Cell, Column, Table } from "./data/table";

/** As in TSV, a column of events does not call itself nanoseconds. */
const heading = ({ name, type }: Column) =>
  type === "weight" && !page().weighsTime ? name.replace(/_ns$/, "_events") : name;

function field({ type }: Column, cell: Cell): Cell {
  if (typeof cell !== "number") return cell;
  if (type === "method") return names().methods[cell];
  return type === "share" ? Number(cell.toFixed(6)) : cell;
}

/** Text that a spreadsheet would take for a formula gets an apostrophe in front. */
export function saveCsv(name: string, table: Table, rows: number[]) {
  const { columns } = table;
  const data = rows.map((row) => columns.map((column) => field(column, column.cells[row])));
  const text = Papa.unparse([columns.map(heading), ...data], { escapeFormulae: true });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text, "\r\n"], { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
