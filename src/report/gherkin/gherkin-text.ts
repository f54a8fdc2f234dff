/** A `{string}` parameter. */
export function quoted(text: string): string {
  return `"${text.replaceAll('"', '\\"')}"`;
}

/** The lines of a doc string, indented to stand under a step. */
export function docString(text: string): string[] {
  const fence = text.includes('"""') ? '```' : '"""';
  return [fence, ...text.split('\n'), fence].map((line) => `  ${line}`);
}

/** Steps, a list of lines each, with the keyword before the first and "And" before the others. */
export function keyworded(keyword: string, steps: string[][]): string[] {
  return steps.flatMap(([text, ...argument], index) => [
    `${index === 0 ? keyword : 'And'} ${text}`,
    ...argument,
  ]);
}
