import { readdirSync, readFileSync } from 'node:fs';

/** Every process on the machine; none where there is no /proc. */
export function listProcesses(): Set<number> {
  return new Set(process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Number.isInteger) : []);
}

/** The sum of some fields of a process's file, or undefined where it has gone or lacks them. */
function read(pid: number, file: string, fields: RegExp): number | undefined {
  try {
    const values = [...readFileSync(`/proc/${pid}/${file}`, 'latin1').matchAll(fields)];
    return values.length > 0 ? values.reduce((total, [, value]) => total + Number(value), 0) : undefined;
  } catch {
    return undefined;
  }
}

/** Sends a signal to a process, or with a negative id to a group, that may have gone already. */
export function signal(id: number, name: NodeJS.Signals): void {
  try {
    process.kill(id, name);
  } catch {
    // It has gone, which is all that a signal of ours is meant to lead to.
  }
}

/** A process and its descendants. Each look reads only the processes that are new since the last. */
export class ProcessTree {
  readonly #members: Set<number>;

  /** `seen` lists the processes from before `root` started. */
  constructor(
    root: number,
    private seen: Set<number>,
  ) {
    this.#members = new Set([root]);
  }

  members(): number[] {
    const present = listProcesses();
    const parents = new Map<number, number | undefined>();
    for (const pid of present) if (!this.seen.has(pid)) parents.set(pid, read(pid, 'status', /^PPid:\s+(\d+)/gm));
    // A set's iterator visits what is added on the way, so this finds grandchildren too.
    for (const member of this.#members)
      for (const [pid, parent] of parents) if (parent === member) this.#members.add(pid);
    for (const member of this.#members) if (!present.has(member)) this.#members.delete(member);
    this.seen = present;
    return [...this.#members];
  }

  /** Whether the tree holds more memory than this. Pages that forks share are slow to apportion, so that comes last. */
  exceeds(kilobytes: number): boolean {
    const sizes = this.members().map((pid) => ({
      pid,
      size: read(pid, 'status', /^Rss(?:Anon|Shmem):\s+(\d+)/gm) ?? 0,
    }));
    if (sizes.reduce((total, { size }) => total + size, 0) <= kilobytes) return false;
    const shares = sizes.map(({ pid, size }) => read(pid, 'smaps_rollup', /^Pss_(?:Anon|Shmem):\s+(\d+)/gm) ?? size);
    return shares.reduce((total, share) => total + share, 0) > kilobytes;
  }
}
