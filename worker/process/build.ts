import type { Socket } from 'node:net';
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
export type Built = { archive: Buffer; cache?: Buffer } | { failure: Failure };

export const ARCHIVE_FILE = 'built.tar';

const ARCHIVE_LIMIT_MB = 128;

/** A compiler needs far more than the program that it makes. */
const BUILD_MEMORY_MB = 2048;

const CACHE_FILE = 'cache.tar';
const CACHE_FD = CHANNEL_FD + 1;

/** Starts from a compiler's cache where it is given one, and otherwise hands back the one that it fills. */
const BUILD = `set -e
export XDG_CACHE_HOME="$PWD/cache" GOCACHE="$PWD/cache/go"
mkdir cache build
[ ! -e "$3" ] || tar xf "$3" -C cache
cd build
cp -R "$1"/. .
sh -c "$2" ${CHANNEL_FD}>&- ${CACHE_FD}>&-
tar cf - . >&${CHANNEL_FD}
[ -e "$3" ] || tar cf - -C ../cache . >&${CACHE_FD}`;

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

/** What arrives on a channel; undefined if that is too much. */
function collect(channel: Socket, onExcess?: () => void): () => Buffer | undefined {
  const chunks: Buffer[] = [];
  let size = 0;
  channel.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= ARCHIVE_LIMIT_MB * MEGABYTE) chunks.push(chunk);
    else onExcess?.();
  });
  return () => (size <= ARCHIVE_LIMIT_MB * MEGABYTE ? Buffer.concat(chunks) : undefined);
}

async function compile(
  launcher: Launcher,
  folders: { program: string; cache: string },
  program: Program,
  { command, seconds }: Recipe,
): Promise<Built> {
  const cacheFile = `${launcher.locate('/cache', folders.cache)}/${CACHE_FILE}`;
  const sandbox = launcher.start({
    argv: ['/bin/sh', '-c', BUILD, 'sh', launcher.locate('/program', folders.program), command, cacheFile],
    mounts: { '/program': folders.program, '/cache': folders.cache },
    limits: { seconds, memoryMb: BUILD_MEMORY_MB },
    channels: ['pipe', 'pipe'],
  });
  const archive = collect(sandbox.channel(), () => sandbox.stop(`left more than ${ARCHIVE_LIMIT_MB} MB of files`));
  const cache = collect(sandbox.channel(CACHE_FD));
  const { clean, status, reason } = await sandbox.ended;
  if (clean) return { archive: archive() ?? Buffer.alloc(0), cache: cache() };
  const message =
    status === 'error'
      ? compilerError(sandbox.log.text, reason, program)
      : `The build ${status === 'timeout' ? `took more than ${seconds} s` : reason}.`;
  return { failure: { status, blame: 'program', message } };
}

/**
 * Builds each program once for all its stages and measurements. Every build starts from a copy of the compiler's cache
 * as the reference's build left it, so none can change what another finds there.
 */
export class Builder {
  readonly #built = new LRUCache<string, Extract<Built, { archive: Buffer }>>({
    maxSize: 2 * ARCHIVE_LIMIT_MB * MEGABYTE,
    sizeCalculation: ({ archive, cache }) => archive.length + (cache?.length ?? 0) + 1,
  });

  async build(launcher: Launcher, program: Program, recipe: Recipe, reference: Program): Promise<Built> {
    const [key = '', referenceKey = ''] = [program, reference].map(({ files }) => keyOf(recipe.command, files));
    const known = this.#built.get(key);
    if (known) return known;
    const { workspace } = launcher;
    const cache = this.#built.get(referenceKey)?.cache;
    const built = await workspace.withFolder(program.files, (programFolder) =>
      workspace.withFolder(cache ? { [CACHE_FILE]: cache } : {}, (cacheFolder) =>
        compile(launcher, { program: programFolder, cache: cacheFolder }, program, recipe),
      ),
    );
    if ('archive' in built) this.#built.set(key, key === referenceKey ? built : { archive: built.archive });
    return built;
  }
}
