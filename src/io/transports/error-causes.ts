/** The messages of an error and of those that it wraps, on one line. */
export function causesOf(error: unknown): string {
  const texts = chainOf(error).map((each) => (each instanceof Error ? each.message : String(each)));
  return [...new Set(texts)].filter(Boolean).join(': ');
}

/** An error and all that it wraps. */
export function chainOf(error: unknown): unknown[] {
  if (!(error instanceof Error)) return [error];
  const causes = [...((error as AggregateError).errors ?? []), ...(error.cause ? [error.cause] : [])];
  return [error, ...causes.flatMap(chainOf)];
}
