// Finding one's way in the bytes of a line of JSON.

export const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
export const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];
export const isSpace = (byte: number | undefined): boolean => byte === 0x20 || byte === 0x09 || byte === 0x0d;
export const isOpening = (byte: number | undefined): boolean => byte === OPEN_OBJECT || byte === OPEN_ARRAY;
export const isClosing = (byte: number | undefined): boolean => byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;
export const isPunctuation = (byte: number | undefined): boolean =>
  byte === COMMA || byte === COLON || isOpening(byte) || isClosing(byte);

export function isSameSpan(
  a: Buffer,
  from: number,
  to: number,
  b: Buffer,
  otherFrom: number,
  otherTo: number,
): boolean {
  if (to - from !== otherTo - otherFrom) return false;
  for (let at = from, other = otherFrom; at < to; at++, other++) if (a[at] !== b[other]) return false;
  return true;
}

export function skipSpace(bytes: Buffer, from: number): number {
  let at = from;
  while (isSpace(bytes[at])) at++;
  return at;
}

export function lastToken(bytes: Buffer, before: number): number | undefined {
  let at = before - 1;
  while (isSpace(bytes[at])) at--;
  return bytes[at];
}

/** Past the end of the line, if the string or container is never closed. */
export function skipString(bytes: Buffer, from: number): number {
  let at = from + 1;
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

export function skipValue(bytes: Buffer, from: number): number {
  let at = from;
  if (bytes[at] === QUOTE) return skipString(bytes, at);
  if (!isOpening(bytes[at])) {
    while (at < bytes.length && !isPunctuation(bytes[at]) && !isSpace(bytes[at])) at++;
    return at;
  }
  for (let depth = 0; at < bytes.length; ) {
    const byte = bytes[at];
    at = byte === QUOTE ? skipString(bytes, at) : at + 1;
    if (isOpening(byte)) depth++;
    else if (isClosing(byte) && --depth === 0) return at;
  }
  return bytes.length + 1;
}
