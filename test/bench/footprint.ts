/** What a set of processes uses, read from Linux's /proc. */
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';

const MILLISECONDS_PER_TICK = 10;

/** Empty for a process that has just ended. */
function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields after the program's name, which may hold spaces. */
function statOf(pid: number): number[] {
  return (read(`${pid}/stat`).split(') ').at(-1) ?? '').split(' ').map(Number);
}

function withDescendants(roots: number[]): number[] {
  const parents = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((pid) => [pid, statOf(pid)[1]!]);
  const found = new Set(roots);
  for (const member of found) for (const [pid, parent] of parents) if (parent === member) found.add(pid!);
  return [...found];
}

/** Of the processes and all their descendants, those that have ended too. */
export function cpuMilliseconds(roots: number[]): number {
  const ticks = withDescendants(roots).flatMap((pid) => statOf(pid).slice(11, 15));
  return MILLISECONDS_PER_TICK * ticks.reduce((total, each) => total + each, 0);
}

/** Proportional set size, so that pages which processes share count once. It is slow to read, and replies must not wait. */
export async function megabytes(roots: number[]): Promise<number> {
  const reading = withDescendants(roots).map((pid) => readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => ''));
  const sizes = (await Promise.all(reading)).map((text) => Number(/^Pss:\s*(\d+)/m.exec(text)?.[1] ?? 0));
  return sizes.reduce((total, each) => total + each, 0) / 1024;
}

export interface Run {
  seconds: number;
  /** CPU for a candidate, in milliseconds, in each tenth of the run. */
  cpuByTenth: number[];
  peakMegabytes: number;
}

/** Watches processes while they make `total` requests of the model, whose times of arrival go into `arrivals`. */
export async function watch(roots: number[], arrivals: number[], total: number, work: Promise<unknown>): Promise<Run> {
  const marks: { count: number; cpu: number }[] = [];
  let peakMegabytes = 0;
  const marking = setInterval(() => {
    if (arrivals.length < Math.max(1, (marks.length * total) / 10)) return;
    marks.push({ count: arrivals.length, cpu: cpuMilliseconds(roots) });
  }, 10);
  const weighing = setInterval(
    () => void megabytes(roots).then((now) => (peakMegabytes = Math.max(peakMegabytes, now))),
    2000,
  );
  await work.finally(() => [marking, weighing].forEach(clearInterval));
  return {
    // From the first request, so that neither side is charged for starting up.
    seconds: (performance.now() - arrivals[0]!) / 1000,
    cpuByTenth: marks
      .slice(1)
      .map(({ count, cpu }, index) => (cpu - marks[index]!.cpu) / (count - marks[index]!.count)),
    peakMegabytes,
  };
}
