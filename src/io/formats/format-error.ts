/** A format throws this for bytes that are no message, or for a value that it cannot carry. Any other error is its own fault. */
export class FormatError extends Error {
  override readonly name = 'FormatError';

  constructor(
    message: string,
    /** Where in the text the problem is. */
    readonly offset = 0,
  ) {
    super(message);
  }
}

/** By name, since a plugin has its own copy of the class. */
export function isFormatError(error: unknown): error is FormatError {
  return (error as Error | undefined)?.name === 'FormatError';
}
