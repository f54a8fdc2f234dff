/** Whether the failure is still there with just these items. Gives false once the time for shrinking is up. */
type StillFails<T> = (items: T[]) => Promise<boolean>;

/** Fewer items that still fail, in their order. `items` is known to fail. */
export async function shrinkList<T>(items: T[], fails: StillFails<T>): Promise<T[]> {
  // The shortest failing prefix ends on the item that sets the failure off.
  const prefix = items.slice(
    0,
    await leastPassing(1, items.length, (length) => fails(items.slice(0, length))),
  );
  const last = prefix.at(-1) as T;
  if (prefix.length === 1 || (await fails([last]))) return [last];
  const window = prefix.slice(
    -(await leastPassing(2, prefix.length, (length) => fails(prefix.slice(-length)))),
  );
  if (window.length === 2 || (await fails([window[0] as T, last]))) return [window[0] as T, last];
  return removeChunks(window, fails);
}

/** Takes out ever smaller chunks while what is left still fails. */
export async function removeChunks<T>(items: T[], fails: StillFails<T>): Promise<T[]> {
  let kept = items;
  for (let size = Math.ceil(items.length / 2); size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let at = 0; at < kept.length && size < kept.length; ) {
      const rest = kept.toSpliced(at, size);
      if (await fails(rest)) kept = rest;
      else at += size;
    }
  }
  return kept;
}

/** The least number in a range that passes a test, by halving. The top of the range is known to pass. */
export async function leastPassing(
  low: number,
  high: number,
  passes: (count: number) => Promise<boolean>,
): Promise<number> {
  let [from, to] = [low, high];
  while (from < to) {
    const middle = Math.floor((from + to) / 2);
    if (await passes(middle)) to = middle;
    else from = middle + 1;
  }
  return to;
}
