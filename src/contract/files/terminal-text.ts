export const CLEAR_LINE = '\r\x1b[K';

// Control characters could drive a terminal or break XML. The others are invisible or reverse the text's direction.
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
