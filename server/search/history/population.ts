import type { CandidateRow } from '../../store/schema.ts';
import { isScored, type Candidate, type Scored } from './candidate.ts';

/** More than any number of repairs. */
const FAILED_ANCESTORS = 12;

/** The in-memory index of a search: every candidate, without its program. */
export class Population {
  /** By number. */
  readonly candidates: Candidate[] = [];
  /** In the order of their outcomes, which is the order in which parts observe them. */
  readonly settled: Candidate[] = [];
  /** Oldest first. */
  readonly pending = new Set<Candidate>();
  /** Those that have been the best, in order. */
  champions: Scored[] = [];
  readonly #firstByFingerprint = new Map<string, Candidate>();

  constructor(rows: CandidateRow[] = []) {
    const settled = rows.map((row) => this.add(row)).filter((candidate) => candidate.status !== 'pending');
    for (const candidate of settled.sort((a, b) => (a.sequence ?? 0) - (b.sequence ?? 0))) this.settle(candidate);
    this.rank();
  }

  get best(): Scored | undefined {
    return this.champions.at(-1);
  }

  get(number: number): Candidate {
    const candidate = this.candidates[number];
    if (!candidate) throw new RangeError(`There is no candidate ${number}`);
    return candidate;
  }

  parentsOf(candidate: Pick<CandidateRow, 'parents'>): Candidate[] {
    return candidate.parents.map((number) => this.get(number));
  }

  /** The candidate and up to `limit - 1` of its ancestors along first parents, oldest first. */
  ancestry(candidate: Candidate, limit = Infinity): Candidate[] {
    const line: Candidate[] = [];
    for (let next: Candidate | undefined = candidate; next && line.length < limit; [next] = this.parentsOf(next))
      line.push(next);
    return line.reverse();
  }

  /** Enough of its ancestry to reach past failed repairs to a scored forebear. */
  recentLine(candidate: Candidate): Candidate[] {
    return this.ancestry(candidate, FAILED_ANCESTORS);
  }

  /** The candidate that brought this one's code, and the reruns that lead from there to this one. */
  runsTo(candidate: Candidate): Candidate[] {
    const [parent] = this.parentsOf(candidate);
    return parent && candidate.operator === 'rerun' ? [...this.runsTo(parent), candidate] : [candidate];
  }

  /** The last of the reruns that gained on it, which has its code and a better result; or else itself. */
  latestRun(candidate: Candidate): Candidate {
    return this.champions.reduce(
      (run, next) => (next.operator === 'rerun' && next.parents[0] === run.number ? next : run),
      candidate,
    );
  }

  /** The first candidate whose program has this fingerprint. */
  firstWith(fingerprint: string): Candidate | undefined {
    return this.#firstByFingerprint.get(fingerprint);
  }

  add(row: CandidateRow): Candidate {
    const parents = this.parentsOf(row);
    const bars = parents.flatMap((parent) => parent.fitness ?? parent.baseline ?? []);
    const candidate = Object.assign(row, {
      children: 0,
      depth: (parents[0]?.depth ?? -1) + 1,
      baseline: bars.length > 0 ? Math.max(...bars) : null,
    });
    for (const parent of parents) parent.children += 1;
    if (row.fingerprint && !this.firstWith(row.fingerprint)) this.#firstByFingerprint.set(row.fingerprint, candidate);
    this.candidates.push(candidate);
    if (row.status === 'pending') this.pending.add(candidate);
    return candidate;
  }

  settle(candidate: Candidate): void {
    this.pending.delete(candidate);
    this.settled.push(candidate);
    if (candidate.champion && !candidate.excluded && isScored(candidate)) this.champions.push(candidate);
  }

  /** Finds the champions again. Each is fitter than the one before, though it may have been confirmed late. */
  rank(): void {
    const champions = this.settled.filter(isScored).filter(({ champion, excluded }) => champion && !excluded);
    this.champions = champions.sort((a, b) => a.fitness - b.fitness);
  }

  /** The candidate and all that descend from it, through any parent. */
  subtree(root: Candidate): Candidate[] {
    const numbers = new Set([root.number]);
    for (const { number, parents } of this.candidates.slice(root.number)) {
      if (parents.some((parent) => numbers.has(parent))) numbers.add(number);
    }
    return [...numbers].map((number) => this.get(number));
  }
}
