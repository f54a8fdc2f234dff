/** A promise to race work against, and the way to reject it from a callback that nothing awaits. */
export function failureSignal(): { failed: Promise<never>; fail(error: unknown): void } {
  let fail: (error: unknown) => void = () => {};
  const failed = new Promise<never>((_, reject) => (fail = reject));
  return { failed, fail };
}
