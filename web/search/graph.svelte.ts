import { get } from '../lib/api.ts';
import { numberOf, searchPath } from '../lib/links.ts';
import { follow } from '../lib/stream.svelte.ts';
import type { CandidateSummary, Graph, Search } from '../lib/types.ts';
import { isOpen } from './steering/steer.ts';

/** As much of a candidate as a chart or a tree needs. A missing parent is -1. */
export interface Node {
  number: number;
  parent: number;
  secondParent: number;
  status: string;
  operator: string;
  island: number;
  score: number | null;
  seconds: number;
  tokens: number;
  usd: number;
}

/** Redrawing more often than this shows nothing that an eye could follow. */
const REDRAW_MILLISECONDS = 400;
/** After so long a silence, reading the graph anew may be far quicker than replaying the events. */
const STALE_MILLISECONDS = 60_000;

function nodesOf(graph: Graph): Node[] {
  return graph.number.map((number, at) => ({
    number,
    parent: graph.parent[at] ?? -1,
    secondParent: graph.secondParent[at] ?? -1,
    status: graph.names[graph.status[at] ?? -1] ?? '',
    operator: graph.names[graph.operator[at] ?? -1] ?? '',
    island: graph.island[at] ?? 0,
    score: graph.score[at] ?? null,
    seconds: graph.seconds[at] ?? 0,
    tokens: graph.tokens[at] ?? 0,
    usd: graph.usd[at] ?? 0,
  }));
}

function nodeOf({ number, parents, status, operator, island, score, spent }: CandidateSummary): Node {
  const [parent = -1, secondParent = -1] = parents.map(numberOf);
  const { seconds, tokens, usd } = spent;
  return { number, parent, secondParent, status, operator, island, score, seconds, tokens, usd: usd ?? 0 };
}

/** Every candidate of a search that has an outcome, kept current by the search's events. */
export class LiveGraph {
  /** By rising number; undefined until the first reading. */
  nodes = $state.raw<Node[]>();
  champions = $state.raw<Node[]>([]);
  /** Counts the events that are not about candidates, such as steering and warnings. */
  happenings = $state(0);
  error = $state<string>();

  #byNumber: (Node | undefined)[] = [];
  #bests: number[] = [];
  #sequence = 0;
  #heardAt = -Infinity;
  /** An exclusion, or its undoing, rewrites the line of champions, so each calls for a new reading. */
  #exclusions = $state(0);
  #exclusionsRead = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(search: () => Search) {
    const id = $derived(search().id);
    // The stream ends with the search, so whatever is done to it afterwards needs a new one.
    const phase = $derived(isOpen(search()) ? 'open' : search());
    $effect(() => {
      void phase;
      const exclusions = this.#exclusions;
      return follow({
        path: async (signal) => {
          const stale = Date.now() - this.#heardAt > STALE_MILLISECONDS || exclusions > this.#exclusionsRead;
          if (stale) this.#load(await get(searchPath(id, '/graph'), signal));
          this.#exclusionsRead = exclusions;
          return searchPath(id, `/events?after=${this.#sequence}`);
        },
        onevent: ({ id, event, data }) => this.#hear(Number(id ?? this.#sequence), event, data),
        onrefusal: (error) => (this.error = error.message),
      });
    });
  }

  at(number: number): Node | undefined {
    void this.nodes;
    return this.#byNumber[number];
  }

  before(number: number): Node | undefined {
    return this.nodes?.findLast((node) => node.number < number);
  }

  after(number: number): Node | undefined {
    return this.nodes?.find((node) => node.number > number);
  }

  #load(graph: Graph): void {
    this.#byNumber = [];
    for (const node of nodesOf(graph)) this.#byNumber[node.number] = node;
    this.#bests = graph.champions;
    this.#sequence = graph.sequence;
    this.#heardAt = Date.now();
    this.#publish();
  }

  #hear(sequence: number, event: string | undefined, data: string): void {
    this.#sequence = sequence;
    this.#heardAt = Date.now();
    if (event === 'exclude' || event === 'include') this.#exclusions++;
    if (event !== 'candidate' && event !== 'champion') return void this.happenings++;
    const node = nodeOf(JSON.parse(data));
    this.#byNumber[node.number] = node;
    if (event === 'champion' && this.#bests.at(-1) !== node.number) this.#bests.push(node.number);
    this.#timer ??= setTimeout(() => this.#publish(), REDRAW_MILLISECONDS);
  }

  #publish(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.nodes = this.#byNumber.filter((node) => node !== undefined);
    this.champions = this.#bests.flatMap((number) => this.#byNumber[number] ?? []);
  }
}
