/** A `{string}` parameter. */
export function quoted(text: string): string {
  return `"${text.replaceAll('"', '\\"')}"`;
}

/** The lines of a doc string, indented to stand under a step. */
export function docString(text: string): string[] {
  const fence = text.includes('"""') ? '```' : '"""';
  return [fence, ...text.split('\n'), fence].map((line) => `  ${line}`);
}
