import { z } from 'zod';
import { sum } from '../../../../worker/statistics.ts';
import { fittestFirst, isGiven, type Scored } from '../../history/candidate.ts';
import { ratingOf } from '../memory/critic.ts';
import { part, type Selection } from '../types.ts';

/** The rating of a node that no critic has seen. */
const UNRATED = 5;

interface Node {
  member: Scored;
  children: Node[];
}

/** Q + β · prior · √(ln N) / (1 + n), where β grows slowly with the parent's visits N. */
export function puctScore(value: number, prior: number, visits: number, parentVisits: number, base: number): number {
  const beta = Math.log((parentVisits + 11) / 10) + base;
  return value + (beta * prior * Math.sqrt(Math.log(parentVisits))) / (1 + visits);
}

/** The node and all below it. */
function subtree(node: Node): Node[] {
  return [node, ...node.children.flatMap(subtree)];
}

function bestBelow(node: Node): number {
  return Math.max(...subtree(node).map(({ member }) => member.fitness));
}

/** Every attempt below a node is a visit, the failed ones too. */
function visitsOf(node: Node): number {
  return sum(subtree(node).map(({ member }) => member.children));
}

/** Walks down a tree of attempts by PUCT, to a node with no child that is worth following. */
export const puct = part({
  settings: {
    exploration: z.number().min(0).default(4),
    /** After this many nodes, a new tree starts from the best. */
    rollouts: z.int().min(1).max(1000).default(16),
    /** A node that is worse than its parent is abandoned, unless the critic rates it at least this, out of 10. */
    reprieve: z.number().min(0).default(7),
  },
  create({ exploration, rollouts, reprieve }, { notes, population }): Selection {
    let root: Node | undefined;
    let grown = 0;
    const rating = ({ member }: Node): number => ratingOf(member, notes) ?? UNRATED;

    function descend(node: Node): Node {
      const live = node.children.filter(
        (child) => bestBelow(child) >= node.member.fitness || rating(child) >= reprieve,
      );
      const values = [node.member.fitness, ...live.map(bestBelow)];
      const [low, high] = [Math.min(...values), Math.max(...values)];
      const ratings = sum(live.map((child) => rating(child) + 1));
      const scoreOf = (child: Node): number => {
        const value = (bestBelow(child) - low) / (high - low) || 0;
        return puctScore(value, (rating(child) + 1) / ratings, visitsOf(child), 1 + visitsOf(node), exploration);
      };
      const [next] = live.map((child) => ({ child, score: scoreOf(child) })).sort((a, b) => b.score - a.score);
      return next ? descend(next.child) : node;
    }

    return {
      add(member) {
        if (!root) return void (root = { member, children: [] });
        const nodes = subtree(root);
        const forebears = population.recentLine(member);
        const parent = nodes.findLast((node) => forebears.includes(node.member)) ?? root;
        // A step that has been thought through again takes the place of the old one.
        const replaced = member.operator === 'rethink' ? member.inspirations : [];
        const kept = parent.children.filter((old) => old.children.length > 0 || !replaced.includes(old.member.number));
        parent.children = [...kept, { member, children: [] }];
        if (isGiven(member) || ++grown < rollouts) return;
        const [best = member] = [member, ...nodes.map((node) => node.member)].sort(fittestFirst);
        [root, grown] = [{ member: best, children: [] }, 0];
      },
      select(count) {
        if (!root) return { parents: [], inspirations: [] };
        const leaf = descend(root);
        const others = subtree(root).flatMap((node) => (node === leaf ? [] : node.member));
        return { parents: [leaf.member, ...others.sort(fittestFirst).slice(0, count - 1)], inspirations: [] };
      },
    };
  },
});
