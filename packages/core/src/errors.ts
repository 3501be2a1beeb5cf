/** An error that the caller can correct: `code` is stable, and the message says what to change. */
export class KolmoError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    // A thread boundary drops an error's class and own fields, but keeps its cause.
    super(message, { cause: { kolmoCode: code } });
    this.name = 'KolmoError';
    this.code = code;
  }

  /** Restores the class and `code` of an error from another thread. Returns other errors unchanged. */
  static revive(error: unknown): unknown {
    const { cause, message } = Object(error) as { cause?: { kolmoCode?: string }; message: string };
    return cause?.kolmoCode === undefined ? error : new KolmoError(cause.kolmoCode, message);
  }
}
