/** A call tree as a table whose rows open and close. */
import { useMemo, useState } from "preact/hooks";
import { type Branch, heaviestOf, locate } from "../data/branch";
import { shareOf } from "../data/count";
import { type Column, Table } from "../data/table";
import { openCode, selectMethod } from "../view";
import { MethodName } from "./controls";
import { Grid, type GridProps } from "./grid";

/** At first, branches with this share of the weight are open, down to some depth. */
const OPEN_SHARE = 0.1;
const OPEN_DEPTH = 40;
const MATCHES_SHOWN = 20;
const INDENT = 12;
const DEEPEST_INDENT = 48;

interface OutlineProps extends Pick<GridProps, "view" | "tools" | "empty"> {
  root: Branch;
  selected: number;
  matches?: (method: number) => boolean;
  figures: (branches: Branch[]) => Column[];
}

function flatten(root: Branch, isOpen: (branch: Branch) => boolean): Branch[] {
  const shown: Branch[] = [];
  const waiting = [root];
  for (let branch; (branch = waiting.pop());) {
    if (branch.parent) shown.push(branch);
    if (branch.parent && !isOpen(branch)) continue;
    for (let at = branch.children.length; at--;) waiting.push(branch.children[at]);
  }
  return shown;
}

/** The branches that the search, or else the method selected elsewhere, must bring into sight. */
function useTargets({ root, selected, matches }: OutlineProps): Branch[] {
  const [arrivedWith] = useState(selected);
  return useMemo(() => {
    if (matches) return locate(root, matches, MATCHES_SHOWN);
    return arrivedWith < 0 ? [] : [heaviestOf(root, arrivedWith) ?? []].flat();
  }, [root, matches, arrivedWith]);
}

export function Outline(props: OutlineProps) {
  const { root, matches, figures } = props;
  const targets = useTargets(props);
  const [toggled, setToggled] = useState(new Map<Branch, boolean>());
  const [chosen, setChosen] = useState<{ branch: Branch; targets: Branch[] } | null>(null);

  const { branches, table } = useMemo(() => {
    const leading = new Set(targets.flatMap((target) => target.parent?.lineage ?? []));
    const hot = ({ weight, depth, shape }: Branch) =>
      !shape.inverted && depth < OPEN_DEPTH && shareOf(weight, root.weight) >= OPEN_SHARE;
    const shown = flatten(root, (one) => toggled.get(one) ?? (leading.has(one) || hot(one)));
    const columns: Column[] = [
      { name: "depth", type: "position", hidden: true, cells: shown.map((one) => one.depth) },
      { name: "method", type: "method", subject: true, cells: shown.map((one) => one.method) },
    ];
    return { branches: shown, table: new Table([...columns, ...figures(shown)]) };
  }, [root, targets, toggled, figures]);

  const current = chosen?.targets === targets ? chosen.branch : targets.at(0);
  const selected = current ? branches.indexOf(current) : -1;
  const isOpen = (row: number) => branches.at(row + 1)?.parent === branches[row];
  const setOpen = (row: number, open: boolean) =>
    setToggled(new Map(toggled).set(branches[row], open));
  const select = (branch: Branch | null | undefined) => {
    if (!branch?.parent) return;
    setChosen({ branch, targets });
    selectMethod(branch.method);
  };

  const name = (row: number) => {
    const { depth, method, children } = branches[row];
    return (
      <span style={`padding-left:${Math.min(depth - 1, DEEPEST_INDENT) * INDENT}px`}>
        <button
          class="twisty"
          tabIndex={-1}
          disabled={!children.length}
          aria-label="Open or close"
          aria-expanded={isOpen(row)}
          onClick={() => setOpen(row, !isOpen(row))}
          onDblClick={(event) => event.stopPropagation()}
        />
        {depth > DEEPEST_INDENT && <span class="faint">{depth} </span>}
        <MethodName method={method} />
      </span>
    );
  };
  return (
    <Grid
      id="paths"
      view={props.view}
      tools={props.tools}
      empty={props.empty}
      table={table}
      unsortable
      selected={selected}
      render={{ method: name }}
      decorate={(row) => ({ class: matches?.(branches[row].method) ? "found" : "" })}
      onSelect={(row) => select(branches[row])}
      onOpen={(row) => openCode(branches[row].method)}
      keys={{
        ArrowRight: () =>
          isOpen(selected) ? select(current?.children[0]) : setOpen(selected, true),
        ArrowLeft: () => (isOpen(selected) ? setOpen(selected, false) : select(current?.parent)),
      }}
    />
  );
}
