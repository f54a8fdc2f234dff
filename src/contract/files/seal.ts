// A "seal" is a checksum inside a generated file, which later shows whether anyone has edited the file.
import { createHash } from 'node:crypto';

/** Where the checksum goes. */
export const BLANK_SEAL = '(checksum 00000000)';
const SEAL = /\(checksum [\da-f]{8}\)/;

export function sealed(text: string): string {
  const checksum = createHash('sha256').update(unsealed(text)).digest('hex').slice(0, 8);
  return text.replace(SEAL, `(checksum ${checksum})`);
}

export function hasSeal(text: string): boolean {
  return SEAL.test(text);
}

export function isUnedited(text: string): boolean {
  return hasSeal(text) && sealed(text) === text;
}

/** The text that is hashed. Line ends and a byte-order mark are ignored, since git and editors change them. */
export function unsealed(text: string): string {
  return text.replace(SEAL, BLANK_SEAL).replaceAll('\r\n', '\n').trim();
}
