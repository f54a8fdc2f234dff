import { charactersOf, type EscapeSpelling } from './escapes.ts';

/** One letter, digit or pictograph of a text, however it is spelt there. */
export interface Letter extends EscapeSpelling {
  startsWord: boolean;
  /** An ellipsis follows, so the rest of a value may be missing. */
  isCut: boolean;
}

/** How many characters after a letter are searched for an ellipsis. */
const ELLIPSIS_RANGE = 8;
const MEANINGFUL = /^[\p{L}\p{N}\p{So}]$/u;

/** Punctuation is left out and escapes are read, so a value has the same letters in JSON, in a URL and in XML. */
export function lettersOf(text: string, readsEscapes = true): Letter[] {
  const letters: Letter[] = [];
  for (const { start, end, character } of charactersOf(text, readsEscapes ? undefined : [])) {
    if (!MEANINGFUL.test(character)) continue;
    const isCut = /^[^\p{L}\p{N}]*?(…|\.\.\.)/u.test(text.slice(end, end + ELLIPSIS_RANGE));
    letters.push({ start, end, character, startsWord: letters.at(-1)?.end !== start, isCut });
  }
  return letters;
}

export function folded(letters: Letter[]): string[] {
  return letters.map(({ character }) => character.toLowerCase());
}

/** A character in the spelling of the one that it replaces. Of all backslash escapes, only `\u` is valid in JSON. */
export function speltLike(spelling: string, character: string): string {
  const slashes = /^\\+/.exec(spelling)?.[0];
  if (slashes)
    return character.replace(
      /./gs,
      (unit) => `${slashes}u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  return spelling.startsWith('%') ? encodeURIComponent(character) : character;
}
