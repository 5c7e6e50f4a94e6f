/** Methods, classes or packages, beside the opcodes and pairs of the program or the selection. */
import { useMemo } from "preact/hooks";
import { groupOf, type Level, names, page } from "../data/page";
import { subjectsOf } from "../data/slice";
import { go, oneOf } from "../view";
import { Choice, Empty, MethodName, Notes } from "../widgets/controls";
import { Grid } from "../widgets/grid";
import type { RowOptions } from "../widgets/rows";
import type { PaneProps } from "./pane";

const LEVELS = [
  ["methods", "Methods"],
  ["classes", "Classes"],
  ["packages", "Packages"],
] as const;

const FIGURES = "calls bytecodes share self_ns self_share total_ns";

/** The selected method, class or package, or -1. A method stands for its class and package. */
function subjectOf({ view, method }: PaneProps, level: Level): number {
  if (level !== "methods" && view.group) return names()[level].indexOf(view.group);
  return method < 0 ? -1 : groupOf(level, method);
}

function Mix({ level, ...props }: PaneProps & { level: Level }) {
  const { view, slice } = props;
  const selected = subjectOf(props, level);
  const subject = view.mix === "program" ? -1 : selected;
  const [opcodes, pairs] = useMemo(
    () =>
      (["opcodes", "pairs"] as const).map((name) =>
        subject < 0 ? slice.mix(name) : slice.mix(name, level, subject),
      ),
    [slice, level, subject],
  );
  const options = [["program", "Program"] as const, ["selection", "Selection"] as const];
  const choice = selected >= 0 && (
    <Choice name="mix" label="Of" value={subject < 0 ? "program" : "selection"} options={options} />
  );
  let of = <span class="dim">in the program</span>;
  if (subject >= 0 && level === "methods") of = <MethodName method={subject} />;
  else if (subject >= 0) of = <span class="dim">{names()[level][subject]}</span>;
  const counted = page().has("counts") && (subject < 0 || opcodes.length);
  const empty = <Empty title={counted ? "None" : "Instructions were not counted"} />;
  const common = { view, empty, order: "count" };
  const grow = "minmax(0, 1fr)";
  return (
    <div class="split mix">
      <Grid
        {...common}
        id="opcodes"
        title="Opcodes"
        tools={choice}
        table={opcodes}
        widths={{ opcode: page().dalvik ? "22ch" : "17ch", share: "minmax(9ch, 1fr)" }}
      />
      <Grid
        {...common}
        id="pairs"
        title="Pairs"
        tools={of}
        table={pairs}
        widths={{ first: grow, second: grow, share: "8.5ch" }}
      />
    </div>
  );
}

/** Opening a package lists its classes, and opening a class its methods. */
function linkToGroup(props: PaneProps, level: Level): RowOptions {
  const table = props.slice.functions(level);
  const subjects = subjectsOf(level, table);
  const nameOf = (row: number) => names()[level][subjects[row]];
  return {
    selected: subjects.indexOf(subjectOf(props, level)),
    onSelect: (row) => go({ group: nameOf(row) }),
    onOpen: (row) =>
      go({
        level: level === "packages" ? "classes" : "methods",
        find: nameOf(row) === "(unnamed)" ? "" : `${nameOf(row)}.`,
        group: undefined,
      }),
  };
}

export function Functions(props: PaneProps) {
  const { view, slice } = props;
  const options = [
    ...LEVELS,
    ...(slice.fixed("natives").length ? [["natives", "JNI"] as const] : []),
  ];
  const shown = oneOf(
    view.level,
    options.map(([name]) => name),
  );
  const level = shown === "natives" ? "methods" : shown;
  const table = shown === "natives" ? slice.fixed(shown) : slice.functions(level);
  const lead = { methods: "method", classes: "class methods", packages: "package methods" }[level];
  return (
    <>
      <Notes notes={table.notes} />
      <div class="split functions">
        <Grid
          key={shown}
          id={shown}
          view={view}
          table={table}
          show={shown === "natives" ? undefined : `${lead} ${FIGURES}`}
          order={slice.range ? "self_ns" : "bytecodes self_ns total_ns"}
          search="find"
          tools={
            <Choice name="level" label="By" value={shown} options={options} resets={["group"]} />
          }
          {...(level !== "methods" && linkToGroup(props, level))}
        />
        <Mix {...props} level={level} />
      </div>
    </>
  );
}
