// The grammars of the formats, as sources of regular expressions. None has a lookaround, so `diff` can reason about
// them, and none can match a text in many ways, so they take linear time.

const HEX = '[0-9A-Fa-f]';
const ESCAPED_BYTE = `%${HEX}{2}`;

// RFC 3339, section 5.6 and appendix A.
const DAY_OF_ANY_YEAR = String.raw`(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31`;
const MULTIPLE_OF_4 = '(?:0[48]|[2468][048]|[13579][26])';
const LEAP_YEAR = String.raw`(?:\d\d${MULTIPLE_OF_4}|${MULTIPLE_OF_4}00|0000)`;
export const DATE = String.raw`(?:\d{4}-(?:${DAY_OF_ANY_YEAR})|${LEAP_YEAR}-02-29)`;
const [HOUR, MINUTE] = [String.raw`(?:[01]\d|2[0-3])`, String.raw`[0-5]\d`];
const CLOCK = String.raw`${HOUR}:${MINUTE}:(?:[0-5]\d|60)(?:\.\d+)?`;
export const TIME = `${CLOCK}(?:[Zz]|[+-]${HOUR}:${MINUTE})`;
/** ISO 8601 also allows +0530, +05 and no offset at all. */
export const ISO_TIME = `${CLOCK}(?:[Zz]|[+-]${HOUR}(?::?${MINUTE})?)?`;
const DURATION_OF_DAYS = String.raw`(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)`;
const DURATION_OF_HOURS = String.raw`T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)`;
export const DURATION = String.raw`P(?:${DURATION_OF_DAYS}(?:${DURATION_OF_HOURS})?|${DURATION_OF_HOURS}|\d+W)`;

// RFC 3986, section 3.2.2.
const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
export const IPV4 = String.raw`${OCTET}(?:\.${OCTET}){3}`;
const GROUP = `${HEX}{1,4}`;
const groupsToEnd = (count: number): string =>
  count < 2 ? GROUP.repeat(count) : `(?:${GROUP}:){${count - 2}}(?:${GROUP}:${GROUP}|${IPV4})`;
const atMostGroups = (count: number): string =>
  count === 0 ? '' : `(?:${GROUP}(?::${GROUP}){0,${count - 1}})?`;
const SHORTENED = Array.from(
  { length: 8 },
  (_, after) => `${atMostGroups(7 - after)}::${groupsToEnd(after)}`,
);
export const IPV6 = `(?:${groupsToEnd(8)}|${SHORTENED.join('|')})`;

// RFC 1123, section 2.1.
const LABEL = '[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?';
export const HOSTNAME = String.raw`${LABEL}(?:\.${LABEL})*`;

/** RFC 5321, section 4.1.2. RFC 6531 adds `moreLetters` to it. */
export function mailbox(moreLetters = ''): string {
  const atom = `[\\w!#$%&'*+/=?^\`{|}~${moreLetters}-]+`;
  const quoted = String.raw`"(?:[ !#-\[\]-~${moreLetters}]|\\[ -~])*"`;
  const word = `[A-Za-z0-9${moreLetters}]+`;
  const label = `${word}(?:-+${word})*`;
  return String.raw`(?:${atom}(?:\.${atom})*|${quoted})@(?:${label}(?:\.${label})*|\[(?:${IPV4}|[Ii][Pp][Vv]6:${IPV6})\])`;
}

// RFC 3987, section 2.2. The last two code points of each plane are no characters.
const planes = (...numbers: number[]): string =>
  numbers.map((plane) => `\\u{${plane.toString(16)}0000}-\\u{${plane.toString(16)}fffd}`).join('');
export const IRI_LETTERS = String.raw`\xa0-\ud7ff\uf900-\ufdcf\ufdf0-\uffef${planes(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)}\u{e1000}-\u{efffd}`;
export const PRIVATE_LETTERS = String.raw`\ue000-\uf8ff${planes(15, 16)}`;

/** RFC 3986, appendix A. RFC 3987 adds `moreLetters` everywhere, and `moreInQuery` to the query. */
export function uris(moreLetters = '', moreInQuery = ''): { absolute: string; reference: string } {
  const plain = String.raw`\w.~!$&'()*+,;=\-`;
  // Written as runs between escapes, since V8 needs no stack for a run. A data: URI may have megabytes.
  const any = (more: string): string => {
    const run = `[${plain}${moreLetters}${more}]*`;
    return `${run}(?:${ESCAPED_BYTE}${run})*`;
  };
  const one = (more: string): string => `(?:[${plain}${moreLetters}${more}]|${ESCAPED_BYTE})`;
  const host = String.raw`(?:\[(?:${IPV6}|[Vv]${HEX}+\.[${plain}:]+)\]|${any('')})`;
  const segments = `(?:/${any(':@/')})?`;
  const rootless = `${one(':@')}${any(':@/')}`;
  // Few addresses name a user, so the host is tried first.
  const rooted = String.raw`//(?:${any(':')}@)??${host}(?::\d*)?${segments}|/(?:${rootless})?`;
  const ending = String.raw`(?:\?${any(`:@/?${moreInQuery}`)})?(?:#${any(':@/?')})?`;
  const withScheme = `[A-Za-z][A-Za-z0-9+.-]*:(?:${rooted}|${rootless})?`;
  return {
    absolute: withScheme + ending,
    reference: `(?:${withScheme}|${rooted}|${one('@')}${any('@')}${segments})?${ending}`,
  };
}

// RFC 6570, section 2.
const NAME_CHARACTER = String.raw`(?:\w|${ESCAPED_BYTE})`;
const VARIABLE = String.raw`${NAME_CHARACTER}(?:\.?${NAME_CHARACTER})*(?::[1-9]\d{0,3}|\*)?`;
export const URI_TEMPLATE = String.raw`(?:[!#$&-;=?-\[\]_a-z~${IRI_LETTERS}${PRIVATE_LETTERS}]|${ESCAPED_BYTE}|\{[+#./;?&=,!@|]?${VARIABLE}(?:,${VARIABLE})*\})*`;

// RFC 6901.
export const JSON_POINTER = '(?:/[^~]*(?:~[01][^~]*)*)?';
export const JSON_POINTER_FRAGMENT = String.raw`#(?:/(?:[\w.!$&'()*+,;:=@/-]|${ESCAPED_BYTE}|~[01])*)?`;
export const RELATIVE_JSON_POINTER = String.raw`(?:0|[1-9]\d*)(?:#|${JSON_POINTER})`;

export const UUID = `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`;
