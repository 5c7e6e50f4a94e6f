/** Panes that a page has only if the agent measured their subject. */
import { Empty, Notes } from "../widgets/controls";
import { Grid } from "../widgets/grid";
import type { PaneProps } from "./pane";

function Extra({
  view,
  slice,
  id,
  title,
  order,
}: PaneProps & Record<"id" | "title" | "order", string>) {
  const table = slice.fixed(id);
  return (
    <>
      <Notes notes={table.notes} />
      <Grid
        {...{ id, view, table, title, order }}
        search={id}
        empty={<Empty title="None">{table.notes.join(". ")}</Empty>}
      />
    </>
  );
}

export const Allocations = (props: PaneProps) => (
  <Extra {...props} id="allocations" title="Allocation sites" order="bytes objects" />
);

export const Monitors = (props: PaneProps) => (
  <Extra {...props} id="monitors" title="Contended monitors" order="wait_ns entries" />
);
