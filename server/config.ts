import { existsSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'dotenv';
import { z } from 'zod';
import { messageOf } from '../worker/text.ts';
import { Refusal } from './errors.ts';
import { decodeText } from './problems/decode.ts';
import { validate } from './validate.ts';

export type Environment = Record<string, string | undefined>;

function list<Item extends z.ZodType<unknown, string>>(item: Item): z.ZodType<z.output<Item>[], string> {
  return z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item));
}

const whole = (least: number, most: number): z.ZodType<number> => {
  const error = `give a whole number from ${least} to ${most}`;
  return z.coerce.number({ error }).int(error).min(least, error).max(most, error);
};

const Variables = z.object({
  PORT: whole(0, 65_535).default(4300),
  HOST: z.string().default('127.0.0.1'),
  RAMIFY_DATA: z.string().default('.ramify'),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'give an address such as postgres://user:password@host/database')
    .optional(),
  PGSSLMODE: z.string().optional(),
  PGSSLROOTCERT: z.string().optional(),
  RAMIFY_SHARE_DATABASE: z.stringbool().default(true),
  RAMIFY_CONFIG: z.string().optional(),
  RAMIFY_DEMO: z.stringbool().optional(),
  RAMIFY_TOKEN: z.string().optional(),
  RAMIFY_HOSTS: list(z.string().toLowerCase()).default([]),
  RAMIFY_PUBLIC: z.stringbool().default(false),
  RAMIFY_RATE: whole(1, 1_000_000).default(2000),
  RAMIFY_RUNTIMES: list(z.enum(['isolate', 'process'])).default(['isolate']),
  RAMIFY_PYTHON: z.string().optional(),
  RAMIFY_UNSANDBOXED: z.stringbool().default(false),
  RAMIFY_THREADS: whole(0, 1024).default(availableParallelism()),
  RAMIFY_DRAIN_SECONDS: whole(0, 3600).default(25),
  RAMIFY_LOG: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  npm_lifecycle_event: z.string().optional(),
});

const Config = Variables.refine(({ RAMIFY_THREADS, DATABASE_URL }) => RAMIFY_THREADS > 0 || DATABASE_URL, {
  path: ['RAMIFY_THREADS'],
  error: '0 leaves all scoring to workers, which need DATABASE_URL. Set that, or give at least 1',
}).transform((variables) => ({
  port: variables.PORT,
  host: variables.HOST,
  database: {
    url: variables.DATABASE_URL,
    tls: { mode: variables.PGSSLMODE, rootCertificate: variables.PGSSLROOTCERT },
    folder: resolve(variables.RAMIFY_DATA),
    mayShare: variables.RAMIFY_SHARE_DATABASE,
  },
  modelsFile: variables.RAMIFY_CONFIG,
  demo: variables.RAMIFY_DEMO ?? variables.npm_lifecycle_event === 'start',
  token: variables.RAMIFY_TOKEN,
  allowedHosts: variables.RAMIFY_HOSTS,
  publicLeaderboards: variables.RAMIFY_PUBLIC,
  requestsPerSecond: variables.RAMIFY_RATE,
  runtimes: variables.RAMIFY_RUNTIMES,
  process: { python: variables.RAMIFY_PYTHON, unsandboxed: variables.RAMIFY_UNSANDBOXED },
  threads: variables.RAMIFY_THREADS,
  drainSeconds: variables.RAMIFY_DRAIN_SECONDS,
  logLevel: variables.RAMIFY_LOG,
}));
export type Config = z.output<typeof Config>;

/** The text of a file of settings, however it was saved. */
export function readSettingsText(file: string): string {
  let text: string | undefined;
  try {
    text = decodeText(readFileSync(file));
  } catch (error) {
    throw new Refusal(`Cannot read the settings in ${file}: ${messageOf(error)}`);
  }
  if (text === undefined)
    throw new Refusal(`Cannot read the settings in ${file}: it is not text. Save it as plain text.`);
  return text;
}

/** In the data folder: how each repository was run. */
export const REPOSITORIES = 'repositories';

/** The `.env` of a repository under search is its application's. Only one that speaks of Ramify gives it models. */
function withoutApplication({ PORT, HOST, DATABASE_URL, ...file }: Environment): Environment {
  const isMeant = Object.keys(file).some((name) => name.startsWith('RAMIFY_')) || existsSync('ramify.yaml');
  return isMeant ? file : {};
}

/** Flags over the environment, and that over `.env`. A variable that is empty counts as not set. */
export function readEnvironment(flags: Environment = {}, { inRepository = false } = {}): Environment {
  // A folder of that name is usually Python's virtual environment.
  const hasFile = statSync('.env', { throwIfNoEntry: false })?.isDirectory() === false;
  const written = hasFile ? parse(readSettingsText('.env')) : {};
  const given = Object.entries(flags).filter(([, value]) => value !== undefined);
  const told: Environment = { ...process.env, ...Object.fromEntries(given) };
  const hasRunRepository = existsSync(join(told.RAMIFY_DATA || written.RAMIFY_DATA || '.ramify', REPOSITORIES));
  const file = inRepository || hasRunRepository ? withoutApplication(written) : written;
  const environment = Object.fromEntries(Object.entries({ ...file, ...told }).filter(([, value]) => value));
  // The .env of a repository is usually its own application's.
  return told.DATABASE_URL ? environment : { RAMIFY_SHARE_DATABASE: '0', ...environment };
}

export function readConfig(environment: Environment): Config {
  return validate(Config, environment, 'A setting is wrong');
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

/** Where a client on this machine reaches a server that listens on `host`. */
export function addressOf(host: string, port: number): string {
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
}
