/** Figures as text, in the manner of the command's tables. */
import type { Count } from "./data/count";
import { page } from "./data/page";
import type { Cell, Column } from "./data/table";

export const NOT_MEASURED = "not measured";

const grouping = new Intl.NumberFormat("en-US");
const rounding = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export const grouped = (count: Count) => grouping.format(count);
export const compact = (count: Count) => rounding.format(count);

export const quantity = (count: Count, noun: string) =>
  `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** With three figures, in the fitting one of `units`, each a thousand times the last. */
function scaled(count: Count, units: string[]): string {
  let value = Number(count);
  let unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  const decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return value ? `${value.toFixed(decimals)} ${units[unit]}` : "0";
}

export const duration = (nanoseconds: Count) => scaled(nanoseconds, ["ns", "µs", "ms", "s"]);
export const byteSize = (bytes: Count) => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);

/** Only none is 0.0% and only all is 100.0%. */
export function percent(share: number): string {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${(100 * share).toFixed(1)}%`;
}

export const weight = (count: Count) => (page().weighsTime ? duration(count) : grouped(count));

/** What samples measure. */
export function eventName(): string {
  const { event } = page();
  return event === "wall" ? "Wall time" : event === "cpu" || !event ? "CPU time" : event;
}

export const signed = (value: Count, format: (size: Count) => string) =>
  value < 0 ? `−${format(-value)}` : `${value ? "+" : ""}${format(value)}`;

const FORMATS: Record<string, ((value: Count) => string) | undefined> = {
  count: grouped,
  weight,
  nanos: duration,
  moment: (value) => `${(Number(value) / 1e9).toFixed(6)} s`,
  share: (value) => percent(Number(value)),
};

export function cellText(column: Column, cell: Cell): string {
  if (cell === null) return "";
  const format = FORMATS[column.type];
  if (typeof cell === "string" || !format) return String(cell);
  return column.signed ? signed(cell, format) : format(cell);
}

export function columnTitle({ name }: Column): string {
  const words = name
    .replace(/_ns$/, "")
    .replace(/_?share$/, " %")
    .replaceAll("_", " ")
    .trim();
  if (name === "max_locals" && page().dalvik) return "Registers";
  return name === "bci" ? name : words[0].toUpperCase() + words.slice(1);
}
