// The limits on one JSON value. docs/reference/limits.md states them.

export const MAX_DEPTH = 1000;
export const MOST_CONTAINERS = 5_000_000;
/** In a text that is read whole. */
export const MOST_DOCUMENTS = 3_000_000;
export const LONGEST_NUMBER = { digits: 100_000, exponent: 15 };
/** Whatever a shorter text holds, `JSON.parse` needs little memory for it. */
const LONG_TEXT = 2 ** 20;

/** A longer exponent could not itself be held exactly in a double. */
export function isNumberTooLong(literal: string): boolean {
  if (literal.length <= LONGEST_NUMBER.exponent) return false;
  const exponent = /e[+-]?0*(\d*)/i.exec(literal)?.[1] ?? '';
  return literal.length > LONGEST_NUMBER.digits || exponent.length > LONGEST_NUMBER.exponent;
}

export function mayBeTooDeep(text: string): boolean {
  if (text.length <= 2 * MAX_DEPTH) return false;
  let openings = 0;
  for (const bracket of '[{') {
    for (let at = text.indexOf(bracket); at >= 0; at = text.indexOf(bracket, at + 1)) {
      if (++openings > MAX_DEPTH) return true;
    }
  }
  return false;
}

/** `JSON.parse` has no limits, and each bracket costs it some 60 bytes. */
export function couldExhaustMemory(text: string): boolean {
  if (text.length < LONG_TEXT || !mayBeTooDeep(text)) return false;
  let [depth, containers, isInString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += character === '\\' ? 1 : 0;
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{') {
      if (depth++ > MAX_DEPTH || ++containers > MOST_CONTAINERS) return true;
    }
  }
  return false;
}
