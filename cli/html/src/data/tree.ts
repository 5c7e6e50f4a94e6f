/** A call tree that the command has laid out in preorder, and sums of weights over it. */
import { add, type Count, zeros } from "./count";
import { indices } from "./memo";
import type { Table } from "./table";

/** One figure, by node. */
export interface Measure {
  self: Count[];
  total: Count[];
}

export interface Sums {
  self: Count;
  total: Count;
}

export const NONE = -1;

export class Tree {
  /** NONE at a root, which stands for a thread. */
  readonly methods: number[];
  /** Of each node's subtree. */
  readonly sizes: number[];
  readonly parents: Int32Array;
  readonly roots: number[] = [];

  constructor(readonly table: Table) {
    this.methods = table.counts("method").map((method) => Number(method ?? NONE));
    this.sizes = table.numbers("size");
    this.parents = new Int32Array(table.length).fill(NONE);
    for (let root = 0; root < table.length; root += this.sizes[root]) this.roots.push(root);
    for (const node of indices(table.length)) {
      const end = node + this.sizes[node];
      for (let child = node + 1; child < end; child += this.sizes[child])
        this.parents[child] = node;
    }
  }

  measure(self: Count[]): Measure {
    const total = self.slice();
    for (let node = total.length - 1; node > 0; node--) {
      const parent = this.parents[node];
      if (parent !== NONE && total[node]) total[parent] = add(total[parent], total[node]);
    }
    return { self, total };
  }

  /** A column's figures under `roots`, and zero elsewhere. */
  measureColumn(name: string, roots = this.roots): Measure {
    const cells = this.table.counts(name);
    const self = zeros(cells.length);
    for (const root of roots)
      for (let node = root; node < root + this.sizes[root]; node++) self[node] = cells[node] ?? 0;
    return this.measure(self);
  }

  /** Visits, in preorder, the frames that have some weight. */
  visit({ total }: Measure, visitor: (node: number, method: number) => void, roots = this.roots) {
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
