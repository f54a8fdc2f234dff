import type { AnySchema, ErrorObject, ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { covers, type Places, touches } from '../json/places.ts';
import { type Path, parsePointer } from '../json/pointer.ts';
import type { Json } from '../json/value.ts';
import { describeChoices, type ExactRule, exactKeyword, exactRules, withDoubles } from './exact-keyword.ts';
import { FORMATS } from './formats.ts';
import {
  HOLDS_SCHEMA,
  HOLDS_SCHEMA_LIST,
  HOLDS_SCHEMA_MAP,
  type Keywords,
  type Reference,
  type SchemaNode,
} from './node.ts';
import { compilePattern } from './pattern.ts';

export interface Violation {
  path: Path;
  keyword: string;
  /** Reads on from the name of the place: "must be string". */
  message: string;
}

type Compiler = (node: Keywords) => ValidateFunction;

interface Names {
  ofRules(rules: ExactRule[]): number;
  ofReference(reference: Reference): string;
}

/** Errors that only sum up those of their branches. */
const SUMMARIES = ['anyOf', 'oneOf', 'if'];
const ANNOTATIONS = ['title', 'description', 'default', 'examples', 'contentSchema'];

const firstError = compiler(false);
let everyError: Compiler | undefined;

/** Any node may be asked, and is compiled the first time. */
export function accepts(node: SchemaNode, value: Json): boolean {
  return typeof node === 'boolean' ? node : run(firstError(node), value);
}

/** Why the value does not fit, `excused` places aside. In a union, the branch that matched furthest explains it. */
export function violation(node: SchemaNode, value: Json, excused: Places = []): Violation | undefined {
  if (typeof node === 'boolean')
    return node ? undefined : { path: [], keyword: 'false', message: 'is not allowed' };
  const validate = excused.length === 0 ? firstError(node) : (everyError ??= compiler(true))(node);
  if (run(validate, value)) return undefined;
  return (validate.errors ?? [])
    .map(describe)
    .filter(
      ({ path, keyword }) =>
        !covers(excused, path) && !(SUMMARIES.includes(keyword) && touches(excused, path)),
    )
    .reduce<Violation | undefined>(
      (best, next) => (best && best.path.length >= next.path.length ? best : next),
      undefined,
    );
}

function run(validate: ValidateFunction, value: Json): boolean {
  // The holder gives a bare number a parent, through which the exact keyword finds its digits.
  const holder = withDoubles([value]) as Json[];
  const context = {
    instancePath: '',
    parentData: holder,
    parentDataProperty: 0,
    rootData: holder,
    dynamicAnchors: {},
  };
  return validate(holder[0], context);
}

function describe({ instancePath, keyword, params, message = 'is not valid' }: ErrorObject): Violation {
  const path = parsePointer(instancePath);
  const unknown: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  if (typeof unknown === 'string')
    return { path: [...path, unknown], keyword, message: 'is not an allowed field' };
  if (keyword === 'required')
    return { path: [...path, String(params.missingProperty)], keyword, message: 'is required' };
  if (params.allowedValues)
    return { path, keyword, message: describeChoices(params.allowedValues as Json[]) };
  if ('allowedValue' in params)
    return { path, keyword, message: describeChoices([params.allowedValue as Json]) };
  return { path, keyword, message: keyword === 'false schema' ? 'is not allowed' : message };
}

function compiler(allErrors: boolean): Compiler {
  const ruleLists: ExactRule[][] = [];
  const ids = new Map<Reference, string>();
  const validators = new WeakMap<Keywords, ValidateFunction>();
  const ajv = new Ajv2020({
    allErrors,
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    ownProperties: true,
    inlineRefs: false,
    formats: FORMATS,
    keywords: [exactKeyword(ruleLists)],
    code: {
      optimize: false,
      regExp: Object.assign((source: string) => compilePattern(source), { code: '' }),
    },
  });
  return (node) => {
    const known = validators.get(node);
    if (known) return known;
    const unregistered: Reference[] = [];
    const names: Names = {
      ofRules: (rules) => ruleLists.push(rules) - 1,
      ofReference(reference) {
        if (!ids.has(reference)) {
          ids.set(reference, `schema-${ids.size}`);
          unregistered.push(reference);
        }
        return ids.get(reference) as string;
      },
    };
    const schema = forAjv(node, names);
    for (const reference of unregistered)
      ajv.addSchema({ allOf: [forAjv(reference.target, names)] }, ids.get(reference));
    const validate = ajv.compile(schema);
    validators.set(node, validate);
    return validate;
  };
}

function forAjv(node: SchemaNode, names: Names): AnySchema {
  if (typeof node === 'boolean') return node;
  const convert = (child: SchemaNode): AnySchema => forAjv(child, names);
  if (node.if !== undefined && node.unevaluatedProperties !== undefined) return convert(withoutIf(node));
  const schema: Record<string, unknown> = { ...node };
  for (const keyword of HOLDS_SCHEMA)
    if (node[keyword] !== undefined) schema[keyword] = convert(node[keyword]);
  for (const keyword of HOLDS_SCHEMA_LIST) if (node[keyword]) schema[keyword] = node[keyword].map(convert);
  for (const keyword of HOLDS_SCHEMA_MAP) {
    const entries = Object.entries(node[keyword] ?? {});
    if (node[keyword])
      schema[keyword] = Object.fromEntries(entries.map(([name, child]) => [name, convert(child)]));
  }
  // ajv passes over a property named __proto__, but not a pattern that matches it.
  const proto = Object.entries(node.properties ?? {}).find(([name]) => name === '__proto__');
  if (proto)
    schema.patternProperties = { ...(schema.patternProperties as object), '^__proto__$': convert(proto[1]) };
  // ajv lets an empty array pass "contains" once an array before it has.
  if (node.contains !== undefined) schema.minItems = Math.max(node.minItems ?? 0, node.minContains ?? 1);
  if (node.$ref) schema.$ref = names.ofReference(node.$ref);
  const rules = exactRules(node);
  for (const keyword of [...ANNOTATIONS, ...rules.map((rule) => rule.keyword)]) delete schema[keyword];
  if (rules.length > 0) schema.exact = names.ofRules(rules);
  return schema;
}

/** ajv loses track of what an `if` has evaluated, but not of what a union has. */
function withoutIf({
  if: condition = true,
  then = true,
  else: otherwise = true,
  ...rest
}: Keywords): Keywords {
  const either = { anyOf: [{ allOf: [condition, then] }, { allOf: [{ not: condition }, otherwise] }] };
  return { ...rest, allOf: [...(rest.allOf ?? []), either] };
}
