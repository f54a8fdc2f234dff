import { closest, distance } from 'fastest-levenshtein';

/** A remedy for a name that is not one of `known`: the likely spelling, or else the choices. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const nearest = closest(name, known);
  const isClose = distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length / 3);
  return isClose ? `Did you mean "${nearest}"?` : `Use one of: ${known.join(', ')}.`;
}

/** A remedy for look-alike characters, which come with text pasted from a web page or a word processor. */
export function lookalikeRemedy(text: string): string | undefined {
  if (text.includes('\u00a0')) return 'It has a no-break space (U+00A0). Type a plain space.';
  return /[“”]/.test(text) && !text.includes('"') ? 'It has curly quotes. Type straight ones.' : undefined;
}

/** The first of the `written` names that looks like a typo for one of the `known` ones. */
export function misspelling(
  written: readonly string[],
  known: readonly string[],
): { written: string; meant: string } | undefined {
  const bare = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');
  const sorted = (name: string): string => [...name].sort().join('');
  const isTypo = (one: string, other: string): boolean =>
    sorted(one) === sorted(other) ||
    distance(one, other) <= Math.min(2, Math.max(one.length, other.length) / 3);
  for (const name of written) {
    const meant = known.find((each) => isTypo(bare(name), bare(each)));
    if (meant !== undefined) return { written: name, meant };
  }
  return undefined;
}
