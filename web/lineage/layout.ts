import type { Node } from '../search/graph.svelte.ts';

/** A candidate's place in the tree. Both coordinates run from 0 to 1. */
export interface Branch {
  node: Node;
  x: number;
  y: number;
  parent: Branch | undefined;
  /** The rows that it and its descendants take up. */
  rows: number;
  /** Those of its rows that no child has taken yet: from `top` up to `bottom`. */
  top: number;
  bottom: number;
}

export interface Layout {
  branches: Branch[];
  byNumber: (Branch | undefined)[];
  /** The branches with the most descendants come first. */
  byWeight: Branch[];
}

/**
 * Time runs across, as in the chart, and every leaf has a row of its own. A child's number is
 * always above its parent's. That lets three plain passes do it, quickly enough to lay out a long search as it grows.
 */
export function layOut(nodes: Node[], showFailures: boolean): Layout {
  const byNumber = new Array<Branch | undefined>((nodes.at(-1)?.number ?? 0) + 1);
  const last = Math.max(1, byNumber.length - 1);
  const all = nodes.map((node) => {
    const parent = byNumber[node.parent];
    return (byNumber[node.number] = { node, x: node.number / last, y: 0.5, parent, rows: 0, top: 0, bottom: 0 });
  });

  const ground = { y: 0.5, rows: 0, top: 0, bottom: 0 };
  for (const branch of all.toReversed()) {
    // A failure stays if something shown descends from it, as a repair does.
    if (branch.rows === 0 && (showFailures || branch.node.score !== null)) branch.rows = 1;
    if (branch.rows === 0) byNumber[branch.node.number] = undefined;
    (branch.parent ?? ground).rows += branch.rows;
  }

  // A child takes its rows from whichever end of its parent's has more left, so younger ones nest inside older ones.
  ground.bottom = ground.rows;
  const branches = all.filter(({ rows }) => rows > 0);
  for (const branch of branches) {
    const parent = branch.parent ?? ground;
    const above = (parent.top + parent.bottom) / 2 / ground.rows <= parent.y;
    branch.top = above ? parent.top : parent.bottom - branch.rows;
    branch.bottom = branch.top + branch.rows;
    branch.y = (branch.top + branch.bottom) / 2 / ground.rows;
    if (above) parent.top = branch.bottom;
    else parent.bottom = branch.top;
  }

  const [forks, twigs] = [branches.filter(({ rows }) => rows > 1), branches.filter(({ rows }) => rows === 1)];
  return { branches, byNumber, byWeight: forks.sort((a, b) => b.rows - a.rows).concat(twigs) };
}

/** A branch and all before it along first parents, itself first. */
export function ancestryOf(branch: Branch | undefined): Branch[] {
  const line: Branch[] = [];
  for (let at = branch; at; at = at.parent) line.push(at);
  return line;
}

/** Where an arrow key leads: to the parent, the child with the most descendants, or a sibling. */
export function neighbourOf({ branches }: Layout, from: Branch, key: string): Branch | undefined {
  if (key === 'ArrowLeft') return from.parent;
  if (key === 'ArrowRight') return branches.filter(({ parent }) => parent === from).sort((a, b) => b.rows - a.rows)[0];
  const siblings = branches.filter(({ parent }) => parent === from.parent).sort((a, b) => a.y - b.y);
  return siblings[siblings.indexOf(from) + (key === 'ArrowDown' ? 1 : -1)];
}
