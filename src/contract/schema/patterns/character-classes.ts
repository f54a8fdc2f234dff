// Sets of characters that other dialects have names for. Each is given as what stands between [ and ] in JavaScript.

/** In ASCII, as Java, Go and PCRE have them. */
const POSIX = new Map(
  Object.entries({
    alnum: '0-9A-Za-z',
    alpha: 'A-Za-z',
    ascii: '\\x00-\\x7f',
    blank: '\\t ',
    cntrl: '\\x00-\\x1f\\x7f',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-/:-@\\[-`{-~',
    space: '\\t-\\r ',
    upper: 'A-Z',
    word: '\\w',
    xdigit: '0-9A-Fa-f',
  }),
);
/** No later code point has an upper and a lower case. */
const LAST_CASED = 0x1e943;

/** For a name such as `alpha`, or `^alpha` for all other characters. */
export function posixClass(name: string): string | undefined {
  if (!name.startsWith('^')) return POSIX.get(name);
  const members = POSIX.get(name.slice(1));
  if (!members) return undefined;
  const others =
    charactersUpTo(0x7f)
      .join('')
      .match(new RegExp(`[^${members}]`, 'gu')) ?? [];
  return `${others.map(escaped).join('')}\\x80-\\u{10ffff}`;
}

/** For the name in `\p{…}`. JavaScript's own meaning comes first. Others write a script as `Greek` or `IsGreek`. */
export function propertyClass(name: string, isNegated: boolean): string | undefined {
  const bare = name.replace(/^Is/, '');
  const known = [name, bare, `Script=${bare}`].find((property) => {
    try {
      return new RegExp(`\\p{${property}}`, 'u');
    } catch {
      return false;
    }
  });
  if (known) return `\\${isNegated ? 'P' : 'p'}{${known}}`;
  return posixClass(`${isNegated ? '^' : ''}${name.toLowerCase()}`);
}

let casedCharacters: string | undefined;

/** The characters that the members match only when case is ignored. */
export function caseVariants(members: string): string {
  // JavaScript would fold a negated set such as \P{Lu} into one that matches every letter.
  const positive = members.replace(/\\(?:P\{[^}]*\}|.)/gs, (each) => (/^\\[PW]/.test(each) ? '\\d' : each));
  casedCharacters ??= charactersUpTo(LAST_CASED)
    .filter((character) => character.toLowerCase() !== character.toUpperCase())
    .join('');
  const exactly = new RegExp(`[${members}]`, 'u');
  return (casedCharacters.match(new RegExp(`[${positive}]`, 'giu')) ?? [])
    .filter((character) => !exactly.test(character))
    .join('');
}

function charactersUpTo(last: number): string[] {
  return Array.from({ length: last + 1 }, (_, code) => String.fromCodePoint(code));
}

function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}
