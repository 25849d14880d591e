/** `npm run bench`: measures Ramify on both back ends and OpenEvolve in one run, and prints a table. */
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { median } from '../../worker/statistics.ts';
import { scratchFolder } from '../support/service.ts';
import type { Run } from './footprint.ts';
import { BACK_ENDS, Instance } from './instance.ts';
import { installOpenEvolve, runOpenEvolve, versionOfOpenEvolve } from './openevolve.ts';
import { benchSandbox, type SandboxFigures } from './sandbox.ts';
import { apiMilliseconds, artifactMegabytes, resumeSeconds, search } from './throughput.ts';
import { startConstantChanger, type Load } from './workload.ts';

const options = new Command()
  .option('--stored <count>', 'Candidates of the long search. 0 skips it', Number, 100_000)
  .option('--openevolve <folder>', 'A Python environment that has it, in place of a temporary one')
  .option('--runs <count>', 'Each figure is the median of so many', Number, 1)
  .option('--against <checkout>', 'Another built one, such as a release, which takes turns with this one')
  .addOption(new Option('--only <columns...>').choices(['openevolve', ...BACK_ENDS]))
  .parse()
  .opts<{ stored: number; runs: number; against?: string; openevolve?: string; only?: string[] }>();

const INSTANT: Load = { candidates: 2000, inFlight: 64, replyMs: 0 };
const SLOW: Load = { candidates: 1280, inFlight: 64, replyMs: 1000 };
/** The part of the long search that is timed by tenths. */
const LONG: Load = { ...INSTANT, candidates: Math.min(options.stored, 50_000) };
/** OpenEvolve starts a process for each call in flight, so with instant replies it is given one for each core. */
const PEER_INSTANT: Load = { ...INSTANT, inFlight: availableParallelism() };

const MEASURES = {
  rate: 'Candidates a second, instant replies, 2,000 candidates',
  overPeer: "The same, over OpenEvolve's",
  growth: `CPU per candidate, last tenth over first, at ${LONG.candidates} (OpenEvolve: 2000)`,
  cpu: 'CPU per candidate in the last tenth, ms',
  slow: 'Percent of the ideal rate, 1 s replies, 64 in flight',
  memory: 'Memory of all processes at 64 in flight, MB',
  memoryLate: `The same, up to ${LONG.candidates} candidates`,
  disk: 'Disk for 2,000 candidates, MB',
  artifacts: 'Disk for 150 candidates with artifacts of 0.5 MB, MB',
  api: `API p99 during a search of ${options.stored}, 1 s replies, ms`,
  apiBusy: 'The same, instant replies',
  resume: 'From a start after kill -9 to its next call, s',
};
type Figures = Partial<Record<keyof typeof MEASURES, number>>;

const RATIOS = {
  sandboxOverNode: 'A compute-bound program in the sandbox, over plain Node',
  twoThreadsOverOne: 'Two evaluation threads over one',
  twoProcessesOverOne: 'Two processes of plain Node over one',
  callOverBare: 'One call of the program, over a bare applySync',
};

const model = await startConstantChanger();

function percentOfIdeal({ candidates, inFlight, replyMs }: Load, { seconds }: Run): number {
  return (100 * (candidates / inFlight) * (replyMs / 1000)) / seconds;
}

function flatness({ cpuByTenth }: Run): Figures {
  return { growth: cpuByTenth.at(-1)! / cpuByTenth[0]!, cpu: cpuByTenth.at(-1) };
}

async function measurePeer(environment: string): Promise<Figures> {
  const instant = await runOpenEvolve(environment, model, PEER_INSTANT);
  const slow = await runOpenEvolve(environment, model, SLOW);
  return {
    rate: INSTANT.candidates / instant.seconds,
    ...flatness(instant),
    slow: percentOfIdeal(SLOW, slow),
    memory: slow.peakMegabytes,
    disk: instant.diskMegabytes,
  };
}

async function measureShort(instance: Instance, peerRate?: number): Promise<Figures> {
  const rate = INSTANT.candidates / (await search(instance, INSTANT)).seconds;
  const disk = await instance.tableMegabytes();
  const slow = await search(instance, SLOW);
  return {
    rate,
    overPeer: peerRate && rate / peerRate,
    slow: percentOfIdeal(SLOW, slow),
    memory: slow.peakMegabytes,
    disk,
    artifacts: await artifactMegabytes(instance),
  };
}

/** Takes a search to its full length, and kills the server under it. */
async function prolong(instance: Instance, id: string): Promise<void> {
  const candidates = options.stored - LONG.candidates;
  if (candidates > 0) await search(instance, { ...LONG, candidates }, id);
  await instance.client.resume(id, { candidates: 2 ** 30 });
  await delay(2000);
  await instance.stop('SIGKILL');
}

/** Leaves the server as it found it: killed under a running search. */
async function measureLong(instance: Instance, id: string): Promise<Figures> {
  const resume = await resumeSeconds(instance);
  const api = await apiMilliseconds(instance, id, SLOW.replyMs);
  const apiBusy = await apiMilliseconds(instance, id, INSTANT.replyMs);
  await instance.stop('SIGKILL');
  return { resume, api, apiBusy };
}

const isWanted = (column: string): boolean => options.only?.includes(column) ?? true;
const columns = new Map<string, Figures[]>();
function record(column: string, figures: Figures): Figures {
  console.error(column, JSON.stringify(figures));
  columns.set(column, [...(columns.get(column) ?? []), figures]);
  return figures;
}

const environment = options.openevolve ?? (await scratchFolder());
if (isWanted('openevolve') && !options.openevolve) await installOpenEvolve(environment);
const peerName = isWanted('openevolve') && `OpenEvolve ${await versionOfOpenEvolve(environment)}`;
const entrants = BACK_ENDS.filter(isWanted).flatMap((backEnd) => [
  { column: backEnd, backEnd, checkout: undefined },
  ...(options.against ? [{ column: `${backEnd}, other`, backEnd, checkout: resolve(options.against) }] : []),
]);
/** They take minutes to make, so those of the last run serve all. */
const longSearches: { column: string; instance: Instance; id: string }[] = [];
for (let run = 1; run <= options.runs; run++) {
  const peer = peerName ? record(peerName, await measurePeer(environment)) : {};
  const isLast = run === options.runs;
  for (const { column, backEnd, checkout } of entrants) {
    const instance = await Instance.create(backEnd, model, checkout);
    record(column, await measureShort(instance, peer.rate));
    // Growth is repeated only on PostgreSQL, whose background work makes it vary.
    const long = options.stored > 0 && (isLast || backEnd === 'postgres') && (await search(instance, LONG));
    if (long) record(column, { ...flatness(long), memoryLate: long.peakMegabytes });
    if (long && isLast) {
      await prolong(instance, long.id);
      longSearches.push({ column, instance, id: long.id });
    } else await instance.close();
  }
}
for (let run = 1; run <= options.runs; run++)
  for (const { column, instance, id } of longSearches) record(column, await measureLong(instance, id));
for (const { instance } of longSearches) await instance.close();
if (!options.openevolve) await rm(environment, { recursive: true });
await model.close();
const sandbox: SandboxFigures[] = [];
while (sandbox.length < options.runs) sandbox.push(await benchSandbox());

const shown = (...figures: number[]): string => (figures.length ? String(Number(median(figures).toPrecision(3))) : '');
const rows = Object.entries(MEASURES).map(([key, measure]) => [
  measure,
  ...[...columns.values()].map((runs) => shown(...runs.flatMap((figures) => figures[key as keyof Figures] ?? []))),
]);
const header = [`On ${availableParallelism()} cores, Node ${process.versions.node}`, ...columns.keys()];
for (const cells of [header, header.map(() => '---'), ...rows]) console.log(`| ${cells.join(' | ')} |`);
console.log();
for (const [key, ratio] of Object.entries(RATIOS) as [keyof typeof RATIOS, string][])
  console.log(`${ratio}: ${shown(...sandbox.map((figures) => figures[key]))}`);
