import { Refusal } from '../errors.ts';

/** The error of the driver or of PostgreSQL, which Drizzle wraps in one of its own. */
export function causeOf(error: unknown): Error & { code?: string } {
  const { code, cause } = error as Error & { code?: string };
  return (code === undefined && cause instanceof Error ? cause : error) as Error;
}

/** Anything that the driver or the server reports, but for bad data, a broken constraint or bad SQL: no retry fixes those. */
export function isOutage(error: unknown): boolean {
  const { code } = causeOf(error);
  return typeof code === 'string' && !/^(21|22|23|42|54)...$/.test(code);
}

/** Node gives no message where it has tried several addresses. */
export function describeFault(error: unknown): string {
  const { message, code } = causeOf(error);
  return message || String(code);
}

export function describeOutage(error: unknown): string {
  return `The database cannot be used (${describeFault(error)}). Work carries on by itself once it can.`;
}

/** For work that is not tried again: a refusal where the fault is the database's or its disk's, and else the error. */
export function explainFault(error: unknown): unknown {
  if (!isOutage(error) || /^(ERR|ABORT)_/.test(causeOf(error).code ?? '') || 'path' in causeOf(error)) return error;
  return new Refusal(
    `The database cannot be used (${describeFault(error)}). Check that it is running and its disk has room, and try again.`,
    503,
  );
}
