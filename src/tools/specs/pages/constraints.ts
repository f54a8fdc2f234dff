import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { ExactNumber, type Json } from '../../../core/json/value.ts';

/** A constraint in words, with its value as written: `['at least', '3']`. */
export type Constraint = [words: string, value?: string];

const MOST_VALUES = 12;
const WORDS = {
  const: 'always',
  minimum: 'at least',
  exclusiveMinimum: 'above',
  maximum: 'at most',
  exclusiveMaximum: 'below',
  multipleOf: 'a multiple of',
  minLength: 'length at least',
  maxLength: 'length at most',
  minItems: 'items at least',
  maxItems: 'items at most',
  minProperties: 'keys at least',
  maxProperties: 'keys at most',
  default: 'by default',
} as const;
const TEXT_WORDS = {
  format: 'format',
  pattern: 'matches',
  numberPattern: 'matches',
  contentEncoding: 'encoded as',
  contentMediaType: 'holds',
} as const;
const NOT_SPELT_OUT = [
  'not',
  'if',
  'contains',
  'propertyNames',
  'dependentRequired',
  'contentSchema',
] as const;

export function constraintsOf(node: Keywords): Constraint[] {
  const found: Constraint[] = node.enum ? [oneOf(node.enum)] : [];
  for (const [keyword, words] of Object.entries(WORDS)) {
    const value = node[keyword as keyof typeof WORDS];
    if (value !== undefined) found.push([words, stringifyJson(value)]);
  }
  for (const [keyword, words] of Object.entries(TEXT_WORDS)) {
    const value = node[keyword as keyof typeof TEXT_WORDS];
    if (value !== undefined) found.push([words, value]);
  }
  if (node.uniqueItems) found.push(['no repeats']);
  if (node.additionalProperties === false || node.unevaluatedProperties === false)
    found.push(['no other keys']);
  for (const keyword of NOT_SPELT_OUT)
    if (node[keyword] !== undefined) found.push(["see the schema's", keyword]);
  return found;
}

export function oneOf(values: Json[]): Constraint {
  const texts = [...new Set(values.map(stringifyJson))];
  const more = texts.length > MOST_VALUES ? `, … ${texts.length - MOST_VALUES} more` : '';
  return ['one of', texts.slice(0, MOST_VALUES).join(', ') + more];
}

/** A small schema such as `when`, as JSON. A reference is left as its name. */
export function schemaText(node: SchemaNode): string {
  const plain = (key: string, value: unknown): string => {
    if (key === '$ref' && typeof value === 'object' && value && 'target' in value)
      return JSON.stringify((value as { name?: string }).name);
    if (key === 'type' && Array.isArray(value) && value.length === 1) return JSON.stringify(value[0]);
    if (Array.isArray(value)) return `[${value.map((item) => plain('', item)).join(', ')}]`;
    if (typeof value !== 'object' || value === null || value instanceof ExactNumber)
      return stringifyJson(value as Json);
    const entries = Object.entries(value).filter(([, child]) => child !== undefined);
    return `{${entries.map(([name, child]) => `${JSON.stringify(name)}: ${plain(name, child)}`).join(', ')}}`;
  };
  return plain('', node);
}
