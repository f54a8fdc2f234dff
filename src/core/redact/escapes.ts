import { isUtf8 } from 'node:buffer';
import { decodeHTMLStrict } from 'entities/decode';

/** A stretch of a text, and the character that it stands for. */
export interface EscapeSpelling {
  start: number;
  end: number;
  character: string;
}

/** Each further round of escaping doubles the backslashes. */
const SLASHES = String.raw`\\{1,16}`;
const HEX = '[0-9a-fA-F]';
const BYTE = `(?:${SLASHES}x|%(?:25){0,3})(${HEX}{2})|${SLASHES}([0-3][0-7]{2})`;
const BYTES = new RegExp(BYTE, 'g');
const ESCAPE = new RegExp(
  [
    `(?:${SLASHES}|%)u(?<high>[dD][89abAB]${HEX}{2})(?:${SLASHES}|%)u(?<low>${HEX}{4})`,
    `(?:${SLASHES}|%)u(?<unit>${HEX}{4})`,
    String.raw`${SLASHES}(?:[ux]\{(?<braced>${HEX}{1,5})\}|U000(?<long>${HEX}{5}))`,
    `(?<bytes>(?:${BYTE})+)`,
    `${SLASHES}(?<control>[nrtbf])`,
    String.raw`&(?:amp;){0,3}(?<entity>#\d{1,7}|#[xX]${HEX}{1,6}|[a-zA-Z]\w{1,31});`,
  ].join('|'),
  'g',
);

/** The escapes in a text, as JSON, string literals, URLs and HTML write them, once or several times over. */
export function escapesIn(text: string): EscapeSpelling[] {
  return [...text.matchAll(ESCAPE)].flatMap(({ 0: whole, index: start, groups = {} }) => {
    if (groups.bytes) return charactersOfBytes(whole, start);
    const character = characterOf(groups);
    return character === undefined ? [] : [{ start, end: start + whole.length, character }];
  });
}

function characterOf(groups: Record<string, string | undefined>): string | undefined {
  const { high, low, unit, braced, long, control, entity } = groups;
  if (control) return JSON.parse(`"\\${control}"`);
  if (entity) {
    const character = decodeHTMLStrict(`&${entity};`);
    return [...character].length === 1 ? character : undefined;
  }
  const codes = [high, low, unit, braced, long].flatMap((hex) => (hex ? Number.parseInt(hex, 16) : []));
  return String.fromCodePoint(...codes);
}

/** Bytes are read as UTF-8 where they are valid in it, and otherwise as Latin-1. */
function charactersOfBytes(run: string, offset: number): EscapeSpelling[] {
  const matches = [...run.matchAll(BYTES)];
  const bytes = Buffer.from(
    matches.map(([, hex, octal = '']) => (hex ? Number.parseInt(hex, 16) : Number.parseInt(octal, 8))),
  );
  const startOf = (at: number): number => offset + (matches[at]?.index ?? run.length);
  const spellings: EscapeSpelling[] = [];
  for (let at = 0; at < bytes.length; ) {
    const size = [1, 2, 3, 4].find((each) => isUtf8(bytes.subarray(at, at + each)));
    const next = at + (size ?? 1);
    const character = bytes.toString(size ? 'utf8' : 'latin1', at, next);
    spellings.push({ start: startOf(at), end: startOf(next), character });
    at = next;
  }
  return spellings;
}

/** Each character of a text, with escapes decoded. Pass `[]` to leave them as they are. */
export function* charactersOf(text: string, escapes = escapesIn(text)): Generator<EscapeSpelling> {
  let next = 0;
  for (let start = 0; start < text.length; ) {
    const character = String.fromCodePoint(text.codePointAt(start) as number);
    const spelling =
      escapes[next]?.start === start
        ? (escapes[next++] as EscapeSpelling)
        : { start, end: start + character.length, character };
    yield spelling;
    start = spelling.end;
  }
}
