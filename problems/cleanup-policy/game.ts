/** The rules of Cleanup. This runs on the evaluator's side; a policy only ever gets a copy of `view()`. */

const MOVES = ['forward', 'right', 'back', 'left'];
export const ACTIONS = [...MOVES, 'turn-left', 'turn-right', 'wait', 'clean', 'zap'];

export const [WIDTH, HEIGHT] = [25, 18];
const AGENTS = 10;
const [RIVER_ENDS, ORCHARD_STARTS] = [6, 17];
const BEAM = { length: 5, cost: 1 };
const HIT = { cost: 50, steps: 25 };
const WASTE = { start: 0.3, limit: 0.4, chance: 0.5 };
const GROWTH = 0.05;

/** How far a step north, east, south or west moves through the cells, which are numbered row by row. */
const STRIDES = [-WIDTH, 1, WIDTH, -1];

export interface Agent {
  cell: number;
  facing: number;
  frozen: number;
  reward: number;
  /** The step of each apple that it ate. */
  meals: number[];
}

export class Game {
  readonly agents: Agent[];
  readonly counts = { cleans: 0, cleared: 0, hits: 0 };
  step = 0;
  readonly #cells: string[];
  readonly #river: number[];
  readonly #orchard: number[];
  readonly #random: () => number;

  /**
   * Over four episodes, each agent starts once in each direction. To draw directions would make the score a lottery:
   * a policy that never turns earns seven times as much when one of its cleaners happens to face the river.
   */
  constructor(random: () => number, episode = 0) {
    this.#random = random;
    this.#cells = Array.from({ length: WIDTH * HEIGHT }, (_, cell) => {
      const { x, y } = placeOf(cell);
      if (x === 0 || y === 0 || x === WIDTH - 1 || y === HEIGHT - 1) return '#';
      return x <= RIVER_ENDS ? '~' : x >= ORCHARD_STARTS ? 'A' : ' ';
    });
    const all = (kind: string): number[] => [...this.#cells.keys()].filter((cell) => this.#cells[cell] === kind);
    [this.#river, this.#orchard] = [all('~'), all('A')];
    while (this.pollution < WASTE.start) this.#cells[this.#pick(this.#river)] = 'W';
    this.agents = Array.from({ length: AGENTS }, (_, id) => ({
      cell: this.#pick(all(' ')),
      facing: (id + episode) % 4,
      frozen: 0,
      reward: 0,
      meals: [],
    }));
  }

  get pollution(): number {
    return this.#river.filter((cell) => this.#cells[cell] === 'W').length / this.#river.length;
  }

  get map(): string[] {
    const text = this.#cells.join('');
    return Array.from({ length: HEIGHT }, (_, y) => text.slice(y * WIDTH, (y + 1) * WIDTH));
  }

  view(): object {
    const agents = this.agents.map(({ cell, facing, frozen, reward }) => ({
      ...placeOf(cell),
      facing,
      frozen,
      reward,
    }));
    return { step: this.step, map: this.map, pollution: this.pollution, agents };
  }

  /** Plays one step. An agent that is hit before its turn loses that turn. */
  advance(actions: Map<Agent, string>): void {
    for (const agent of this.agents) agent.frozen = Math.max(0, agent.frozen - 1);
    for (const [agent, action] of actions) if (agent.frozen === 0) this.#act(agent, action);
    this.#grow();
    for (const agent of this.agents) {
      if (agent.frozen > 0 || this.#cells[agent.cell] !== 'A') continue;
      this.#cells[agent.cell] = '.';
      agent.reward += 1;
      agent.meals.push(this.step);
    }
    this.step += 1;
  }

  #act(agent: Agent, action: string): void {
    if (MOVES.includes(action)) {
      const next = agent.cell + STRIDES[(agent.facing + MOVES.indexOf(action)) % 4]!;
      if (this.#cells[next] !== '#') agent.cell = next;
    } else if (action.startsWith('turn')) {
      agent.facing = (agent.facing + (action === 'turn-right' ? 1 : 3)) % 4;
    } else if (action === 'clean') {
      const waste = this.#fire(agent).filter((cell) => this.#cells[cell] === 'W');
      for (const cell of waste) this.#cells[cell] = '~';
      this.counts.cleans += 1;
      this.counts.cleared += waste.length;
    } else if (action === 'zap') {
      const beam = this.#fire(agent);
      for (const victim of this.agents.filter(({ cell, frozen }) => frozen === 0 && beam.includes(cell))) {
        victim.reward -= HIT.cost;
        victim.frozen = HIT.steps;
        this.counts.hits += 1;
      }
    }
  }

  /** Charges for a beam, and returns its cells. Each of its three rays stops at a wall. */
  #fire(agent: Agent): number[] {
    agent.reward -= BEAM.cost;
    const [ahead, aside] = [STRIDES[agent.facing]!, STRIDES[(agent.facing + 1) % 4]!];
    return [-aside, 0, aside].flatMap((offset) => {
      const ray = Array.from({ length: BEAM.length }, (_, index) => agent.cell + offset + (index + 1) * ahead);
      const wall = ray.findIndex((cell) => this.#cells[cell] === '#');
      return wall < 0 ? ray : ray.slice(0, wall);
    });
  }

  #grow(): void {
    const { pollution } = this;
    if (pollution >= WASTE.limit) return;
    const taken = new Set(this.agents.map(({ cell }) => cell));
    const free = (cells: number[], kind: string): number[] =>
      cells.filter((cell) => this.#cells[cell] === kind && !taken.has(cell));
    if (this.#random() < WASTE.chance) this.#cells[this.#pick(free(this.#river, '~'))] = 'W';
    const chance = GROWTH * (1 - pollution / WASTE.limit);
    for (const cell of free(this.#orchard, '.')) if (this.#random() < chance) this.#cells[cell] = 'A';
  }

  #pick(items: number[]): number {
    return items[Math.floor(this.#random() * items.length)]!;
  }
}

export function placeOf(cell: number): { x: number; y: number } {
  return { x: cell % WIDTH, y: Math.floor(cell / WIDTH) };
}
