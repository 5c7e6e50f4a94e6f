/** A flame graph that hangs from its root. It draws only the rows in sight. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Branch } from "../data/branch";
import { shareOf } from "../data/count";
import { originOf, splitLabel } from "../data/page";
import { openCode, selectMethod } from "../view";
import { MethodName } from "./controls";
import { clamp, onKeys, useSize } from "./hooks";

const ROW = 19;
const NARROWEST = 0.75;
const TIP_WIDTH = 460;

interface Frame {
  branch: Branch;
  x: number;
  width: number;
}

interface FlameProps {
  zoomed: Branch;
  rootLabel: string;
  selected: number;
  dark: boolean;
  /** The search, if there is one. */
  matches?: (method: number) => boolean;
  colour: (branch: Branch) => string;
  describe: (branch: Branch) => ComponentChildren;
}

/** Frames by depth. The callers of the zoomed branch span the whole width. */
function layOut(zoomed: Branch, width: number): Frame[][] {
  const rows = zoomed.lineage.map((branch) => [{ branch, x: 0, width }]);
  for (;;) {
    const row: Frame[] = [];
    for (const above of rows[rows.length - 1]) {
      let { x } = above;
      for (const branch of above.branch.children) {
        const frame = { branch, x, width: width * shareOf(branch.weight, zoomed.weight) };
        if (frame.width < NARROWEST) break;
        row.push(frame);
        x += frame.width;
      }
    }
    if (!row.length) return rows;
    rows.push(row);
  }
}

/** As much of a frame's name as fits: the class, if it has one, is the first thing to go. */
function fitLabel(context: CanvasRenderingContext2D, text: string, isJava: boolean, room: number) {
  if (context.measureText(text).width <= room) return text;
  const short = isJava ? text.slice(text.lastIndexOf(".") + 1) : text;
  const needed = context.measureText(short).width;
  if (needed <= room) return short;
  const letters = Math.floor((short.length * room) / needed) - 2;
  return letters > 1 ? `${short.slice(0, letters)}…` : "";
}

function paint(canvas: HTMLCanvasElement, rows: Frame[][], top: number, props: FlameProps) {
  const context = canvas.getContext("2d");
  if (!context) return;
  const style = getComputedStyle(canvas);
  const ink = style.color;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11.5px ${style.fontFamily}`;
  context.textBaseline = "middle";
  context.strokeStyle = style.getPropertyValue("--accent");
  context.lineWidth = 2;
  const first = Math.floor(top / ROW);
  for (const row of rows.slice(first, first + canvas.clientHeight / ROW + 2)) {
    for (const { branch, x, width } of row) {
      const y = branch.depth * ROW - top;
      const found = branch.parent && props.matches?.(branch.method);
      const faded = props.matches ? !found : branch.depth < props.zoomed.depth;
      const drawn = width > 3 ? width - 1 : width;
      context.globalAlpha = faded ? 0.3 : 1;
      context.fillStyle = props.colour(branch);
      context.fillRect(x, y, drawn, ROW - 1);
      context.globalAlpha = faded ? 0.7 : 1;
      if (branch.parent && branch.method === props.selected)
        context.strokeRect(x + 1, y + 1, Math.max(drawn - 2, 0), ROW - 3);
      if (width < 28) continue;
      const name = branch.parent ? splitLabel(branch.method)[0] : props.rootLabel;
      const isJava = !!branch.parent && originOf(branch.method) !== "vm";
      context.fillStyle = ink;
      context.fillText(fitLabel(context, name, isJava, width - 9), x + 4, y + ROW / 2);
    }
  }
}

/** Where the arrow keys lead from a frame. */
function neighbours(rows: Frame[][], frame: Frame): Record<string, Frame | undefined> {
  const { branch } = frame;
  const row = rows[branch.depth];
  const at = row.indexOf(frame);
  return {
    ArrowLeft: row[at - 1],
    ArrowRight: row[at + 1],
    ArrowUp: rows[Math.max(branch.depth - 1, 0)].find((above) => above.branch === branch.parent),
    ArrowDown: rows.at(branch.depth + 1)?.find((below) => below.branch.parent === branch),
  };
}

const zoomTo = ({ method, path }: Branch) => selectMethod(method, { zoom: path.join(".") });

export function Flame(props: FlameProps) {
  const { zoomed } = props;
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(box);
  const [top, setTop] = useState(0);
  const [pointed, setPointed] = useState<{ branch: Branch; x: number } | null>(null);
  const rows = useMemo(() => layOut(zoomed, width), [zoomed, width]);
  const frameOf = (branch: Branch) => rows.at(branch.depth)?.find((one) => one.branch === branch);
  const cursor = pointed && frameOf(pointed.branch);

  useLayoutEffect(() => {
    if (!canvas.current) return;
    canvas.current.width = width * devicePixelRatio;
    canvas.current.height = height * devicePixelRatio;
    paint(canvas.current, rows, top, props);
  }, [rows, top, width, height, props]);

  const reveal = (depth: number, below: number) => {
    const element = box.current;
    const y = depth * ROW;
    if (element) element.scrollTop = clamp(element.scrollTop, y + below - element.clientHeight, y);
  };
  useLayoutEffect(() => reveal(zoomed.depth, 10 * ROW), [zoomed]);

  const frameAt = ({ offsetX: x, offsetY: y }: MouseEvent) =>
    rows.at(Math.floor((y + top) / ROW))?.find((one) => x >= one.x && x < one.x + one.width);
  const onKeyDown = (event: KeyboardEvent) => {
    const from = cursor ?? rows[zoomed.depth][0];
    const moves = Object.entries(neighbours(rows, from)).map(([key, to = from]) => {
      const move = () => {
        setPointed({ branch: to.branch, x: to.x });
        selectMethod(to.branch.method);
        reveal(to.branch.depth, ROW);
      };
      return [key, move] as const;
    });
    onKeys(event, {
      ...Object.fromEntries(moves),
      " ": () => zoomTo(from.branch),
      Backspace: () => zoomTo(zoomed.parent ?? zoomed),
      Enter: () => openCode(from.branch.method),
    });
  };

  const y = (cursor?.branch.depth ?? 0) * ROW - top;
  const tipY = y > height - 130 ? `bottom:${height - y + 4}px` : `top:${y + ROW + 4}px`;
  return (
    <div class="flame">
      <div
        ref={box}
        class="results"
        tabIndex={0}
        role="application"
        aria-label="Flame graph"
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
        onKeyDown={onKeyDown}
        onBlur={() => setPointed(null)}
      >
        <div style={`height:${Math.max(rows.length * ROW, height)}px`}>
          <canvas
            ref={canvas}
            style={`width:${width}px;height:${height}px`}
            onMouseMove={(event) => {
              const frame = frameAt(event);
              setPointed(frame ? { branch: frame.branch, x: event.offsetX } : null);
            }}
            onMouseLeave={() => setPointed(null)}
            onClick={(event) => {
              const frame = frameAt(event);
              if (frame) zoomTo(frame.branch);
            }}
          />
        </div>
      </div>
      {cursor && (
        <>
          <div
            class="cursor"
            style={`left:${cursor.x}px;top:${y}px;width:${cursor.width}px;height:${ROW}px`}
          />
          <div
            class="tip"
            role="status"
            style={`left:${clamp(pointed.x, 0, width - TIP_WIDTH)}px;max-width:${TIP_WIDTH}px;${tipY}`}
          >
            {cursor.branch.parent ? <MethodName method={cursor.branch.method} /> : props.rootLabel}
            <dl>{props.describe(cursor.branch)}</dl>
          </div>
        </>
      )}
    </div>
  );
}
