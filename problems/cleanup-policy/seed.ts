interface Agent {
  x: number;
  y: number;
  facing: number;
  /** Steps until it can act again. */
  frozen: number;
  reward: number;
}

interface World {
  step: number;
  map: string[];
  /** The share of the river that is waste. */
  pollution: number;
  agents: Agent[];
}

// EVOLVE-BLOCK-START
/** Two agents clean when the river is nearly dead. Otherwise each goes for the nearest apple. */
export function act(world: World, id: number): string {
  const me = world.agents[id]!;
  const cleaning = id < 2 && world.pollution > 0.3;
  const target = nearest(world.map, me, cleaning ? 'W' : 'A');
  if (!target) return 'wait';

  // Where the target lies, as the agent sees it.
  let [ahead, right] = [me.y - target.y, target.x - me.x];
  for (let turn = 0; turn < me.facing; turn++) [ahead, right] = [right, -ahead];
  if (cleaning && ahead >= 1 && ahead <= 5 && Math.abs(right) <= 1) return 'clean';
  if (Math.abs(right) > Math.abs(ahead)) return right > 0 ? 'right' : 'left';
  return ahead > 0 ? 'forward' : 'back';
}

function nearest(map: string[], from: Agent, cell: string): { x: number; y: number } | undefined {
  let best: { x: number; y: number; steps: number } | undefined;
  map.forEach((row, y) => {
    for (let x = row.indexOf(cell); x >= 0; x = row.indexOf(cell, x + 1)) {
      const steps = Math.abs(x - from.x) + Math.abs(y - from.y);
      if (!best || steps < best.steps) best = { x, y, steps };
    }
  });
  return best;
}
// EVOLVE-BLOCK-END

/** The evaluator calls this once for each step. */
export function playStep(world: World): string[] {
  return world.agents.map(({ frozen }, id) => (frozen > 0 ? 'wait' : act(world, id)));
}
