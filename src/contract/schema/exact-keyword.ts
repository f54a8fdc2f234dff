import type { FuncKeywordDefinition } from 'ajv';
import { compareNumbers, isMultipleOf, literalOf, toDouble } from '../../core/json/number.ts';
import { canonical, stringifyJson } from '../../core/json/stringify.ts';
import {
  ExactNumber,
  isNumber,
  isObject,
  type Json,
  type JsonNumber,
  member,
  members,
} from '../../core/json/value.ts';
import type { Keywords } from './node.ts';
import { matchesAsText } from './patterns/number-pattern.ts';

/** A rule that ajv would get wrong, since it sees doubles and compares objects by their constructors. */
export interface ExactRule {
  keyword: keyof Keywords;
  message: string;
  holds(value: Json): boolean;
}

const BOUNDS = [
  ['minimum', '>=', (order: number) => order >= 0],
  ['maximum', '<=', (order: number) => order <= 0],
  ['exclusiveMinimum', '>', (order: number) => order > 0],
  ['exclusiveMaximum', '<', (order: number) => order < 0],
] as const;

export function exactRules(node: Keywords): ExactRule[] {
  const rules: ExactRule[] = [];
  const onNumbers = (
    keyword: keyof Keywords,
    message: string,
    holds: (value: JsonNumber) => boolean,
  ): void => {
    rules.push({ keyword, message, holds: (value) => !isNumber(value) || holds(value) });
  };
  for (const [keyword, sign, accepts] of BOUNDS) {
    const bound = node[keyword];
    if (bound === undefined || (typeof bound === 'number' && Math.abs(bound) <= Number.MAX_SAFE_INTEGER))
      continue;
    onNumbers(keyword, `must be ${sign} ${literalOf(bound)}`, (value) =>
      accepts(compareNumbers(value, bound)),
    );
  }
  const { multipleOf, numberPattern } = node;
  if (numberPattern !== undefined)
    onNumbers('numberPattern', `must match pattern "${numberPattern}"`, (n) =>
      matchesAsText(n, numberPattern),
    );
  if (multipleOf !== undefined) {
    onNumbers('multipleOf', `must be a multiple of ${literalOf(multipleOf)}`, (n) =>
      isMultipleOf(n, multipleOf),
    );
  }
  if (node.enum && (node.enum.length === 0 || !node.enum.every(isSimple)))
    rules.push(oneOfValues('enum', node.enum));
  if (node.const !== undefined && !isSimple(node.const)) rules.push(oneOfValues('const', [node.const]));
  if (node.uniqueItems) {
    const holds = (value: Json): boolean =>
      !Array.isArray(value) || new Set(value.map((item) => canonical(item))).size === value.length;
    rules.push({ keyword: 'uniqueItems', message: 'must not repeat an item', holds });
  }
  return rules;
}

export function describeChoices(values: Json[]): string {
  const shown = values.slice(0, 8).map(stringifyJson).join(', ');
  return values.length === 1
    ? `must be ${shown}`
    : `must be one of ${shown}${values.length > 8 ? ', …' : ''}`;
}

function isSimple(value: Json): boolean {
  return typeof value === 'number' ? Math.abs(value) < 2 ** 53 : value === null || typeof value !== 'object';
}

function oneOfValues(keyword: 'enum' | 'const', values: Json[]): ExactRule {
  const keys = new Set(values.map((value) => canonical(value)));
  return { keyword, message: describeChoices(values), holds: (value) => keys.has(canonical(value)) };
}

const originals = new WeakMap<object, Json>();

/** The value as ajv needs it. Each container that had to be copied remembers its original. */
export function withDoubles(value: Json): Json {
  if (value instanceof ExactNumber)
    return Math.max(-Number.MAX_VALUE, Math.min(toDouble(value), Number.MAX_VALUE));
  if (!holdsExactNumber(value)) return value;
  const entries = members(value).map(([key, child]) => [key, withDoubles(child)] as const);
  const copy = Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
  originals.set(copy, value);
  return copy;
}

function holdsExactNumber(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (!isObject(value)) return value instanceof ExactNumber || value.some(holdsExactNumber);
  for (const key in value) if (holdsExactNumber(value[key] as Json)) return true;
  return false;
}

/** The keyword `exact: N` applies the Nth list of rules to the value as it was before `withDoubles`. */
export function exactKeyword(ruleLists: ExactRule[][]): FuncKeywordDefinition {
  return {
    keyword: 'exact',
    compile(index: number) {
      const validate: ReturnType<NonNullable<FuncKeywordDefinition['compile']>> = (data: Json, context) => {
        const parent = typeof data !== 'string' && context?.parentData && originals.get(context.parentData);
        const value = (parent ? member(parent, String(context?.parentDataProperty)) : data) as Json;
        const broken = ruleLists[index]?.find((rule) => !rule.holds(value));
        validate.errors = broken && [{ keyword: broken.keyword, message: broken.message, params: {} }];
        return !broken;
      };
      return validate;
    },
  };
}
