// A checksum within a file that we write, by which we later know whether anyone has edited it.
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

/** What a checkout or an editor does to line ends and the byte-order mark is no edit. */
export function unsealed(text: string): string {
  return text.replace(SEAL, BLANK_SEAL).replaceAll('\r\n', '\n').trim();
}
