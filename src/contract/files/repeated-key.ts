const BRACE_OR_STRING = /[{}]|("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

/** The first key that an object has twice, in a text that is valid JSON. */
export function repeatedKey(json: string): { key: string; offset: number } | undefined {
  const open: Set<string>[] = [];
  for (const { 0: token, 1: literal = '', 2: colon, index } of json.matchAll(BRACE_OR_STRING)) {
    if (token === '{') open.push(new Set());
    if (token === '}') open.pop();
    if (!colon) continue;
    const key = JSON.parse(literal) as string;
    if (open.at(-1)?.has(key)) return { key, offset: index };
    open.at(-1)?.add(key);
  }
  return undefined;
}
