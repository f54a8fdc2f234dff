// Regular expressions for single JSON tokens, for `outline.ts`. Each may match less than the schema allows, but never
// more.
import type { AST } from '@eslint-community/regexpp';
import { DATE } from '../../contract/schema/format-grammars.ts';
import { TEXT_FORMATS } from '../../contract/schema/formats.ts';
import type { Keywords } from '../../contract/schema/node.ts';
import { LONGEST_TRUSTED, trustedLength } from '../../contract/schema/patterns/backtracking.ts';
import { compilePattern } from '../../contract/schema/patterns/pattern.ts';
import { treeOf } from '../../contract/schema/patterns/pattern-tree.ts';
import type { Json } from '../../core/json/value.ts';

export const NOTHING = '[]';
const ONE_UNESCAPED = '[^"\\\\\0-\x1f]';
const UNESCAPED = `${ONE_UNESCAPED}*`;
const ANY_STRING = String.raw`${UNESCAPED}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${UNESCAPED})*`;
const CHARACTER = String.raw`(?:[^"\\\x00-\x1f\x80-\xff]|[\xc2-\xf4][\x80-\xbf]+)`;
/** The characters that are one byte, and stand for themselves in a string. */
const PLAIN = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at)).filter(
  (character) => !'"\\'.includes(character),
);
/** With more, not every integer is a double. */
const MOST_DIGITS = 15;

const WEB_ADDRESS = /^https?:\/\/[a-z0-9.-]+(?:\/[\w./~=&-]*)?(?:\?[\w./~=&-]*)?$/;
const EMAIL = /^[\w+-]+(?:\.[\w+-]+)*@[a-zA-Z0-9]+(?:[.-][a-zA-Z0-9]+)*$/;
const [CLOCK, OFFSET] = [String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?`, String.raw`[+-][01]\d`];
/** The usual spellings of formats whose whole definition does not suit an outline. All that these match is valid. */
export const EVERYDAY: Record<string, RegExp> = {
  email: EMAIL,
  'idn-email': EMAIL,
  uri: WEB_ADDRESS,
  iri: WEB_ADDRESS,
  'date-time': new RegExp(String.raw`^${DATE}T${CLOCK}(?:Z|${OFFSET}:[0-5]\d)$`),
  'iso-date-time': new RegExp(String.raw`^${DATE}[T ]${CLOCK}(?:Z|${OFFSET}(?::?[0-5]\d)?)?$`),
};

export function oneOf(sources: string[]): string {
  return sources.length > 1 ? `(?:${sources.join('|')})` : (sources[0] ?? NOTHING);
}

/** A bound that no line could reach is left out. */
export function repeats(fewest = 0, most = Infinity): string {
  return `{${fewest},${most < 2 ** 30 ? most : ''}}`;
}

export function literal(scalar: Json): string {
  if (typeof scalar === 'number' && !Number.isFinite(scalar)) return NOTHING;
  return escaped(Buffer.from(JSON.stringify(scalar)).toString('latin1'));
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|-]/g, '\\$&');
}

export function stringOutline(
  { pattern, format, minLength, maxLength }: Keywords,
  hasEscapes: boolean,
): string {
  const rules: string[] = [];
  if (pattern !== undefined) rules.push(embedded(compilePattern(pattern)));
  if (format !== undefined && TEXT_FORMATS.has(format)) rules.push(formatOutline(format));
  if ((minLength ?? maxLength) !== undefined) rules.push(`${CHARACTER}${repeats(minLength, maxLength)}`);
  // The engine never backtracks into a lookahead, however many ways its pattern can match.
  return `"${rules.map((rule) => `(?=${rule}")`).join('')}${hasEscapes && rules.length === 0 ? ANY_STRING : UNESCAPED}"`;
}

function formatOutline(format: string): string {
  const { syntax, rule } = TEXT_FORMATS.get(format) ?? {};
  const pattern = EVERYDAY[format] ?? (rule ? undefined : syntax);
  return pattern ? embedded(pattern) : NOTHING;
}

/** A pattern, narrowed to plain characters so that it cannot run past the end of its string. */
function embedded(pattern: RegExp): string {
  const { flags } = pattern;
  const trusted = trustedLength(pattern);
  if (trusted < 0) return NOTHING;
  const narrowed = (element: AST.Element): string => {
    if (element.type === 'Quantifier')
      return `(?:${narrowed(element.element)})${repeats(element.min, element.max)}`;
    if (element.type === 'Group' || element.type === 'CapturingGroup')
      return oneOf(element.alternatives.map(({ elements }) => elements.map(narrowed).join('')));
    if (element.type === 'Character')
      return among(`\\u{${element.value.toString(16)}}`, flags.includes('i') ? 'iu' : 'u');
    return element.type === 'CharacterClass' || element.type === 'CharacterSet'
      ? among(element.raw, flags)
      : NOTHING;
  };
  const { alternatives } = treeOf(pattern);
  const isLinear =
    trusted === LONGEST_TRUSTED && alternatives.every(({ elements }) => elements.at(-1)?.raw === '$');
  // Any other pattern is tried only on a string that is too short to make it slow.
  return (
    (isLinear ? '' : `(?=${ONE_UNESCAPED}${repeats(0, trusted)}")`) +
    oneOf(
      alternatives.map(({ elements }) => {
        const [isAtStart, isAtEnd] = [elements[0]?.raw === '^', elements.at(-1)?.raw === '$'];
        const inner = elements.slice(isAtStart ? 1 : 0, isAtEnd ? -1 : undefined);
        return `${isAtStart ? '' : UNESCAPED}${inner.map(narrowed).join('')}${isAtEnd ? '' : UNESCAPED}`;
      }),
    )
  );
}

function among(source: string, flags: string): string {
  const one = new RegExp(source, flags);
  return `[${escaped(PLAIN.filter((character) => one.test(character)).join(''))}]`;
}

/** Numbers with the same sign, length and first digit are taken together, if the bounds allow them all. */
export function numberOutline(node: Keywords, hasFractions: boolean): string {
  if (node.format !== undefined) return NOTHING;
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
  } = node;
  const isAllowed = (value: number): boolean =>
    value >= Number(minimum) &&
    value <= Number(maximum) &&
    value > Number(exclusiveMinimum) &&
    value < Number(exclusiveMaximum);
  const wholes = [1, -1].flatMap((sign) => {
    const allows = (from: number, count: number): boolean =>
      isAllowed(sign * from) && isAllowed(sign * (from + count - (hasFractions ? 0 : 1)));
    const lengthsByStart = new Map<string, number[]>(allows(0, 1) ? [['0', [0]]] : []);
    for (let more = 0; more < MOST_DIGITS; more++) {
      const start = [1, 2, 3, 4, 5, 6, 7, 8, 9]
        .filter((digit) => allows(digit * 10 ** more, 10 ** more))
        .join('');
      if (start) lengthsByStart.set(start, [...(lengthsByStart.get(start) ?? []), more]);
    }
    return [...lengthsByStart].map(
      ([start, lengths]) => `${sign < 0 ? '-' : ''}[${start}]\\d{${lengths[0]},${lengths.at(-1)}}`,
    );
  });
  // An id may have any length.
  const isUnbounded = isAllowed(-Number.MAX_VALUE) && isAllowed(Number.MAX_VALUE);
  return `${isUnbounded ? String.raw`-?(?:0|[1-9]\d{0,99})` : oneOf(wholes)}${hasFractions ? String.raw`(?:\.\d+)?` : ''}`;
}
