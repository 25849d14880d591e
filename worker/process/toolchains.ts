import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { isWithin } from './confinement.ts';

/** What is on PATH may be a shim that needs the home folder, as rustup's are. So each is asked where it really lies. */
const QUESTIONS = [
  ['rustc', '--print', 'sysroot'],
  ['go', 'env', 'GOROOT'],
];

export interface Toolchains {
  /** Folders that a sandbox must be able to read. */
  paths: string[];
  /** For its PATH. */
  bins: string[];
}

/** The user's compilers: Rust's and Go's wherever they are, and whatever else their PATH has under /usr. */
export async function findToolchains(): Promise<Toolchains> {
  const answers = await Promise.allSettled(QUESTIONS.map(([file = '', ...args]) => promisify(execFile)(file, args)));
  const paths = answers
    .flatMap((answer) => (answer.status === 'fulfilled' ? answer.value.stdout.trim() : []))
    .filter((root) => root !== '' && existsSync(join(root, 'bin')));
  const system = (process.env.PATH ?? '').split(delimiter).filter((bin) => isWithin(bin, ['/usr', '/opt/homebrew']));
  return { paths, bins: [...paths.map((root) => join(root, 'bin')), ...system] };
}
