import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { crc32, createGunzip } from 'node:zlib';
import { Zip, ZipDeflate } from 'fflate';
import tar from 'tar-stream';
import yauzl from 'yauzl';
import type { Files } from '../../worker/job.ts';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { decodeText } from './decode.ts';
import { Allowance, megabytes, PROBLEM_LIMITS, tooLarge } from './limits.ts';
import { isLitter, sift } from './litter.ts';
import { bySafePath, safePath } from './paths.ts';

interface Entry {
  name: string;
  kind: 'file' | 'folder' | 'link';
  /** As the archive declares it. Reading more than this fails. */
  size: number;
  read(): Promise<Uint8Array>;
}

const CHUNK = 2 ** 16;

const PACK_LESS = "Pack only the problem's own files.";

/** What a tar archive may hold besides its files: headers for each, and padding at the end. */
const TAR_OVERHEAD = { entry: 2048, archive: 2 ** 24 };

async function* zipEntries(bytes: Buffer): AsyncGenerator<Entry> {
  const archive = await yauzl.fromBufferPromise(bytes, { decodeStrings: false });
  for await (const entry of archive.eachEntry()) {
    // Many tools write UTF-8 names without saying so.
    const name = decodeText(entry.fileNameRaw) ?? entry.fileNameRaw.toString();
    const isLink = entry.externalFileAttributes >>> 28 === 0xa;
    const read = async (): Promise<Uint8Array> => {
      if (entry.isEncrypted()) throw new Refusal(`${name} is encrypted. Pack the folder without a password.`);
      const content = await buffer(await archive.openReadStreamPromise(entry));
      if (crc32(content) !== entry.crc32) throw new Error(`the checksum of ${name} is wrong`);
      return content;
    };
    yield { name, kind: isLink ? 'link' : /[\\/]$/.test(name) ? 'folder' : 'file', size: entry.uncompressedSize, read };
  }
}

async function* tarEntries(chunks: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Entry> {
  // Each header is checked against the limits before its file is inflated, so the stream need only keep to its headers.
  let room = TAR_OVERHEAD.archive;
  async function* declared(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length; start += CHUNK) {
        const piece = chunk.subarray(start, start + CHUNK);
        if ((room -= piece.length) < 0)
          throw tooLarge("The archive's padding", megabytes(TAR_OVERHEAD.archive), PACK_LESS);
        yield piece;
      }
    }
  }
  const source = Readable.from(declared());
  const archive = tar.extract();
  source.on('error', (error) => archive.destroy(error)).pipe(archive);
  try {
    for await (const stream of archive) {
      const { name, type, size = 0 } = stream.header;
      room += size + TAR_OVERHEAD.entry;
      const kind = type === 'file' ? 'file' : type === 'directory' ? 'folder' : 'link';
      // The loop reports a failure; the entry only repeats it.
      stream.on('error', () => undefined);
      yield { name, kind, size, read: () => buffer(stream) };
      stream.resume();
    }
  } finally {
    source.destroy();
  }
}

export const ARCHIVE_NAME = /\.(zip|tar|tar\.gz|tgz)$/i;

export function archiveKind(bytes: Buffer): 'zip' | 'gzip' | 'tar' | undefined {
  if (bytes.toString('latin1', 0, 2) === 'PK') return 'zip';
  if (bytes.toString('hex', 0, 2) === '1f8b') return 'gzip';
  return /^ustar *\0/.test(bytes.toString('latin1', 257, 265)) ? 'tar' : undefined;
}

function entriesOf(bytes: Buffer): AsyncGenerator<Entry> {
  const kind = archiveKind(bytes);
  if (kind === 'zip') return zipEntries(bytes);
  if (kind === 'gzip') return tarEntries(createGunzip({ chunkSize: CHUNK }).end(bytes));
  if (kind === 'tar') return tarEntries([bytes]);
  throw new Refusal("This is not a zip, tar or tar.gz archive. Pack the problem's folder as one of these.", 415);
}

/** The path of an entry that may be worth reading. */
function pathOf({ name, kind }: Entry): string | undefined {
  return kind === 'folder' || isLitter(name) ? undefined : safePath(name);
}

/** Goes through the headers alone, so that most archives past a limit are refused before any file is kept. */
async function wantedPaths(bytes: Buffer): Promise<Set<string>> {
  const listed: (Entry & { path: string })[] = [];
  let [entries, size] = [0, 0];
  for await (const entry of entriesOf(bytes)) {
    if (++entries > PROBLEM_LIMITS.archiveEntries)
      throw tooLarge('The archive', `${PROBLEM_LIMITS.archiveEntries} entries`, PACK_LESS);
    if ((size += entry.size) > PROBLEM_LIMITS.archiveBytes)
      throw tooLarge('Unpacked, the archive', megabytes(PROBLEM_LIMITS.archiveBytes), PACK_LESS);
    const path = pathOf(entry);
    if (path) listed.push({ ...entry, path });
  }
  const wanted = sift(listed.map(({ path }) => path));
  const allowance = new Allowance();
  for (const { path, kind, size } of listed.filter(({ path }) => wanted.has(path))) {
    if (kind === 'link') throw new Refusal(`${path} is a link or a device. Pack the file itself in its place.`);
    allowance.spend(path, size);
  }
  return wanted;
}

/** The files of a zip, tar or tar.gz archive, without litter. Nothing is written to disk. */
export async function unpack(bytes: Uint8Array): Promise<Files> {
  const archive = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  try {
    const wanted = await wantedPaths(archive);
    const files: [string, Uint8Array][] = [];
    for await (const entry of entriesOf(archive)) {
      const path = pathOf(entry);
      if (path && wanted.has(path)) files.push([path, await entry.read()]);
    }
    return Object.fromEntries(bySafePath(files));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(`The archive is damaged or cut short (${messageOf(error)}). Pack the folder again.`);
  }
}

export function zip(files: Files): Uint8Array {
  const chunks: Uint8Array[] = [];
  // The streaming writer takes any name; the simpler one keeps names as the keys of an object.
  const archive = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const [path, content] of Object.entries(files)) {
    // On a large table, the lowest level takes half the time and a twentieth more room.
    const file = new ZipDeflate(path, { level: 1 });
    archive.add(file);
    file.push(typeof content === 'string' ? Buffer.from(content) : content, true);
  }
  archive.end();
  return new Uint8Array(Buffer.concat(chunks));
}
