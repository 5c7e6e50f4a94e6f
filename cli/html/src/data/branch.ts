/**
 * The call tree as people see it: threads merged, filtered methods passed over, and perhaps
 * inverted. Branches unfold on demand, so the cost follows what is on the screen.
 */
import { add, type Count, type Counts, falling } from "./count";
import { names } from "./page";
import { type Measure, NONE, type Tree } from "./tree";

export interface Shape {
  tree: Tree;
  roots: number[];
  inverted: boolean;
  /** One or two. A branch needs weight in either. The first gives widths and order. */
  measures: Measure[];
}

export class Branch {
  /** The nodes whose weights it has. */
  private readonly members: number[] = [];
  /** If inverted, the caller of each member that this branch stands for. */
  private readonly cursors: number[] = [];
  private unfolded?: Branch[];
  readonly depth: number;
  weight: Count = 0;

  private constructor(
    readonly shape: Shape,
    readonly parent: Branch | null,
    readonly method: number,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  static root(shape: Shape): Branch {
    const root = new Branch(shape, null, NONE);
    for (const node of shape.roots) root.members.push(node);
    root.weight = root.total(shape.measures[0]);
    return root;
  }

  private addUp(figures: Counts): Count {
    let total: Count = 0;
    for (const node of this.members) total = add(total, figures[node]);
    return total;
  }

  self(measure: Measure): Count {
    return this.addUp(measure.self);
  }

  total(measure: Measure): Count {
    return this.addUp(this.shape.inverted && this.parent ? measure.self : measure.total);
  }

  /** Calls `take` with each member of a child, and the node that names that child. */
  private eachBelow(take: (member: number, named: number) => void) {
    const { tree, inverted, measures } = this.shape;
    const { kept } = names();
    const { methods, sizes, parents } = tree;
    this.members.forEach((member, at) => {
      const end = member + sizes[member];
      if (!inverted) {
        for (let node = member + 1; node < end; node += kept[methods[node]] ? sizes[node] : 1)
          if (kept[methods[node]]) take(node, node);
      } else if (!this.parent) {
        const [first, second] = [measures[0].self, (measures.at(1) ?? measures[0]).self];
        for (let node = member + 1; node < end; node++)
          if ((first[node] || second[node]) && kept[methods[node]]) take(node, node);
      } else {
        let caller = parents[this.cursors[at]];
        while (methods[caller] !== NONE && !kept[methods[caller]]) caller = parents[caller];
        if (methods[caller] !== NONE) take(member, caller);
      }
    });
  }

  /** Heaviest first. */
  get children(): Branch[] {
    if (this.unfolded) return this.unfolded;
    const { tree, inverted, measures } = this.shape;
    const found = new Map<number, Branch>();
    this.eachBelow((member, named) => {
      const method = tree.methods[named];
      let child = found.get(method);
      if (!child) found.set(method, (child = new Branch(this.shape, this, method)));
      child.members.push(member);
      if (inverted) child.cursors.push(named);
    });
    for (const child of found.values()) child.weight = child.total(measures[0]);
    return (this.unfolded = [...found.values()]
      .filter((child) => child.weight || measures.some((measure) => child.total(measure)))
      .sort((a, b) => falling(a.weight, b.weight) || a.method - b.method));
  }

  /** From the root to this one. */
  get lineage(): Branch[] {
    const branches: Branch[] = [this];
    for (let above = this.parent; above; above = above.parent) branches.push(above);
    return branches.reverse();
  }

  get path(): number[] {
    return this.lineage.slice(1).map((branch) => branch.method);
  }
}

/** Follows `path` as far as it exists. */
export function descend(root: Branch, path: number[]): Branch {
  let branch = root;
  for (const method of path) {
    const child = branch.children.find((candidate) => candidate.method === method);
    if (!child) break;
    branch = child;
  }
  return branch;
}

function branchOf(root: Branch, node: number): Branch {
  const { methods, parents } = root.shape.tree;
  const path = [];
  for (let at = node; methods[at] !== NONE; at = parents[at])
    if (names().kept[methods[at]]) path.push(methods[at]);
  return descend(root, path.reverse());
}

/** The heaviest branches of the methods that match. */
export function locate(root: Branch, matches: (method: number) => boolean, most: number): Branch[] {
  const { tree, roots, inverted, measures } = root.shape;
  if (inverted) return root.children.filter((child) => matches(child.method)).slice(0, most);
  const { kept } = names();
  const { total } = measures[0];
  const nodes: number[] = [];
  tree.visit(
    measures[0],
    (node, method) => {
      if (nodes.length === most && total[node] <= total[nodes[most - 1]]) return;
      if (!kept[method] || !matches(method)) return;
      nodes.push(node);
      nodes.sort((a, b) => falling(total[a], total[b])).splice(most);
    },
    roots,
  );
  return nodes.map((node) => branchOf(root, node));
}

/** The same for one method, without a walk of the tree. */
export function heaviestOf(root: Branch, method: number): Branch | undefined {
  const { tree, roots, inverted, measures } = root.shape;
  if (inverted) return root.children.find((child) => child.method === method);
  const { total } = measures[0];
  const isShown = (node: number) => roots.some((top) => node > top && node < top + tree.sizes[top]);
  const node = tree
    .nodesOf(method)
    .filter((one) => total[one])
    .sort((a, b) => falling(total[a], total[b]))
    .find(isShown);
  return node === undefined || !names().kept[method] ? undefined : branchOf(root, node);
}
