import type { JsonIndex } from './json-index.ts';

const BACKSLASH = 0x5c;
const U = 0x75;
/** The character that each letter stands for after a backslash. */
const ESCAPED = Uint8Array.from(
  { length: 128 },
  (_, letter) => '\b\f\n\r\t'.charCodeAt('bfnrt'.indexOf(String.fromCharCode(letter))) || letter,
);

/** Where the character that `characterAt` read last ends. */
let characterEnd = 0;

export function isSpeltAlike(
  left: JsonIndex,
  leftNode: number,
  right: JsonIndex,
  rightNode: number,
): boolean {
  let at = left.start(leftNode);
  const end = left.end(leftNode);
  const shift = right.start(rightNode) - at;
  if (right.end(rightNode) !== end + shift) return false;
  const { words } = left;
  const { words: others } = right;
  // No JSON text reads as NaN or zero, so equal doubles are equal bytes.
  for (; at + 8 < end; at += 8)
    if (words.getFloat64(at, true) !== others.getFloat64(at + shift, true)) return false;
  if (at + 4 < end) {
    if (words.getInt32(at, true) !== others.getInt32(at + shift, true)) return false;
    at += 4;
  }
  // The shift drops the bytes of the last word that are past the end.
  return (words.getInt32(at, true) ^ others.getInt32(at + shift, true)) << (8 * (at + 4 - end)) === 0;
}

/** Whether two strings hold the same characters, whichever of them are escaped. */
export function isSameText(left: JsonIndex, leftNode: number, right: JsonIndex, rightNode: number): boolean {
  const { bytes } = left;
  const { bytes: others } = right;
  const end = left.end(leftNode) - 1;
  const otherEnd = right.end(rightNode) - 1;
  let at = left.start(leftNode) + 1;
  let other = right.start(rightNode) + 1;
  while (at < end && other < otherEnd) {
    const alike = plainBytesAlike(left.words.getInt32(at, true), right.words.getInt32(other, true));
    if (alike > 0) {
      const step = Math.min(alike, end - at, otherEnd - other);
      at += step;
      other += step;
      continue;
    }
    if (bytes[at] !== BACKSLASH && others[other] !== BACKSLASH) return false;
    if (bytes[at] === others[other] && bytes[at + 1] === others[other + 1] && bytes[at + 1] !== U) {
      at += 2;
      other += 2;
      continue;
    }
    const character = characterAt(bytes, at);
    at = characterEnd;
    if (character !== characterAt(others, other)) return false;
    other = characterEnd;
  }
  return at === end && other === otherEnd;
}

/** How many of the first bytes of two words are equal, and no backslash. */
function plainBytesAlike(word: number, other: number): number {
  const xored = word ^ 0x5c5c5c5c;
  // The subtraction sets the top bit of the first backslash.
  const stops = (word ^ other) | ((xored - 0x01010101) & ~xored & 0x80808080);
  return stops === 0 ? 4 : (31 - Math.clz32(stops & -stops)) >> 3;
}

function characterAt(bytes: Buffer, start: number): number {
  const first = bytes[start] as number;
  if (first !== BACKSLASH) {
    const length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    let point = length === 1 ? first : first & (0x7f >> length);
    for (characterEnd = start + 1; characterEnd < start + length; characterEnd++)
      point = (point << 6) | ((bytes[characterEnd] as number) & 0x3f);
    return point;
  }
  const unit = escapedUnitAt(bytes, start);
  if (unit < 0) {
    const letter = bytes[start + 1] as number;
    characterEnd = start + 2;
    return ESCAPED[letter] as number;
  }
  const low = unit >> 10 === 0xd800 >> 10 ? escapedUnitAt(bytes, start + 6) : -1;
  const isPair = low >> 10 === 0xdc00 >> 10;
  characterEnd = start + (isPair ? 12 : 6);
  return isPair ? 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff) : unit;
}

/** The number in a `\uXXXX`, or -1 if none starts here. */
function escapedUnitAt(bytes: Buffer, start: number): number {
  if (bytes[start] !== BACKSLASH || bytes[start + 1] !== U) return -1;
  let unit = 0;
  for (let at = start + 2; at < start + 6; at++) {
    const digit = bytes[at] as number;
    unit = 16 * unit + (digit & 0xf) + (digit > 0x39 ? 9 : 0);
  }
  return unit;
}
