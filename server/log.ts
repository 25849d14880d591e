import { pino, stdSerializers, type Logger } from 'pino';
import { prettyFactory } from 'pino-pretty';
import type { Config } from './config.ts';
import { Refusal } from './errors.ts';
import { printable, printableJson } from './terminal.ts';

/** A refusal says all in its message. */
const serializers = { err: (error: Error) => (error instanceof Refusal ? error.message : stdSerializers.err(error)) };

/** To standard error: as plain lines for a person, and otherwise as JSON. */
export function createLog(level: Config['logLevel'], forPerson = process.stderr.isTTY): Logger {
  const pretty = prettyFactory({ colorize: false, ignore: 'pid,hostname,time,level', singleLine: true });
  const write = (line: string): unknown =>
    process.stderr.write(forPerson ? printable(pretty(line)) : printableJson(line));
  return pino({ level, serializers }, { write });
}
