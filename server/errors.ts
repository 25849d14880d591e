/** Something that the user can put right. The message names the cause and the fix, and is shown as it is. */
export class Refusal extends Error {
  constructor(
    message: string,
    /** The HTTP status that the API answers with. */
    readonly status: 400 | 401 | 403 | 404 | 409 | 413 | 415 | 422 | 429 | 503 = 422,
  ) {
    super(message);
  }
}
