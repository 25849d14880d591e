/**
 * A backup is loaded into temporary tables, made by the migrations that its release had. The later migrations bring
 * those up to date, and only then are their rows added to the real ones. So any release reads every earlier one's.
 */
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type postgres from 'postgres';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { VERSION } from '../version.ts';
import { columnsOf, Header, Heading, KEPT_TABLES } from './backup.ts';
import { causeOf, isOutage } from './faults.ts';
import { apply, migrations } from './migrations.ts';

type Sql = postgres.TransactionSql;

export interface Restored {
  searches: string[];
  /** Searches that were here already, and are left as they are. */
  skipped: string[];
  /** Those that were running when the backup was made. */
  paused: string[];
  problems: { name: string; version: number }[];
  tokens: number;
}

const BATCH_CHARACTERS = 2 ** 21;
/** Room for the largest file of a problem, in hexadecimal. */
const LINE_CHARACTERS = 300 * 2 ** 20;
const PAUSED = { status: 'paused', reason: 'Restored from a backup. Resume it once it runs nowhere else.' };

async function* linesIn(file: Readable): AsyncGenerator<string> {
  // An error reaches the reader through the last stream.
  const text = pipeline(file, createGunzip(), () => undefined).setEncoding('utf8');
  let unended = '';
  for await (const chunk of text as AsyncIterable<string>) {
    const [first, ...rest] = chunk.split('\n');
    const lines = [unended + first, ...rest];
    unended = lines.pop() ?? '';
    if (unended.length > LINE_CHARACTERS) throw new Error('a line is too long');
    yield* lines;
  }
  if (unended) throw new Error('it ends within a line');
}

/** Only names that the temporary tables have get into the statement. */
async function insertionFor(sql: Sql, line: string): Promise<string> {
  const { table, columns } = Heading.parse(JSON.parse(line));
  const types = await columnsOf(sql, table);
  const unknown = columns.find((column) => !types.has(column));
  if (unknown !== undefined) throw new Error(`Ramify has no column ${table}.${unknown}`);
  return `insert into pg_temp."${table}" (${columns.map((column) => `"${column}"`).join()})
    select ${columns.map((column, index) => `cells[${index + 1}]::${types.get(column)}`).join()}
    from json_array_elements($1::text::json) line,
      lateral (select array_agg(cell) as cells from json_array_elements_text(line) cell) split`;
}

async function loadRows(sql: Sql, lines: AsyncIterable<string>): Promise<void> {
  let [insertion, batch] = ['', ''];
  const flush = async (): Promise<void> => {
    if (batch) await sql.unsafe(insertion, [`[${batch.slice(1)}]`]);
    batch = '';
  };
  for await (const line of lines) {
    const isRow = insertion !== '' && line.startsWith('[');
    if (!isRow || batch.length > BATCH_CHARACTERS) await flush();
    if (isRow) batch += `,${line}`;
    else insertion = await insertionFor(sql, line);
  }
  await flush();
}

async function load(sql: Sql, file: Readable): Promise<void> {
  const lines = linesIn(file);
  try {
    const header = Header.safeParse(JSON.parse((await lines.next()).value ?? 'null')).data;
    if (!header) throw new Error('it has no header');
    const known = migrations();
    if (header.migrations.some((time, index) => time !== known[index]?.folderMillis))
      throw new Refusal(`The backup is from release ${header.release}, and this is ${VERSION}. Upgrade Ramify.`, 409);
    await apply(sql, known.slice(0, header.migrations.length), 'pg_temp');
    await loadRows(sql, lines);
    await apply(sql, known.slice(header.migrations.length), 'pg_temp');
  } catch (error) {
    if (error instanceof Refusal || (isOutage(error) && !causeOf(error).code?.startsWith('Z_'))) throw error;
    throw new Refusal(
      `The file is damaged, or is no backup (${messageOf(error)}). Nothing has changed. Give one that "ramify backup" wrote.`,
    );
  } finally {
    await lines.return(undefined);
  }
}

/** A version keeps its number where that is free, and otherwise follows those that are here. */
async function numberProblems(sql: Sql): Promise<void> {
  await sql.unsafe(`
    delete from ramify.problems here
    where builtin and name in (select name from pg_temp.problems where hash not in (select hash from ramify.problems))
      and not exists (select from ramify.searches where problem = here.hash)
      and not exists (select from ramify.evaluations where problem = here.hash);
    create temporary table arrivals as
      select * from pg_temp.problems where hash not in (select hash from ramify.problems);
    update arrivals set version = version + greatest(0,
      (select max(version) + 1 from ramify.problems where name = arrivals.name) -
      (select min(version) from arrivals first where name = arrivals.name))`);
}

async function merge(sql: Sql): Promise<Restored> {
  const ids = async (query: string, ...parameters: string[]): Promise<string[]> =>
    (await sql.unsafe(query, parameters)).map(({ id }) => String(id)).sort();
  const skipped = await ids('delete from pg_temp.searches where id in (select id from ramify.searches) returning id');
  // The server that it came from may still be running it, and both would spend its budget.
  const paused = await ids(
    `with paused as (
      update pg_temp.searches set status = 'paused', reason = $1, sequence = sequence + 1
      where status = 'running' returning id, sequence)
    insert into pg_temp.events (search, sequence, type, data, created_at)
    select id, sequence, 'status', $2::text::json, now() from paused returning search as id`,
    PAUSED.reason,
    JSON.stringify(PAUSED),
  );
  await sql.unsafe(`
    update pg_temp.searches set idempotency_key = null
    where idempotency_key in (select idempotency_key from ramify.searches)`);
  await numberProblems(sql);
  const added: Record<string, number> = {};
  for (const table of Object.keys(KEPT_TABLES)) {
    const source = table === 'problems' ? 'arrivals' : table;
    const copy = `insert into ramify.${table} select * from pg_temp.${source} on conflict do nothing`;
    added[table] = (await sql.unsafe(copy)).count;
  }
  return {
    searches: await ids('select id from pg_temp.searches'),
    skipped,
    paused,
    problems: [...(await sql.unsafe<Restored['problems']>('select name, version from arrivals order by 1, 2'))],
    tokens: added.tokens ?? 0,
  };
}

/** Adds what the database lacks: all of it, or nothing. Unused built-in problems give way to those in the backup. */
export function restoreBackup(database: postgres.Sql, file: Readable): Promise<Restored> {
  return database.begin(async (sql) => {
    await sql.unsafe('set local search_path = pg_temp');
    await load(sql, file);
    const restored = await merge(sql);
    await sql.unsafe('discard temp');
    return restored;
  });
}
