/** The error of the driver or of PostgreSQL, which Drizzle wraps in one of its own. */
export function causeOf(error: unknown): Error & { code?: string } {
  const { code, cause } = error as Error & { code?: string };
  return (code === undefined && cause instanceof Error ? cause : error) as Error;
}

/** Anything that the driver or the server reports, but for bad data, a broken constraint or bad SQL: no retry mends those. */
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
