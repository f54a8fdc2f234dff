/** A copy of plain data with `change` applied to every string value. A text that recurs is changed only once. */
export function withTexts<T>(data: T, change: (text: string) => string): T {
  const changed = new Map<string, string>();
  function copy(part: unknown): unknown {
    if (typeof part === 'string') {
      if (!changed.has(part)) changed.set(part, change(part));
      return changed.get(part);
    }
    if (Array.isArray(part)) return part.map(copy);
    if (!part || Object.getPrototypeOf(part) !== Object.prototype) return part;
    return Object.fromEntries(Object.entries(part).map(([key, each]) => [key, copy(each)]));
  }
  return copy(data) as T;
}
