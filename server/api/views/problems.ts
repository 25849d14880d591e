import type { Problem } from '../../problems/problem.ts';
import type { CandidateRow, ProblemRow } from '../../store/schema.ts';
import type { Store } from '../../store/store.ts';
import { candidateId } from '../../store/values.ts';
import { API_ROOT } from '../http.ts';
import type { LeaderboardEntry, ProblemDetail, ProblemSummary, Submitted } from '../schemas/problems.ts';

/** The head of the leaderboard, and its picture or else the seed's. */
export async function showpiece(
  { history }: Store,
  row: ProblemRow,
): Promise<{ leader?: CandidateRow; picture: string | null }> {
  const leader = (await history.leaderboard(row.hash, 0, 1))[0]?.candidate;
  const picture = leader?.evaluation ? (await history.evaluation(leader.evaluation)).result.picture : null;
  return { leader, picture: picture ?? row.seedPicture };
}

export function submitted({ name, version, seedScore, check }: ProblemRow, notes: string[]): Submitted {
  return { name, version, seedScore, check, notes };
}

export async function problemSummary(store: Store, row: ProblemRow): Promise<ProblemSummary> {
  const { name, version, runtime, builtin, seedScore, manifest } = row;
  const { leader, picture } = await showpiece(store, row);
  const best =
    leader && leader.score !== null
      ? { id: candidateId(leader.search, leader.number), score: leader.score, testScore: leader.testScore }
      : null;
  return {
    name,
    version,
    description: manifest.description,
    direction: manifest.direction,
    runtime,
    builtin,
    tamperProof: manifest.format === 'ramify' && runtime !== 'external',
    seedScore,
    seedTestScore: best && (await store.searches.seedTestScore(row.hash)),
    unit: manifest.unit ?? null,
    best,
    // The address changes with the best, so that a page notices.
    picture: picture && `${API_ROOT}/problems/${name}/picture?version=${version}&of=${best?.id ?? 'seed'}`,
    records: manifest.records,
    createdAt: row.createdAt.toISOString(),
  };
}

export async function problemDetail(store: Store, row: ProblemRow, problem: Problem): Promise<ProblemDetail> {
  const versions = await store.problems.versions(row.name);
  return {
    ...(await problemSummary(store, row)),
    manifest: problem.manifest,
    check: row.check,
    notes: row.notes,
    seed: problem.seed,
    seeds: Object.keys(problem.seeds),
    files: Object.entries(problem.files).map(([path, content]) => ({
      path,
      bytes: Buffer.byteLength(content),
      text: typeof content === 'string',
    })),
    versions: versions.map(({ version, seedScore, createdAt }) => ({
      version,
      seedScore,
      createdAt: createdAt.toISOString(),
    })),
  };
}

export function leaderboardEntry(
  candidate: CandidateRow,
  known: Pick<LeaderboardEntry, 'rank' | 'version' | 'strategy'>,
): LeaderboardEntry {
  const { search, number, score, interval, measurements, testScore, operator, model, spent, createdAt } = candidate;
  const id = candidateId(search, number);
  return {
    ...known,
    id,
    search,
    score: score ?? NaN,
    interval,
    measurements,
    testScore,
    operator,
    model,
    spent,
    createdAt: createdAt.toISOString(),
  };
}
