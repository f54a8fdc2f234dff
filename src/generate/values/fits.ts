import { branchesFor } from '../../contract/schema/branch-index.ts';
import { namedSchemas } from '../../contract/schema/members.ts';
import type { Keywords, SchemaNode, TypeName } from '../../contract/schema/node.ts';
import { matchesAsText } from '../../contract/schema/patterns/number-pattern.ts';
import { patternTest } from '../../contract/schema/patterns/pattern.ts';
import { ReferenceBudget } from '../../contract/schema/references.ts';
import { accepts, acceptsContent } from '../../contract/schema/validator.ts';
import { memo, memoByPair } from '../../core/json/memo.ts';
import { compareNumbers, isMultipleOf, toDouble } from '../../core/json/number.ts';
import { canonical } from '../../core/json/stringify.ts';
import {
  isContainer,
  isNumber,
  isObject,
  type Json,
  type JsonNumber,
  type JsonObject,
  typeOf,
} from '../../core/json/value.ts';
import { hasFormat } from './formats.ts';

const allowance = new ReferenceBudget();
let isJudging = false;

/**
 * Steers the search, which asks about thousands of subschemas a few times each: compiling them all would cost more
 * than the search. The validator has the last word on every finished value. `known` is a value that already fits:
 * the parts that the two share are not looked at.
 */
export function fits(node: SchemaNode | undefined, value: Json, known?: Json): boolean {
  if (typeof node !== 'object') return node !== false;
  if (value === known) return true;
  if (isJudging) return judge(node, value, known);
  isJudging = true;
  try {
    return allowance.within((root, whole) => judge(root, whole, known), node, value);
  } catch (error) {
    // Compiled code takes less stack for each level.
    if (error instanceof RangeError) return accepts(node, value);
    throw error;
  } finally {
    isJudging = false;
  }
}

/** How many `$ref`s `fits` has followed, as a measure of its work. */
export function referencesFollowed(): number {
  return allowance.spent;
}

function judge(node: Keywords, value: Json, known?: Json): boolean {
  if (node.$ref) allowance.spend(node.$ref);
  return (
    plainMisfit(node, value, known) === undefined &&
    fits(node.$ref?.target, value, known) &&
    (node.allOf?.every((part) => fits(part, value, known)) ?? true) &&
    logicMisfit(node, value) === undefined
  );
}

const containerFits = memoByPair((node: Keywords, value: JsonObject | Json[]) => fits(node, value));

/**
 * False only if `before` fits and `after` does not. Parts that the two share are checked once, which makes many small
 * edits cheap.
 */
export function staysFit(node: SchemaNode, before: Json, after: Json): boolean {
  const didFit =
    typeof node === 'object' && isContainer(before) ? containerFits(node, before) : fits(node, before);
  return !didFit || fits(node, after, before);
}

/** The first simple keyword (type, range, length, members) that the value breaks. */
export function plainMisfit(node: Keywords, value: Json, known?: Json): string | undefined {
  if (node.type && !node.type.some((type) => hasType(value, type))) return 'type';
  if (node.const !== undefined && !equal(node.const, value)) return 'const';
  if (node.enum && !isAmong(node.enum, value)) return 'enum';
  if (typeof value === 'string') return textMisfit(node, value);
  if (isNumber(value)) return numberMisfit(node, value);
  if (Array.isArray(value)) return arrayMisfit(node, value);
  return isObject(value) ? objectMisfit(node, value, isObject(known) ? known : undefined) : undefined;
}

/** The first logical keyword (`not`, `oneOf`, `if`, `contains` and so on) that the value breaks. */
export function logicMisfit(node: Keywords, value: Json): string | undefined {
  if (node.not !== undefined && fits(node.not, value)) return 'not';
  if (node.anyOf && !branchesFor(node.anyOf, value).some((branch) => fits(branch, value))) return 'anyOf';
  if (node.oneOf && branchesFor(node.oneOf, value).filter((branch) => fits(branch, value)).length !== 1)
    return 'oneOf';
  if (node.if !== undefined && !fits(fits(node.if, value) ? node.then : node.else, value)) return 'if';
  if (Array.isArray(value)) {
    if (node.contains !== undefined) {
      const count = value.filter((item) => fits(node.contains, item)).length;
      if (count < (node.minContains ?? 1) || count > (node.maxContains ?? Infinity)) return 'contains';
    }
    if (node.unevaluatedItems !== undefined && !accepts(node, value)) return 'unevaluatedItems';
  }
  if (!isObject(value)) return undefined;
  for (const key in node.dependentRequired) {
    if (Object.hasOwn(value, key) && node.dependentRequired[key]?.some((name) => !Object.hasOwn(value, name)))
      return 'dependentRequired';
  }
  for (const key in node.dependentSchemas)
    if (Object.hasOwn(value, key) && !fits(node.dependentSchemas[key], value)) return 'dependentSchemas';
  if (node.unevaluatedProperties !== undefined && !accepts(node, value)) return 'unevaluatedProperties';
  return undefined;
}

const setOf = memo((values: Json[]) => new Set(values));

/** Constant time for a scalar, as the list is cached as a set. The list must not change after the first call. */
export function isAmong(values: Json[], value: Json): boolean {
  return typeof value === 'object' ? values.some((each) => equal(each, value)) : setOf(values).has(value);
}

export function equal(left: Json, right: Json): boolean {
  if (typeof left !== 'object' || typeof right !== 'object') return left === right;
  return canonical(left) === canonical(right);
}

export function hasType(value: Json, type: TypeName): boolean {
  return type === 'integer' ? isNumber(value) && Number.isInteger(toDouble(value)) : typeOf(value) === type;
}

/** In code points, as JSON Schema counts. */
export function lengthOf(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
}

function textMisfit(node: Keywords, text: string): string | undefined {
  if (node.minLength !== undefined && lengthOf(text) < node.minLength) return 'minLength';
  if (node.maxLength !== undefined && lengthOf(text) > node.maxLength) return 'maxLength';
  if (node.pattern !== undefined && !patternTest(node.pattern)(text)) return 'pattern';
  if (node.assertsContent && !acceptsContent(node, text)) return 'contentSchema';
  return node.format === undefined || hasFormat(node.format, text) ? undefined : 'format';
}

function numberMisfit(node: Keywords, number: JsonNumber): string | undefined {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, numberPattern, format } = node;
  if (minimum !== undefined && compareNumbers(number, minimum) < 0) return 'minimum';
  if (maximum !== undefined && compareNumbers(number, maximum) > 0) return 'maximum';
  if (exclusiveMinimum !== undefined && compareNumbers(number, exclusiveMinimum) <= 0)
    return 'exclusiveMinimum';
  if (exclusiveMaximum !== undefined && compareNumbers(number, exclusiveMaximum) >= 0)
    return 'exclusiveMaximum';
  if (multipleOf !== undefined && !isMultipleOf(number, multipleOf)) return 'multipleOf';
  if (numberPattern !== undefined && !matchesAsText(number, numberPattern)) return 'numberPattern';
  return format === undefined || hasFormat(format, toDouble(number)) ? undefined : 'format';
}

function arrayMisfit(node: Keywords, items: Json[]): string | undefined {
  if (items.length < (node.minItems ?? 0)) return 'minItems';
  if (items.length > (node.maxItems ?? Infinity)) return 'maxItems';
  if (node.uniqueItems && new Set(items.map((item) => canonical(item))).size < items.length)
    return 'uniqueItems';
  return items.every((item, index) => fits(node.prefixItems?.[index] ?? node.items, item))
    ? undefined
    : 'items';
}

function objectMisfit(node: Keywords, object: JsonObject, known?: JsonObject): string | undefined {
  if (node.required?.some((key) => !Object.hasOwn(object, key))) return 'required';
  const keys = Object.keys(object);
  if (keys.length < (node.minProperties ?? 0)) return 'minProperties';
  if (keys.length > (node.maxProperties ?? Infinity)) return 'maxProperties';
  for (const key of keys) {
    const child = object[key] as Json;
    const knownChild = known && Object.hasOwn(known, key) ? known[key] : undefined;
    if (child === knownChild) continue;
    const named = namedSchemas(node, key);
    if (!fits(node.propertyNames, key)) return 'propertyNames';
    if (named.length === 0 && !fits(node.additionalProperties, child, knownChild))
      return 'additionalProperties';
    for (const schema of named) if (!fits(schema, child, knownChild)) return 'properties';
  }
  return undefined;
}
