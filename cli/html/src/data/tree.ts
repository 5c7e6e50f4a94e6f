/** A call tree that the command has laid out in preorder, and sums of weights over it. */
import { add, type Count, type Counts, sum, zeros } from "./count";
import { memo } from "./memo";
import { load } from "./sections";

/** One figure, by node or by key. */
export interface Measure {
  self: Counts;
  total: Counts;
}

export const NONE = -1;

export class Tree {
  /** NONE at a root, which stands for a thread. */
  readonly methods: Int32Array;
  /** Of each node's subtree. */
  readonly sizes: Int32Array;
  readonly parents: Int32Array;
  readonly roots: number[] = [];

  /** Each column is a section of its own, since a tree may have a million nodes. */
  constructor(private readonly id: string) {
    const sizes = (this.sizes = new Int32Array(this.column("size") as number[]));
    const parents = (this.parents = new Int32Array(sizes.length).fill(NONE));
    this.methods = new Int32Array(this.column("method") as number[]);
    for (let root = 0; root < sizes.length; root += sizes[root]) {
      this.roots.push(root);
      this.methods[root] = NONE;
    }
    for (let node = 0; node < sizes.length; node++)
      for (let child = node + 1; child < node + sizes[node]; child += sizes[child])
        parents[child] = node;
  }

  column(name: string): (Count | null)[] {
    return load(`${this.id}/${name}`).counts(name);
  }

  measure(self: Counts): Measure {
    const { parents } = this;
    const total: Counts = self.slice();
    for (let node = total.length - 1; node > 0; node--)
      if (total[node] && parents[node] !== NONE)
        total[parents[node]] = add(total[parents[node]], total[node]);
    return { self, total };
  }

  /** A column's figures under `roots`, and zero elsewhere. */
  measureColumn(name: string, roots = this.roots): Measure {
    const { sizes } = this;
    const cells = this.column(name);
    const self = zeros(cells.length, this.sumOf(name));
    for (const root of roots)
      for (let node = root; node < root + sizes[root]; node++) self[node] = cells[node] ?? 0;
    return this.measure(self);
  }

  private sumOf = memo((name: string) => sum(this.column(name)));

  /** Visits, in preorder, the frames that have some weight. */
  visit(
    { total }: Measure,
    visitor: (node: number, method: number) => unknown,
    roots = this.roots,
  ) {
    const { methods, sizes } = this;
    for (const root of roots)
      for (let node = root + 1; node < root + sizes[root]; node += total[node] ? 1 : sizes[node])
        if (total[node]) visitor(node, methods[node]);
  }

  /** In preorder. */
  nodesOf(method: number): number[] {
    const nodes = [];
    for (let node = -1; (node = this.methods.indexOf(method, node + 1)) >= 0;) nodes.push(node);
    return nodes;
  }

  /** Keys for `sumBy`, of which only `nodes` have one. */
  keysOf(nodes: number[], keyOf: (node: number) => number): Int32Array {
    const keys = new Int32Array(this.sizes.length).fill(NONE);
    for (const node of nodes) keys[node] = keyOf(node);
    return keys;
  }

  /** Keys for `sumBy`, from those of the methods. */
  keysByMethod(ofMethods: Int32Array): Int32Array {
    const keys = this.methods.slice();
    for (let node = 0; node < keys.length; node++)
      if (keys[node] !== NONE) keys[node] = ofMethods[keys[node]];
    return keys;
  }

  /**
   * Adds up by each node's key, which is below `count`, or NONE to leave it out. Recursion counts
   * once in a total.
   */
  sumBy({ self, total }: Measure, keys: Int32Array, count: number, roots = this.roots): Measure {
    const { sizes } = this;
    const whole = sum(roots.map((root) => total[root]));
    const [selves, totals] = [zeros(count, whole), zeros(count, whole)];
    const ends = new Int32Array(count);
    for (const root of roots) {
      const end = root + sizes[root];
      for (let node = root + 1; node < end; node += total[node] ? 1 : sizes[node]) {
        const key = keys[node];
        if (key === NONE || !total[node]) continue;
        selves[key] = add(selves[key], self[node]);
        if (node < ends[key]) continue;
        totals[key] = add(totals[key], total[node]);
        ends[key] = node + sizes[node];
      }
    }
    return { self: selves, total: totals };
  }

  childrenOf(node: number): number[] {
    const children = [];
    for (let child = node + 1; child < node + this.sizes[node]; child += this.sizes[child])
      children.push(child);
    return children;
  }
}
