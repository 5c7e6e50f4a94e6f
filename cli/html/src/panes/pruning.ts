/** Which methods the call graph shows, and where. */
import { Graph, layout } from "@dagrejs/dagre";
import { indices, weakMemo } from "../data/memo";
import { names, originOf } from "../data/page";
import { callTree } from "../data/slice";
import { type Measure, NONE } from "../data/tree";

export const BOX = { width: 168, height: 46 };
/** A method's total counts this much towards its place in the graph. */
const TOTAL_WORTH = 0.02;
const MOST_METHODS = 40;
const EDGES_PER_NODE = 1.4;

interface Point {
  x: number;
  y: number;
}

export interface Edge {
  from: number;
  to: number;
  /** Of the whole weight. */
  share: number;
  /** Or else it leads through methods that were left out. */
  direct: boolean;
  points: Point[];
}

export interface Drawing {
  width: number;
  height: number;
  /** The centre of each method's box. */
  places: Map<number, Point>;
  edges: Edge[];
}

/**
 * The methods that matter most: those that use weight themselves or divide it among callees. One
 * that only hands it on says little.
 */
export const chooseMethods = (measure: Measure, most: number) =>
  rankMethods(measure).slice(0, most);

const rankMethods = weakMemo(({ total }: Measure): number[] => {
  const { methods, parents } = callTree();
  const { kept } = names();
  const heaviestChild = new Float64Array(methods.length);
  const scores = new Float64Array(kept.length);
  for (let node = methods.length - 1; node > 0; node--) {
    if (!total[node] || methods[node] === NONE) continue;
    const [weight, parent] = [Number(total[node]), parents[node]];
    heaviestChild[parent] = Math.max(heaviestChild[parent], weight);
    // The JIT's and the collector's samples have no stacks, and so no place in a graph.
    if (methods[parent] === NONE && originOf(methods[node]) === "vm") continue;
    scores[methods[node]] +=
      kept[methods[node]] * ((1 + TOTAL_WORTH) * weight - heaviestChild[node]);
  }
  const least = scores.slice().sort().at(-MOST_METHODS) ?? 0;
  const chosen = indices(kept.length, (method) => scores[method] > 0 && scores[method] >= least);
  return chosen.sort((a, b) => scores[b] - scores[a]);
});

/** From each frame's nearest caller in the graph, heaviest first. */
function connect({ total }: Measure, whole: number, methods: number[]): Edge[] {
  const tree = callTree();
  const numbers = new Int32Array(names().kept.length).fill(-1);
  methods.forEach((method, at) => (numbers[method] = at));
  const nearest = new Int32Array(tree.methods.length).fill(-1);
  const edges = new Map<number, Edge & { end: number }>();
  for (let node = 0; node < total.length; node += total[node] ? 1 : tree.sizes[node]) {
    const to = tree.methods[node];
    if (to === NONE || !total[node]) continue;
    const parent = tree.parents[node];
    const from = nearest[parent];
    nearest[node] = numbers[to] < 0 ? from : to;
    if (numbers[to] < 0 || from < 0 || from === to) continue;
    const key = numbers[from] * methods.length + numbers[to];
    let edge = edges.get(key);
    if (!edge) edges.set(key, (edge = { from, to, share: 0, direct: false, points: [], end: 0 }));
    edge.direct ||= tree.methods[parent] === from;
    if (node < edge.end) continue;
    edge.share += Number(total[node]) / whole;
    edge.end = node + tree.sizes[node];
  }
  return [...edges.values()].sort((a, b) => b.share - a.share);
}

/** Keeps the heaviest edge into each method and those of `anchor`, then the heaviest of the rest. */
function thin(edges: Edge[], methods: number[], anchor: number): Edge[] {
  const needed = new Set(methods.flatMap((to) => edges.find((edge) => edge.to === to) ?? []));
  for (const edge of edges)
    if (edge.direct && (edge.from === anchor || edge.to === anchor)) needed.add(edge);
  for (const edge of edges) if (needed.size < EDGES_PER_NODE * methods.length) needed.add(edge);
  return [...needed];
}

/** Where an edge meets the top or the bottom of a box. From a side, it would cross other boxes. */
function port(box: Point, next: Point): Point {
  const reach = 0.4 * BOX.width;
  return {
    x: box.x + reach * Math.tanh((next.x - box.x) / (2 * reach)),
    y: box.y + (Math.sign(next.y - box.y) * BOX.height) / 2,
  };
}

export function draw(measure: Measure, whole: number, methods: number[], anchor: number): Drawing {
  const edges = thin(connect(measure, whole, methods), methods, anchor);
  const size = {
    nodesep: 14,
    edgesep: 10,
    ranksep: 34,
    marginx: 16,
    marginy: 16,
    width: 0,
    height: 0,
  };
  const graph = new Graph().setGraph(size);
  const places = new Map(methods.map((method) => [method, { ...BOX, x: 0, y: 0 }]));
  for (const [method, place] of places) graph.setNode(String(method), place);
  for (const edge of edges) graph.setEdge(String(edge.from), String(edge.to), edge);
  if (methods.length) layout(graph);
  for (const { from, to, points } of edges) {
    points[0] = port(places.get(from) ?? points[0], points[1]);
    points[points.length - 1] = port(places.get(to) ?? points[0], points[points.length - 2]);
  }
  return { width: size.width, height: size.height, places, edges };
}
