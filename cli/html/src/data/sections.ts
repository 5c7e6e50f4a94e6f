/** The page's data: sections of deflated JSON, which are unpacked when a pane first needs them. */
import { strFromU8, strToU8, unzlibSync } from "fflate";
import { memo } from "./memo";
import { type Column, Table } from "./table";

type Section = Record<string, { columns: Column[]; notes: string[] } | undefined>;

const unpack = memo((id: string): Section => {
  const element = document.getElementById(`data/${id}`);
  if (!element) return {};
  const out = new Uint8Array(Number(element.dataset.size));
  const packed = strToU8(atob(element.textContent), true);
  return JSON.parse(strFromU8(unzlibSync(packed, { out }))) as Section;
});

/** Numbers that a double cannot hold come as strings. */
function widen({ type, cells }: Column) {
  if (type === "text") return;
  for (let row = 0; row < cells.length; row++)
    if (typeof cells[row] === "string") cells[row] = BigInt(cells[row] ?? 0);
}

const tables = memo((id: string) =>
  memo((name: string) => {
    const found = unpack(id)[name];
    found?.columns.forEach(widen);
    return new Table(
      found?.columns ?? [],
      found?.notes.map((note) => note.replace("--view skipped", "see Logs")),
    );
  }),
);

/** A table that was left out is empty. Most sections hold one, called "rows". */
export const load = (id: string, name = "rows") => tables(id)(name);
