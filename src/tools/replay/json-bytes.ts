// Scans the bytes of a line of JSON. Hot loops use byte literals, since V8 does not inline imported constants.

export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const CLOSE_ARRAY = 0x5d;

const SPACE = 1;
const OPENING = 2;
const CLOSING = 4;
const SEPARATOR = 8;
const STRING = 16;
const PUNCTUATION = OPENING | CLOSING | SEPARATOR;
const SORTS = new Uint8Array(256);
for (const [characters, sort] of [
  [' \t\r', SPACE],
  ['{[', OPENING],
  ['}]', CLOSING],
  [',:', SEPARATOR],
  ['"', STRING],
] as const) {
  for (const byte of Buffer.from(characters)) SORTS[byte] = sort;
}

function sortAt(bytes: Buffer, at: number): number {
  return at < bytes.length ? (SORTS[bytes[at] as number] as number) : 0;
}

export function isOpeningAt(bytes: Buffer, at: number): boolean {
  return sortAt(bytes, at) === OPENING;
}

export function isClosingAt(bytes: Buffer, at: number): boolean {
  return sortAt(bytes, at) === CLOSING;
}

export function isSameSpan(
  a: Buffer,
  from: number,
  to: number,
  b: Buffer,
  otherFrom: number,
  otherTo: number,
): boolean {
  if (to - from !== otherTo - otherFrom || otherTo > b.length) return false;
  for (let at = from, other = otherFrom; at < to; at++, other++) if (a[at] !== b[other]) return false;
  return true;
}

export function skipSpace(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && (bytes[at] as number) <= 0x20 && sortAt(bytes, at) === SPACE) at++;
  return at;
}

/** From the end of a member to the next key, or to the end of the object. */
export function nextKey(bytes: Buffer, from: number): number {
  const at = skipSpace(bytes, from);
  return bytes[at] === 0x2c ? skipSpace(bytes, at + 1) : at;
}

export function lastToken(bytes: Buffer, before: number): number {
  let at = before - 1;
  while (sortAt(bytes, at) === SPACE) at--;
  return at;
}

/** Returns a position past the end of the line if the string is never closed. So does `skipValue`, for a container. */
export function skipString(bytes: Buffer, from: number): number {
  const { length } = bytes;
  for (let at = from + 1; at < length; at++) {
    const byte = bytes[at] as number;
    if (byte > 0x5c) continue;
    if (byte === 0x22) return at + 1;
    if (byte === 0x5c) at++;
  }
  return length + 1;
}

export function skipValue(bytes: Buffer, from: number): number {
  const { length } = bytes;
  const first = sortAt(bytes, from);
  if (first === STRING) return skipString(bytes, from);
  let at = from;
  if (first !== OPENING) {
    while (at < length && (sortAt(bytes, at) & (PUNCTUATION | SPACE)) === 0) at++;
    return at;
  }
  for (let depth = 0; at < length; ) {
    const sort = SORTS[bytes[at] as number];
    at = sort === STRING ? skipString(bytes, at) : at + 1;
    if (sort === OPENING) depth++;
    else if (sort === CLOSING && --depth === 0) return at;
  }
  return length + 1;
}

/** Positions in the sent line and in the received line. */
export interface Cursors {
  s: number;
  r: number;
}

/**
 * Moves both cursors past a value that is the same in both lines, apart from white space. If the value differs,
 * returns false and leaves the cursors alone. `sent` is known to be JSON.
 */
export function passSameValue(sent: Buffer, received: Buffer, cursors: Cursors): boolean {
  const { length } = received;
  let { s, r } = cursors;
  let depth = 0;
  for (;;) {
    if (r >= length) return false;
    const byte = sent[s] as number;
    const sort = SORTS[byte] as number;
    if (byte !== received[r]) {
      if (depth === 0) return false;
      const mayHaveSpace = sort & PUNCTUATION || sortAt(sent, lastToken(sent, s)) & PUNCTUATION;
      if (sort === SPACE) s++;
      else if (mayHaveSpace && sortAt(received, r) === SPACE) r++;
      else return false;
      continue;
    }
    s++;
    r++;
    if (sort === STRING) {
      for (let inner = 0; inner !== 0x22; ) {
        inner = sent[s++] as number;
        if (r >= length || inner !== received[r++]) return false;
        if (inner === 0x5c && (r >= length || sent[s++] !== received[r++])) return false;
      }
    } else if (sort === OPENING) depth++;
    else if (sort === CLOSING) depth--;
    else if (depth === 0 && s < sent.length && sortAt(sent, s) === 0) continue;
    if (depth === 0) break;
  }
  // The received token must end here too: 1 must not match the start of 1.0 or 12.
  if (r < length && sortAt(received, r) === 0) return false;
  cursors.s = s;
  cursors.r = r;
  return true;
}
