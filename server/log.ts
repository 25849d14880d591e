import { pino, type Logger } from 'pino';
import pretty from 'pino-pretty';
import type { Config } from './config.ts';

/** To standard error: as plain lines for a person, and otherwise as JSON. */
export function createLog(level: Config['logLevel'], forPerson = process.stderr.isTTY): Logger {
  const stream = forPerson
    ? pretty({ destination: 2, sync: true, ignore: 'pid,hostname,time,level', singleLine: true })
    : process.stderr;
  return pino({ level }, stream);
}
