/** Ends a step early because its search is pausing, ending or out of budget. What the step has made is still scored. */
export class Halted extends Error {
  override name = 'Halted';
}

/** Swallows only the error that means "no more". */
export async function unlessHalted<Value>(work: Promise<Value> | Value): Promise<Value | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Halted) return undefined;
    throw error;
  }
}

/** Like `Promise.all`, but a failure waits for the rest: none of them may be left running unwatched. */
export async function allFinished<Value>(work: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
