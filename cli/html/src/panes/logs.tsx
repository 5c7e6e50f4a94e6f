/** What was run and how, and all that is missing from the figures. */
import { Fragment } from "preact";
import { load } from "../data/sections";
import { saveCsv } from "../csv";
import { indices } from "../data/memo";
import type { View } from "../view";
import { Empty, Panel } from "../widgets/controls";
import { Grid } from "../widgets/grid";

export function Facts() {
  const facts = load("page", "facts");
  const values = facts.texts("value");
  const save = (
    <>
      <span class="spacer" />
      <button title="Save as CSV" onClick={() => saveCsv("run", facts, indices(facts.length))}>
        CSV
      </button>
    </>
  );
  return (
    <Panel id="run" title="The run" tools={save}>
      <div class="facts" tabIndex={0}>
        <dl>
          {facts.texts("name").map((name, row) => (
            <Fragment key={row}>
              <dt>{name}</dt>
              <dd>{values[row]}</dd>
            </Fragment>
          ))}
        </dl>
        <ul>
          {facts.notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      </div>
    </Panel>
  );
}

export function Logs({ view }: { view: View }) {
  const reason = "minmax(0, 1fr)";
  return (
    <div class="split logs">
      <Facts />
      <Grid
        id="skipped"
        title="Not counted"
        view={view}
        table={load("logs", "skipped")}
        order="name"
        search="skipped"
        widths={{ reason }}
        empty={<Empty title="Nothing was skipped" />}
      />
      <Grid
        id="inexact"
        title="Counted in part, or inexactly"
        view={view}
        table={load("logs", "inexact")}
        widths={{ reason }}
        empty={<Empty title="None" />}
      />
    </div>
  );
}
