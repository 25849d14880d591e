import { LRUCache } from 'lru-cache';
import { causeIn } from '../cause.ts';
import type { Failure, Harness, Program } from '../job.ts';
import { clip } from '../text.ts';
import { MEGABYTE } from './backend.ts';
import type { Launcher } from './launcher.ts';
import { keyOf } from './identity.ts';
import { CHANNEL_FD } from './sandbox.ts';

type Recipe = NonNullable<Harness['build']>;

/** The program's folder after the build, as a tar archive. Only a sandbox ever unpacks it. */
export type Built = { archive: Buffer } | { failure: Failure };

export const ARCHIVE_FILE = 'built.tar';

const ARCHIVE_LIMIT_MB = 128;

/** A compiler needs far more than the program that it makes. */
const BUILD_MEMORY_MB = 2048;

const BUILD = `mkdir build && cd build && cp -R "$1"/. . && sh -c "$2" ${CHANNEL_FD}>&- && tar cf - . >&${CHANNEL_FD}`;

/** Its input is a socket, on which it says that it is ready and waits for a line, so that starting is not timed. */
const RUN = `tar xf "$1"/${ARCHIVE_FILE} && exec >&0 && echo && read _ && eval "$2"`;

export function runCommand(folder: string, { run }: Recipe): string[] {
  return ['/bin/sh', '-c', RUN, 'sh', folder, run];
}

/** The compiler's lines, led by the first error and its place. */
function compilerError(output: string, reason: string, { files }: Program): string {
  const places = [...output.matchAll(/^(?:\.\/| *--> )?([^\s:]+):(\d+)\b(?!.*\b(?:warning|note):)/gm)];
  const [, file, line] = places.find(([, name = '']) => Object.hasOwn(files, name)) ?? [];
  const cause = causeIn(output);
  if (!cause) return `The build ${reason}`;
  const place = file ? `${file}:${line}: ` : '';
  const text = file && cause.includes(`${file}:${line}:`) ? cause.replace(/^\S+: /, '') : cause;
  return `${place}The build failed: ${text}\n${clip(output.trim(), 6_000)}`;
}

async function compile(
  launcher: Launcher,
  folder: string,
  program: Program,
  { command, seconds }: Recipe,
): Promise<Built> {
  const sandbox = launcher.start({
    argv: ['/bin/sh', '-c', BUILD, 'sh', launcher.locate('/program', folder), command],
    mounts: { '/program': folder },
    limits: { seconds, memoryMb: BUILD_MEMORY_MB },
    channels: ['pipe'],
  });
  const chunks: Buffer[] = [];
  let size = 0;
  sandbox.channel().on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= ARCHIVE_LIMIT_MB * MEGABYTE) chunks.push(chunk);
    else sandbox.stop(`left more than ${ARCHIVE_LIMIT_MB} MB of files`);
  });
  const { clean, status, reason } = await sandbox.ended;
  if (clean) return { archive: Buffer.concat(chunks) };
  const message =
    status === 'error'
      ? compilerError(sandbox.log.text, reason, program)
      : `The build ${status === 'timeout' ? `took more than ${seconds} s` : reason}.`;
  return { failure: { status, blame: 'program', message } };
}

/** Builds each program once for all its stages and measurements. */
export class Builder {
  readonly #archives = new LRUCache<string, Buffer>({
    maxSize: ARCHIVE_LIMIT_MB * MEGABYTE,
    sizeCalculation: (archive) => archive.length + 1,
  });

  async build(launcher: Launcher, program: Program, recipe: Recipe): Promise<Built> {
    const key = keyOf(recipe.command, program.files);
    const archive = this.#archives.get(key);
    if (archive) return { archive };
    const built = await launcher.workspace.withFolder(program.files, (folder) =>
      compile(launcher, folder, program, recipe),
    );
    if ('archive' in built) this.#archives.set(key, built.archive);
    return built;
  }
}
