export const CLEAR_LINE = '\r\x1b[K';

// Controls could drive a terminal or break XML, and the others are invisible or turn text around.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/** Users' text, safe to show on one line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === '\t' ? '\\t' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function printableLines(text: string): string[] {
  return text.split(/\r?\n/).map(printable);
}
