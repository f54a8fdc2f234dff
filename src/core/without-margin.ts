/** Removes the indentation that a template literal takes from the code around it. */
export function withoutMargin(text: string): string {
  const [, margin = ''] = /^\n( *)/.exec(text) ?? [];
  return text.replaceAll(`\n${margin}`, '\n').trim();
}
