/** A harness travels apart from its jobs, as files named by hash, so that each worker fetches each file once. */
import { LRUCache } from 'lru-cache';
import type postgres from 'postgres';
import type { Harness } from '../../worker/job.ts';
import { hashOf } from '../hash.ts';

/** Files that no job has needed for this long leave the database. */
const UNUSED_MS = 600_000;
const CACHED_BYTES = 512 * 2 ** 20;

interface Description extends Omit<Harness, 'files'> {
  files: Record<string, { hash: string; isText: boolean }>;
}

/** The server's side. Its methods must not overlap. */
export class Publisher {
  readonly #published = new Map<string, { description: string; files: string[]; usedAt: number }>();
  /** An earlier owner may have left files behind. */
  #hasLitter = true;

  constructor(private readonly sql: postgres.Sql) {}

  /** Returns the hash of its description. */
  async publish(harness: Harness): Promise<string> {
    const known = this.#published.get(harness.hash);
    if (known) return Object.assign(known, { usedAt: performance.now() }).description;
    const contents = new Map<string, Buffer>();
    const keep = (content: string | Uint8Array): string => {
      const hash = hashOf(content);
      contents.set(hash, Buffer.from(content));
      return hash;
    };
    const files = Object.entries(harness.files).map(([path, content]) => [
      path,
      { hash: keep(content), isText: typeof content === 'string' },
    ]);
    const description = keep(JSON.stringify({ ...harness, files: Object.fromEntries(files) } satisfies Description));
    const hashes = [...contents.keys()];
    for (const { hash } of await this.sql`select hash from job_files where hash = any(${hashes})`)
      contents.delete(hash);
    for (const [hash, content] of contents)
      await this.sql`insert into job_files values (${hash}, ${content}) on conflict do nothing`;
    this.#published.set(harness.hash, { description, files: hashes, usedAt: performance.now() });
    return description;
  }

  /** Has its files looked for again before its next job, as a crash of the database can lose the latest writes. */
  doubt(harness: Harness): void {
    this.#published.delete(harness.hash);
  }

  async tidy(inUse: Harness[]): Promise<void> {
    for (const [hash, { usedAt }] of this.#published) {
      if (performance.now() - usedAt < UNUSED_MS || inUse.some((harness) => harness.hash === hash)) continue;
      this.#published.delete(hash);
      this.#hasLitter = true;
    }
    if (!this.#hasLitter) return;
    const kept = [...this.#published.values()].flatMap(({ files }) => files);
    await this.sql`delete from job_files where hash <> all(${kept}::text[])`;
    this.#hasLitter = false;
  }
}

/** The worker's side. */
export class HarnessCache {
  readonly #files = new LRUCache<string, string | Buffer>({
    maxSize: CACHED_BYTES,
    sizeCalculation: (content) => content.length + 1,
    ignoreFetchAbort: true,
    fetchMethod: async (key) => {
      const [kind, hash = ''] = key.split(' ');
      const [row] = await this.sql<{ content: Buffer }[]>`select content from job_files where hash = ${hash}`;
      if (!row) throw new Error(`The database no longer holds the job's file ${hash}.`);
      return kind === 'text' ? row.content.toString() : row.content;
    },
  });
  /** These share their contents with the files above. */
  readonly #harnesses = new LRUCache<string, Harness>({
    max: 16,
    ignoreFetchAbort: true,
    fetchMethod: async (hash) => {
      const description = JSON.parse(String(await this.#files.forceFetch(`text ${hash}`))) as Description;
      const files: [string, string | Buffer][] = [];
      for (const [path, file] of Object.entries(description.files))
        files.push([path, await this.#files.forceFetch(`${file.isText ? 'text' : 'bytes'} ${file.hash}`)]);
      return { ...description, files: Object.fromEntries(files) };
    },
  });

  constructor(private readonly sql: postgres.Sql) {}

  /** By the hash of its description. */
  load(hash: string): Promise<Harness> {
    return this.#harnesses.forceFetch(hash);
  }
}
