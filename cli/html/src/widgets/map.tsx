/** A drawing to pan and zoom, with a mini-map. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp, drag, onKeys, type Size, useSize } from "./hooks";

const MINI = { width: 150, height: 130 };
const LEGIBLE = 0.8;
const KEY_STEP = 80;

interface Camera {
  /** The point of the drawing that is in the middle of the screen. */
  x: number;
  y: number;
  scale: number;
}

interface MapProps {
  drawing: Size;
  /** A point that must be in sight. */
  focus?: { x: number; y: number };
  miniature: ComponentChildren;
  children: ComponentChildren;
}

/** Keeps a drawing that fits in the middle, and one that does not against the edges. */
function confine(camera: Camera, drawing: Size, screen: Size): Camera {
  const within = (centre: number, length: number, room: number) => {
    const half = room / camera.scale / 2;
    return length < 2 * half ? length / 2 : clamp(centre, half, length - half);
  };
  return {
    x: within(camera.x, drawing.width, screen.width),
    y: within(camera.y, drawing.height, screen.height),
    scale: camera.scale,
  };
}

export function PanMap({ drawing, focus, miniature, children }: MapProps) {
  const box = useRef<HTMLDivElement>(null);
  const screen = useSize(box);
  const [moved, setMoved] = useState<{ camera: Camera; drawing: Size } | null>(null);
  const fitting = Math.min(screen.width / drawing.width, screen.height / drawing.height, 1) || 1;
  const start = { x: drawing.width / 2, y: 0, ...focus, scale: Math.max(fitting, LEGIBLE) };
  const camera = confine(moved?.drawing === drawing ? moved.camera : start, drawing, screen);
  const move = (change: Partial<Camera>) => setMoved({ camera: { ...camera, ...change }, drawing });
  const [width, height] = [screen.width / camera.scale, screen.height / camera.scale];
  const sight = { x: camera.x - width / 2, y: camera.y - height / 2, width, height };

  // A new focus that is in sight already must not move the drawing under the pointer.
  const shown = useRef(camera);
  useLayoutEffect(() => {
    if (!focus || !screen.width) return;
    const { x, y, scale } = shown.current;
    const inSight =
      Math.abs(focus.x - x) * scale < screen.width / 2 &&
      Math.abs(focus.y - y) * scale < screen.height / 2;
    setMoved((last) => {
      const same = last?.drawing === drawing;
      const fresh = { ...focus, scale: Math.max(same ? scale : fitting, LEGIBLE) };
      return { camera: same && inSight ? shown.current : fresh, drawing };
    });
  }, [focus, drawing, fitting, screen.width, screen.height]);
  useLayoutEffect(() => {
    shown.current = camera;
  });

  const pan = (x: number, y: number) =>
    move({ x: camera.x + x / camera.scale, y: camera.y + y / camera.scale });
  const zoom = (factor: number) => move({ scale: clamp(camera.scale * factor, fitting, 2) });
  const keys = {
    ArrowLeft: () => pan(-KEY_STEP, 0),
    ArrowRight: () => pan(KEY_STEP, 0),
    ArrowUp: () => pan(0, -KEY_STEP),
    ArrowDown: () => pan(0, KEY_STEP),
    "+": () => zoom(1.25),
    "-": () => zoom(0.8),
  };
  const small = Math.min(MINI.width / drawing.width, MINI.height / drawing.height);
  const onMiniPress = (press: PointerEvent) => {
    const { left, top } = (press.currentTarget as Element).getBoundingClientRect();
    const follow = (event: PointerEvent) =>
      move({ x: (event.clientX - left) / small, y: (event.clientY - top) / small });
    follow(press);
    drag(follow);
  };

  return (
    <div class="map results" ref={box} tabIndex={0} onKeyDown={(event) => onKeys(event, keys)}>
      <svg
        class="scene"
        viewBox={`${sight.x} ${sight.y} ${width} ${height}`}
        onPointerDown={(press) =>
          drag((event) => pan(press.clientX - event.clientX, press.clientY - event.clientY))
        }
        onWheel={(event) => {
          event.preventDefault();
          if (event.ctrlKey || event.metaKey) zoom(Math.exp(-event.deltaY / 300));
          else pan(event.deltaX, event.deltaY);
        }}
      >
        {children}
      </svg>
      <div class="choice zoom">
        <button aria-label="Zoom in" onClick={keys["+"]}>
          +
        </button>
        <button aria-label="Zoom out" onClick={keys["-"]}>
          −
        </button>
        <button onClick={() => move({ scale: fitting })}>Fit</button>
      </div>
      <svg
        class="mini"
        aria-label="Mini-map"
        width={drawing.width * small}
        height={drawing.height * small}
        viewBox={`0 0 ${drawing.width} ${drawing.height}`}
        onPointerDown={onMiniPress}
      >
        {miniature}
        <rect class="sight" {...sight} />
      </svg>
    </div>
  );
}
