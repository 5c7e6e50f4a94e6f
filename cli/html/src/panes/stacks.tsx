/** The deepest stack of each thread, and the frame size of each method. */
import { useMemo } from "preact/hooks";
import { indices } from "../data/memo";
import { page } from "../data/page";
import { rank, type Table } from "../data/table";
import { quantity } from "../format";
import { go } from "../view";
import { NoStacks, Notes } from "../widgets/controls";
import { Grid } from "../widgets/grid";
import type { PaneProps } from "./pane";

/** The rows of the view `stacks` for each thread, which the column `stack` numbers. */
function splitStacks(stacks: Table) {
  const numbers = stacks.numbers("stack");
  const firsts = indices(stacks.length, (row) => !row || numbers[row] !== numbers[row - 1]);
  const threads = stacks.pick(firsts);
  const depths = threads.find("depth");
  return depths ? threads.pick(rank(depths)) : threads;
}

function Deepest({ view, slice }: PaneProps) {
  const stacks = slice.fixed("stacks");
  const threads = useMemo(() => splitStacks(stacks), [stacks]);
  const numbers = threads.numbers("stack");
  const selected = Math.max(numbers.indexOf(Number(view.stack)), 0);
  const stack = numbers[selected];
  const frames = useMemo(() => stacks.where("stack", stack).without("stack"), [stacks, stack]);
  const depths = useMemo(() => threads.only("thread", "depth"), [threads]);
  const title = frames.length
    ? `${frames.texts("thread")[0]}: ${quantity(frames.numbers("depth")[0], "frame")}, innermost first`
    : "Deepest stack";
  return (
    <>
      <Grid
        id="depths"
        title="Deepest stacks"
        view={view}
        table={depths}
        show="thread depth"
        order="depth"
        selected={selected}
        widths={{ thread: "minmax(0, 1fr)" }}
        onSelect={(row) => go({ stack: String(numbers[row]) })}
        empty={<NoStacks />}
      />
      <Grid
        key={stack}
        id="stacks"
        title={title}
        view={view}
        table={frames}
        show={page().dalvik ? "method frames max_locals slots" : undefined}
      />
    </>
  );
}

export function StackAnalysis(props: PaneProps) {
  const { view, slice } = props;
  const methods = slice.fixed("methods");
  const sizes = useMemo(
    () => methods.only("method", "max_locals", "max_stack", "calls"),
    [methods],
  );
  return (
    <>
      <Notes notes={slice.fixed("stacks").notes} />
      <div class="split stacks">
        <Deepest {...props} />
        <Grid
          id="frames"
          title={page().dalvik ? "Frame sizes" : "Frame sizes, in slots"}
          view={view}
          table={sizes}
          show={`method max_locals ${page().dalvik ? "" : "max_stack"} calls`}
          order="max_locals"
          search="frame"
        />
      </div>
    </>
  );
}
