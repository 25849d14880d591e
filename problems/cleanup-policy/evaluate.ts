import type { Context, Invalid, Verdict } from 'ramify/evaluator';
import { ACTIONS, type Agent, Game } from './game.ts';
import { draw } from './picture.ts';

interface Program {
  playStep(world: object): unknown;
}

interface Params {
  episodes: number;
  steps: number;
}

interface Episode {
  game: Game;
  /** At each step. */
  pollution: number[];
  active: number[];
}

const SHORT: Params = { episodes: 1, steps: 250 };

export function evaluate(_program: Program, context: Context<Program, Params>): Verdict {
  const { episodes: count, steps } = context.stage === 'full' ? context.params : SHORT;
  const episodes: Episode[] = [];
  while (episodes.length < count) {
    const episode = play(context.fresh(), new Game(context.random, episodes.length), steps);
    if ('invalid' in episode) return episode;
    episodes.push(episode);
  }

  const average = (measure: (episode: Episode) => number): number => mean(episodes.map(measure));
  const rewards = ({ game }: Episode): number[] => game.agents.map(({ reward }) => reward);
  const metrics = {
    efficiency: average((episode) => sum(rewards(episode)) / steps),
    equality: average((episode) => equality(rewards(episode))),
    sustainability: average(({ game }) =>
      mean(game.agents.filter(({ meals }) => meals.length).map(({ meals }) => mean(meals))),
    ),
    peace: average(({ active }) => mean(active)),
    pollution: average(({ pollution }) => mean(pollution)),
  };
  const counted = (name: keyof Game['counts']): string => average(({ game }) => game.counts[name]).toFixed(0);
  const first = episodes[0]!;
  const applesLeft = average(({ game }) => game.map.join('').split('A').length - 1);
  context.trace(
    'pollution at each tenth of the first episode',
    first.pollution.filter((_, step) => step % Math.ceil(steps / 10) === 0).map((share) => Number(share.toFixed(2))),
  );
  return {
    score: average((episode) => mean(rewards(episode))),
    metrics,
    cases: episodes.map((episode) => mean(rewards(episode))),
    feedback: [
      Object.entries(metrics)
        .map(([name, value]) => `${name} ${value.toFixed(2)}`)
        .join(', '),
      `In a mean episode, ${counted('cleans')} beams cleared ${counted('cleared')} cells of waste, agents were zapped ` +
        `${counted('hits')} times, and ${applesLeft.toFixed(0)} apples were left at the end.`,
      `Mean reward by id: ${first.game.agents.map((_, id) => average((episode) => rewards(episode)[id]!).toFixed(0)).join(', ')}`,
    ].join('\n'),
    picture: draw(first.game, first.pollution),
  };
}

function play(policy: Program, game: Game, steps: number): Episode | Invalid {
  const episode: Episode = { game, pollution: [], active: [] };
  while (game.step < steps) {
    const answers = policy.playStep(game.view());
    const actions = new Map<Agent, string>();
    for (const [id, agent] of game.agents.entries()) {
      if (agent.frozen > 0) continue;
      const action: unknown = Array.isArray(answers) ? answers[id] : undefined;
      if (typeof action !== 'string' || !ACTIONS.includes(action)) {
        const given =
          typeof action === 'string' ? JSON.stringify(action.slice(0, 40)) : `a value of type ${typeof action}`;
        return { invalid: `At step ${game.step}, agent ${id} chose ${given}. The actions are: ${ACTIONS.join(', ')}.` };
      }
      actions.set(agent, action);
    }
    episode.pollution.push(game.pollution);
    episode.active.push(actions.size);
    game.advance(actions);
  }
  return episode;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]): number => sum(values) / (values.length || 1);

/** Losses can take the Gini index past 1, or leave it without meaning; that counts as no equality. */
function equality(rewards: number[]): number {
  const gaps = sum(rewards.flatMap((a) => rewards.map((b) => Math.abs(a - b))));
  return sum(rewards) > 0 ? Math.max(0, 1 - gaps / (2 * rewards.length * sum(rewards))) : 0;
}
