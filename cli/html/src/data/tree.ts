/** A call tree that the command has laid out in preorder, and sums of weights over it. */
import { add, type Count, type Counts, sum, zeros } from "./count";
import { memo } from "./memo";
import { load } from "./sections";

/** One figure, by node. */
export interface Measure {
  self: Counts;
  total: Counts;
}

export interface Sums {
  self: Count;
  total: Count;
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

  /** Adds up by key, or not at all for NONE. Recursion counts once in a total. */
  sumBy(
    measure: Measure,
    keyOf: (node: number, method: number) => number,
    roots = this.roots,
  ): Map<number, Sums> {
    const all = new Map<number, Sums & { end: number }>();
    this.visit(
      measure,
      (node, method) => {
        const key = keyOf(node, method);
        if (key === NONE) return;
        let sums = all.get(key);
        if (!sums) all.set(key, (sums = { self: 0, total: 0, end: 0 }));
        sums.self = add(sums.self, measure.self[node]);
        if (node < sums.end) return;
        sums.total = add(sums.total, measure.total[node]);
        sums.end = node + this.sizes[node];
      },
      roots,
    );
    return all;
  }
}
