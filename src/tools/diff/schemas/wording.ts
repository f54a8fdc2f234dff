import { listedBy } from '../../../contract/schema/members.ts';
import type { Keywords } from '../../../contract/schema/node.ts';
import { violation } from '../../../contract/schema/validator.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { type Json, typeOf } from '../../../core/json/value.ts';
import { fits } from '../../../generate/values/fits.ts';
import type { Rule } from './rules.ts';

/** Display names: `from` for the schema whose values are sent, and `to` for the one that must accept them. */
export interface Sides {
  from: string;
  to: string;
}

const LIMITS: Partial<Record<keyof Keywords, string>> = {
  minimum: 'to be at least #',
  maximum: 'to be at most #',
  exclusiveMinimum: 'to be above #',
  exclusiveMaximum: 'to be below #',
  multipleOf: 'to be a multiple of #',
  minLength: 'to have a length of at least #',
  maxLength: 'to have a length of at most #',
  minItems: 'to have a length of at least #',
  maxItems: 'to have a length of at most #',
  minProperties: 'to have a field count of at least #',
  maxProperties: 'to have a field count of at most #',
  pattern: 'to match #',
  numberPattern: 'to match #',
  format: 'to have the format #',
};
const TYPE_WORDS = {
  null: 'null',
  boolean: 'a boolean',
  string: 'a string',
  number: 'a number',
  integer: 'an integer',
  array: 'an array',
  object: 'an object',
};

/** How a rule of one schema refuses a value that the `others` allow at the same place. */
export function describeRule(
  { keyword, schema }: Rule,
  others: Keywords[],
  value: Json,
  { from, to }: Sides,
): string {
  const limit = LIMITS[keyword];
  if (limit) {
    const spell = (node: Keywords): string => stringifyJson(node[keyword] as Json);
    const before = others.find((node) => node[keyword] !== undefined);
    const had = before ? `has ${spell(before)}` : `has no "${keyword}"`;
    return `${to} needs it ${limit.replace('#', () => spell(schema))}; ${from} ${had}.`;
  }
  switch (keyword) {
    case 'type': {
      const types = (schema.type ?? []).map((type) => TYPE_WORDS[type]).join(' or ');
      const isFraction = typeOf(value) === 'number' && schema.type?.includes('integer');
      return `${to} needs ${types}; ${from} allows ${isFraction ? 'a fraction' : TYPE_WORDS[typeOf(value)]}.`;
    }
    case 'const':
    case 'enum': {
      const lost = listedBy(others)?.filter(
        (each) => others.every((node) => fits(node, each)) && !fits(schema, each),
      );
      return lost?.length
        ? `${to} refuses ${some(lost)}, which ${from} allows.`
        : `${to} allows only ${some(listedBy([schema]) ?? [])}; ${from} allows other values.`;
    }
    case 'required':
      return `${to} requires it; ${from} allows it to be missing.`;
    case 'uniqueItems':
      return `${to} needs the items to differ; ${from} allows repeats.`;
    case 'dependentRequired':
      return `${to} requires ${Object.entries(schema.dependentRequired ?? {})
        .map(([key, names]) => `${some(names)} beside ${stringifyJson(key)}`)
        .join(', ')}; ${from} does not.`;
    case 'anyOf':
    case 'oneOf': {
      const matches = (schema[keyword] ?? []).filter((branch) => fits(branch, value)).length;
      return matches > 1
        ? `A value that ${from} allows fits ${matches} branches of the "oneOf" in ${to}, which takes exactly one.`
        : `A value that ${from} allows fits no branch of the "${keyword}" in ${to}.`;
    }
    case 'not':
      return `${to} rules out, with "not", a value that ${from} allows.`;
    case 'propertyNames':
      return `${to} refuses a field name that ${from} allows.`;
    default: {
      const broken = violation(schema, value);
      const why = broken ? `: ${formatPointer(broken.path) || 'it'} ${broken.message}` : '';
      return `Through "${keyword}", ${to} refuses a value that ${from} allows${why}.`;
    }
  }
}

export function describeBan(name: string | undefined, { from, to }: Sides): string {
  if (name === undefined) return `${to} allows nothing at all.`;
  return name === '*'
    ? `${to} allows no other fields or items here; ${from} does.`
    : `${to} does not allow it; ${from} does.`;
}

function some(values: Json[]): string {
  const shown = values.slice(0, 8).map(stringifyJson).join(', ') || 'nothing';
  return values.length > 8 ? `${shown} and ${values.length - 8} more` : shown;
}
