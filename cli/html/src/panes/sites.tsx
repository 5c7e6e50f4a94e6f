/** Allocations and monitors: panes that a page has only if the agent measured their subject. */
import { page, splitLabel } from "../data/page";
import type { Table } from "../data/table";
import { cellText, columnTitle, NOT_MEASURED } from "../format";
import { go, oneOf, selectMethod } from "../view";
import { Choice, Empty, Figure, Notes, Panel } from "../widgets/controls";
import { Grid, type GridProps } from "../widgets/grid";
import type { PaneProps } from "./pane";

const CALLED_BY = " < ";

interface Subject {
  id: string;
  /** Column names between blanks. */
  figures: string;
  order: string;
  /** What to say if there is no row. */
  none: string;
}

function Totals({ table }: { table: Table }) {
  if (!table.length) return null;
  return (
    <dl class="totals">
      {table.without("share").columns.map((column) => (
        <Figure
          key={column.name}
          label={columnTitle(column)}
          value={cellText(column, column.cells[0]) || NOT_MEASURED}
          caveat={column.caveat}
        />
      ))}
    </dl>
  );
}

/** Leaves `Class.method:line` of each frame. */
const withoutPackages = (frames: string) =>
  frames.replace(/(?<=^| )(?:[a-z_]\w*\.)+(?=\S+\.)/g, "");

/** The rows by stack, beside the frames of the selected one. */
function Stacks({ method, ...grid }: GridProps & { method: number }) {
  const { id, view, table } = grid;
  const [methods, callers] = [table.numbers("method"), table.texts("callers")];
  const asked = Number(view[`row.${id}`]);
  const selected = methods[asked] === method ? asked : Math.max(methods.indexOf(method), 0);
  const line = table.counts("line")[selected];
  return (
    <div class="split sites">
      <Grid
        {...grid}
        selected={selected}
        widths={{ method: "minmax(0, 1fr)", callers: "minmax(0, 1fr)", class: "minmax(0, 0.7fr)" }}
        render={{ callers: (row) => <span class="dim">{withoutPackages(callers[row])}</span> }}
        decorate={undefined}
        onSelect={(row) => selectMethod(methods[row], { [`row.${id}`]: String(row) })}
      />
      <Panel id="stack" title="Stack, innermost first">
        <ol class="frames" tabIndex={0}>
          <li>
            <b>{splitLabel(methods[selected])[0] + (line === null ? "" : `:${line}`)}</b>
          </li>
          {callers[selected].split(CALLED_BY).map(
            (frame, at) =>
              frame && (
                <li key={at} title={frame}>
                  {withoutPackages(frame)}
                </li>
              ),
          )}
        </ol>
      </Panel>
    </div>
  );
}

function Sites({ view, slice, method, id, figures, order, none }: PaneProps & Subject) {
  const sites = slice.fixed(id);
  const stacks = slice.fixed(`${id}/stacks`);
  const levels = ["sites", "classes", ...(stacks.length ? ["stacks"] : [])];
  const level = oneOf(view.by, levels);
  const table = level === "sites" ? sites : slice.fixed(`${id}/${level}`);
  const options = levels.map((name) => [name, name[0].toUpperCase() + name.slice(1)] as const);
  const brief = figures.replace(/ live_\w+/g, "");
  const tools = (
    <>
      <Choice name="by" label="By" value={level} options={options} />
      {level === "stacks" && <span class="dim">{table.notes}</span>}
    </>
  );
  const grid = { id, view, table, order, tools, search: id, empty: <Empty title={none} /> };
  return (
    <>
      <Notes notes={sites.notes} />
      <Totals table={slice.fixed(`${id}/totals`)} />
      {level === "sites" && <Grid {...grid} show={`method line bci class ${figures}`} />}
      {level === "classes" && (
        <Grid
          {...grid}
          show={`class ${figures}`}
          widths={{ class: "minmax(0, 1fr)" }}
          onOpen={(row) => go({ by: "sites", [id]: table.texts("class")[row] })}
        />
      )}
      {level === "stacks" && (
        <Stacks {...grid} method={method} show={`method callers class ${brief}`} />
      )}
    </>
  );
}

export const Allocations = (props: PaneProps) => (
  <Sites
    {...props}
    id="allocations"
    figures="objects bytes share live_objects live_bytes"
    order="bytes objects"
    none={
      props.slice.scope && !page().has("path_allocations")
        ? "Allocations by thread were not measured; they need cpu=times"
        : "No allocation was counted here"
    }
  />
);

export const Monitors = (props: PaneProps) => (
  <Sites
    {...props}
    id="monitors"
    figures="entries wait_ns share"
    order="wait_ns entries"
    none="No thread had to wait for a monitor"
  />
);
