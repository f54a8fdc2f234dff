// Schemas are often written for Java, Python, Ruby, Go or PCRE. JavaScript reads much of their syntax with another
// meaning and no error: `\A` is the letter A. Here such syntax is translated, or refused by name.
import { caseVariants, posixClass, propertyClass } from './character-classes.ts';

/** The inline flags that are on. */
type Flags = ReadonlySet<string>;

const ESCAPE = String.raw`\\(?:Q[^]*?(?:\\E|$)|[pP](?:\{[^}]*\}|[A-Z])|[xu]\{[\da-fA-F]+\}|x[\da-fA-F]{2}|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|c[A-Za-z]|k<[^>]*>|0[0-7]{0,2}|[1-9]\d*|[^])`;
const POSIX_CLASS = String.raw`\[:\^?[a-z]+:\]`;
/** A `]` that comes first in a class is a member, unless that leaves the class open: JavaScript has `[]` and `[^]`. */
const CLASS = String.raw`\[\^?(?:\](?=\[\]|(?:\\[^]|[^\\\[\]])*\]))?(?:(?=(?<member>${POSIX_CLASS}|${ESCAPE}|[^\]]))\k<member>)*\]`;
const GROUP_START = String.raw`\((?:\?(?:#[^)]*\)|P=\w+\)|P?<[^>=!]+>|'\w+'|[A-Za-z]*(?:-[A-Za-z]*)?[:)]|<?[^])|\*[A-Z]+)?`;
const QUANTIFIER = String.raw`(?:[*+?]|\{(?:\d+(?:,\d*)?|,\d+)\})[?+]?`;
const TOKEN = new RegExp([ESCAPE, CLASS, GROUP_START, QUANTIFIER, '[^]'].join('|'), 'gu');
const CLASS_MEMBER = new RegExp([POSIX_CLASS, ESCAPE, '[^]'].join('|'), 'gu');
const IS_QUANTIFIER = new RegExp(`^${QUANTIFIER}$`);

const LINE_END = String.raw`\n\r\u2028\u2029`;
const OUTSIDE_CLASSES: Record<string, string> = {
  '\\A': '^',
  '\\z': '$',
  '\\Z': '$',
  '\\B': '\\B',
  '\\R': String.raw`(?:\r\n|[\v\f\x85${LINE_END}])`,
  '{': '\\{',
  '}': '\\}',
  ']': '\\]',
};
const UNDER_FLAG: Record<string, [flag: string, translation: string]> = {
  '.': ['s', '[^]'],
  '^': ['m', `(?<![^${LINE_END}])`],
  $: ['m', `(?![^${LINE_END}])`],
};
const CONTROL_CHARACTERS: Record<string, string> = { '\\a': '\\x07', '\\e': '\\x1b' };
const FOREIGN_GROUPS: [RegExp, string][] = [
  [/^\(\?>/, 'an atomic group'],
  [/^\(\?\|/, 'a branch reset'],
  [/^\(\?\(/, 'a conditional'],
  [/^\(\?([R&+\d]|P$)/, 'a recursion'],
  [/^\(\*/, 'a control verb'],
];

/** The pattern for JavaScript's Unicode mode. Throws a `SyntaxError` that names what has no translation. */
export function toJavaScript(source: string): string {
  const tokens = source.match(TOKEN) ?? [];
  const outerFlags: Flags[] = [];
  let flags: Flags = new Set();
  let classBefore = '';
  const translated = tokens.map((token) => {
    if (token === ']' && classBefore.includes('[', 1))
      refuse(`${classBefore}…]`, 'a class within a class in Java and Ruby, and not in JavaScript');
    if (token.startsWith('[') || token === '\\[') classBefore = token.replace(/\\.|\[\]$/gs, '');
    if (token.startsWith('[') && token.length > 1) return translateClass(token, flags);
    if (token === ')') flags = outerFlags.pop() ?? flags;
    if (!token.startsWith('(')) return translateAtom(token, flags);
    if (!token.endsWith(')')) outerFlags.push(flags);
    flags = flagsAfter(token, flags);
    return translateGroupStart(token, flags);
  });
  return translated.join('');
}

function refuse(syntax: string, meaning: string): never {
  throw new SyntaxError(`${syntax} is ${meaning}`);
}

function flagsAfter(groupStart: string, flags: Flags): Flags {
  const [, on = '', off = '', end] = /^\(\?(?!R)([A-Za-z]*)-?([A-Za-z]*)([:)])$/.exec(groupStart) ?? [];
  if (/[^ims]/.test(on)) refuse(groupStart, 'an inline flag that JavaScript lacks');
  if (on.includes('m') && end === ')')
    refuse(groupStart, 'a flag that changes "." in Ruby, and "^" and "$" elsewhere');
  return new Set([...flags, ...on].filter((flag) => !off.includes(flag)));
}

function translateGroupStart(token: string, flags: Flags): string {
  const foreign = FOREIGN_GROUPS.find(([start]) => start.test(token));
  if (foreign) refuse(token, `${foreign[1]}, which JavaScript lacks`);
  if (token.startsWith('(?P=')) return translateAtom(`\\k<${token.slice(4, -1)}>`, flags);
  // What is left of these is a comment or a change of flags.
  if (token.endsWith(')')) return '';
  return token.endsWith(':') ? '(?:' : token.replace(/^\(\?(?:P<|')(.*)[>']$/, '(?<$1>');
}

function translateAtom(token: string, flags: Flags): string {
  if (IS_QUANTIFIER.test(token)) {
    if (/.\+$/.test(token)) refuse(token, 'a possessive quantifier, which JavaScript lacks');
    return token.replace('{,', '{0,');
  }
  if (/^\\([1-9]|k<)/.test(token))
    return flags.has('i') ? refuse(token, 'a back-reference under (?i), which cannot be translated') : token;
  if (token.startsWith('\\Q'))
    return quoted(token)
      .map((character) => translateAtom(character, flags))
      .join('');
  const [flag = '', underFlag] = UNDER_FLAG[token] ?? [];
  if (underFlag && flags.has(flag)) return underFlag;
  if (/^([.^$|)[]|\\b)$/.test(token)) return token;
  if (OUTSIDE_CLASSES[token]) return OUTSIDE_CLASSES[token];
  const members = token.startsWith('\\') ? translateEscape(token) : token;
  const variants = flags.has('i') ? caseVariants(members) : '';
  return variants || (isSet(token) && members !== token) ? `[${members}${variants}]` : members;
}

function translateClass(token: string, flags: Flags): string {
  const [, negation, inside = ''] = /^\[(\^?)(.*)\]$/s.exec(token) ?? [];
  if (/^:[a-z]+:$/.test(inside) && posixClass(inside.slice(1, -1)))
    refuse(token, `a POSIX class only within a class, as in [${token}]`);
  const members = (inside.match(CLASS_MEMBER) ?? []).flatMap((member) =>
    member.startsWith('\\Q') ? quoted(member) : [member],
  );
  const translated = members.map((member, at) => {
    const [before, after] = [members[at - 1], members[at + 1]];
    if (member === '&' && after === '&' && before && members[at + 2])
      refuse('&&', 'an intersection of classes in Java and Ruby, and not in JavaScript');
    // Beside a set, as in [\w-.], a hyphen makes no range.
    if (member === '-' && before && after && (isSet(before) || isSet(after))) return '\\-';
    if ([']', '^', '\\-'].includes(member)) return `\\${member.at(-1)}`;
    if (member.startsWith('[:'))
      return posixClass(member.slice(2, -2)) ?? refuse(member, 'no known POSIX class');
    return member.startsWith('\\') ? translateEscape(member) : member;
  });
  const own = translated.join('');
  // A hyphen at the end would make a range with what is added.
  const variants = flags.has('i') ? caseVariants(own) : '';
  return `[${negation}${variants && members.at(-1) === '-' ? `${own.slice(0, -1)}\\-` : own}${variants}]`;
}

function isSet(member: string): boolean {
  return /^(\\[dDsSwWpP]|\[:)/.test(member);
}

/** An escape that stands for a character or a set of them, as it is written within a class. */
function translateEscape(token: string): string {
  if (/^\\[pP]./.test(token)) {
    const name = token.slice(2).replace(/^\{\^?|\}$/g, '');
    const isNegated = token.startsWith('\\P') !== token.includes('^');
    return propertyClass(name, isNegated) ?? refuse(token, 'no Unicode property that JavaScript knows');
  }
  if (/^\\(x\{|U.)/.test(token)) return `\\u{${token.slice(2).replace(/[{}]/g, '')}}`;
  if (/^\\[0-7]+$/.test(token) && token !== '\\0')
    return `\\u{${Number.parseInt(token.slice(1), 8).toString(16)}}`;
  if (/^\\([bdDfnrsStvwW0^$\\.*+?()[\]{}|/]$|[cux].)/.test(token)) return token;
  if (/^\\[hH]/.test(token)) refuse(token, 'about hex digits in Ruby, and about blanks in Java and PCRE');
  if (/^\\[A-Za-z\d]/.test(token))
    return CONTROL_CHARACTERS[token] ?? refuse(token, 'an escape that JavaScript lacks');
  // Unicode mode refuses a needless backslash, as in \: or \_.
  return token.slice(1);
}

/** The characters of `\Q…\E`, each escaped unless it is a letter or a digit. */
function quoted(token: string): string[] {
  return [...token.slice(2).replace(/\\E$/, '')].map((character) =>
    character.replace(/^[^A-Za-z\d]$/, '\\$&'),
  );
}
