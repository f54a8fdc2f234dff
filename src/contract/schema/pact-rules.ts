// Turns the example and matching rules of a Pact message into a schema.
import { toDouble } from '../../core/json/number.ts';
import type { Path } from '../../core/json/pointer.ts';
import { isNumber, isObject, type Json, member, members, typeOf } from '../../core/json/value.ts';
import type { Keywords, SchemaNode } from './node.ts';
import { admitPattern, patternTest } from './patterns/pattern.ts';

type Refuse = (problem: string, remedy: string) => never;

interface Rule {
  place: Path;
  matchers: Json[];
  isAnyOf: boolean;
}

const MOST = { depth: 100, schemas: 200_000 };
const PATH_STEP = /\.([^.[]+)|\['(.*?)'\]|\[(\d+|\*)\]/g;
const VERSION_NUMBER = '(?:0|[1-9]\\d*)';
const PRE_RELEASE = `(?:${VERSION_NUMBER}|\\d*[A-Za-z-][\\dA-Za-z-]*)`;
const SEMVER = String.raw`^${VERSION_NUMBER}(?:\.${VERSION_NUMBER}){2}(?:-${PRE_RELEASE}(?:\.${PRE_RELEASE})*)?(?:\+[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?$`;
const OFFSET = '[+-]\\d\\d(?::?\\d\\d)?';
/** The letters of a Java date pattern. Those not here stand for digits. */
const DATE_LETTERS: Record<string, string> = {
  X: `(?:Z|${OFFSET})`,
  x: OFFSET,
  Z: `(?:Z|${OFFSET})`,
  z: '[\\w/+:-]+',
  V: '[\\w/+:-]+',
  E: '\\p{L}+',
  a: '[AaPp][Mm]',
};
const DATE_RANGES: Record<string, string> = {
  MM: '(?:0[1-9]|1[0-2])',
  dd: '(?:0[1-9]|[12]\\d|3[01])',
  HH: '(?:[01]\\d|2[0-3])',
  mm: '[0-5]\\d',
  ss: '[0-5]\\d',
};
const DATE_FORMATS: Record<string, string> = {
  timestamp: 'date-time',
  datetime: 'date-time',
  date: 'date',
  time: 'iso-time',
};

/** What Pact would accept in place of an example: equal values, other keys allowed, unless a rule says otherwise. */
export function schemaOfExample(root: Json, written: Json | undefined, refuse: Refuse): SchemaNode {
  const rules = members(written).map(
    ([path, rule]): Rule => ({
      place: [...path.matchAll(PATH_STEP)].map(
        ([, key, quoted, index]) => (key ?? quoted ?? index) as string,
      ),
      matchers: members(member(rule, 'matchers')).map(([, matcher]) => matcher),
      isAnyOf: member(rule, 'combine') === 'OR',
    }),
  );

  /** The most specific rule wins, and holds for all beneath its place too. */
  function ruleFor(path: Path): Rule | undefined {
    const weight = ({ place }: Rule): number =>
      place.filter((key) => key !== '*').length * 1000 + place.length;
    return rules
      .filter(
        ({ place }) =>
          place.length <= path.length && place.every((key, at) => key === '*' || key === path[at]),
      )
      .sort((a, b) => weight(b) - weight(a))[0];
  }

  let count = 0;
  function schemaAt(example: Json, path: Path, inherited?: Json[]): SchemaNode {
    if (path.length > MOST.depth || ++count > MOST.schemas)
      refuse(
        `this message is nested deeper than ${MOST.depth}, or makes more than ${MOST.schemas} schemas`,
        'Use a smaller example.',
      );
    const rule = ruleFor(path);
    const isOwn = rule?.place.length === path.length;
    const matchers = (isOwn ? rule.matchers : (inherited ?? rule?.matchers)) ?? [];
    const parts = (matchers.length > 0 ? matchers : [{ match: 'equality' }]).map((matcher) =>
      schemaFor(matcher, example, path, isOwn),
    );
    return parts.length === 1
      ? (parts[0] as SchemaNode)
      : rule?.isAnyOf
        ? { anyOf: parts }
        : { allOf: parts };
  }

  function schemaFor(matcher: Json, example: Json, path: Path, isOwn: boolean): SchemaNode {
    const name = String(
      member(matcher, 'match') ??
        (member(matcher, 'regex')
          ? 'regex'
          : (Object.keys(DATE_FORMATS).find((key) => member(matcher, key)) ?? 'type')),
    );
    const inner = members(member(matcher, 'rules')).map(([, each]) => each);
    const [firstKey = '*', first] = members(example)[0] ?? [];
    const anyMember = (inherited?: Json[]): SchemaNode =>
      first === undefined
        ? true
        : schemaAt(first, [...path, Array.isArray(example) ? '*' : firstKey], inherited);
    if (isOwn && name === 'arrayContains') {
      const variants = members(member(matcher, 'variants')).map(([, variant]) =>
        schemaOfExample(
          member(example, String(member(variant, 'index'))) ?? null,
          member(variant, 'rules'),
          refuse,
        ),
      );
      return { type: ['array'], allOf: variants.map((contains) => ({ contains })) };
    }
    if (isOwn && name === 'eachKey')
      return {
        type: ['object'],
        propertyNames: {
          allOf: inner.map((each) => scalarSchema(each, String(member(each, 'match')), firstKey, refuse)),
        },
      };
    if (isOwn && (name === 'values' || name === 'eachValue')) {
      const each = anyMember(inner.length > 0 ? inner : undefined);
      return Array.isArray(example)
        ? { type: ['array'], items: each }
        : { type: ['object'], additionalProperties: each };
    }
    if (name === 'null' || (!Array.isArray(example) && !isObject(example)))
      return scalarSchema(matcher, name, example, refuse);
    const children = members(example).map(([key, child]) => [key, schemaAt(child, [...path, key])] as const);
    const least = isOwn && name === 'notEmpty' ? 1 : undefined;
    if (isObject(example))
      return defined({
        type: ['object'],
        required: Object.keys(example),
        properties: Object.fromEntries(children),
        minProperties: least,
      });
    const prefixItems = children.length > 0 ? children.map(([, child]) => child) : undefined;
    if (name !== 'type' && name !== 'notEmpty')
      return defined({ type: ['array'], prefixItems, minItems: children.length, maxItems: children.length });
    const [minItems = least, maxItems] = ['min', 'max'].map((key) => {
      const bound = member(matcher, key);
      return isOwn && isNumber(bound) ? toDouble(bound) : undefined;
    });
    return defined({ type: ['array'], prefixItems, items: anyMember(), minItems, maxItems });
  }

  return schemaAt(root, []);
}

function scalarSchema(matcher: Json, name: string, example: Json, refuse: Refuse): SchemaNode {
  const text = (key: string): string => String(member(matcher, key) ?? '');
  const matching = (pattern: string): Keywords => {
    admitPattern(pattern, refuse);
    if (typeof example === 'string') return { type: ['string'], pattern };
    // Pact matches any other value by its JSON text.
    if (isNumber(example)) return { type: ['number'], numberPattern: pattern, examples: [example] };
    const matches = patternTest(pattern);
    const words = { enum: [true, false, null].filter((value) => matches(String(value))) };
    // A null example does not say what type the value has when it is there.
    return example === null ? { anyOf: [words, { type: ['string'], pattern }] } : words;
  };
  if (name === 'equality' || name === 'values' || name === 'arrayContains' || name === 'eachValue')
    return { const: example };
  if (name === 'type' || name === 'eachKey') return { type: [typeOf(example)] };
  if (name === 'integer' || name === 'number' || name === 'null') return { type: [name] };
  // 1.0 and 1 are one value to us, so a decimal may be any number.
  if (name === 'decimal') return { type: ['number'] };
  if (name === 'boolean') return { enum: [true, false, 'true', 'false'] };
  if (name === 'regex') return matching(`^(?:${text('regex')})$`);
  if (name === 'include') return matching(literally(text('value')));
  if (name === 'semver') return { type: ['string'], pattern: SEMVER };
  if (name === 'notEmpty')
    return example === null
      ? { not: { type: ['null'] }, minLength: 1, minItems: 1, minProperties: 1 }
      : { type: [typeOf(example)], minLength: 1 };
  if (!Object.hasOwn(DATE_FORMATS, name))
    return refuse(
      `the matcher "${name}" cannot be turned into a schema`,
      'Match this value by its type or by a regex.',
    );
  const format = text('format') || text(name);
  return format ? matching(`^${datePattern(format)}$`) : { type: ['string'], format: DATE_FORMATS[name] };
}

function datePattern(format: string): string {
  return format.replace(/'([^']*)'|([A-Za-z])\2*|./g, (run: string, quoted?: string, letter?: string) => {
    if (!letter)
      return run === '[' ? '(?:' : run === ']' ? ')?' : literally(quoted === '' ? "'" : (quoted ?? run));
    if (letter === 'M' && run.length > 2) return '\\p{L}+';
    return DATE_RANGES[run] ?? DATE_LETTERS[letter] ?? (run.length === 1 ? '\\d+' : `\\d{${run.length}}`);
  });
}

function literally(text: string): string {
  return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}

function defined(node: Keywords): Keywords {
  return Object.fromEntries(Object.entries(node).filter(([, value]) => value !== undefined));
}
