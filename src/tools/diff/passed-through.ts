// Works out a schema for a stage's output from its input schema and the places that the stage may change.
import { type Contract, placesWaived, waiverOf } from '../../contract/contract.ts';
import { holding, not } from '../../contract/schema/compose.ts';
import { declaredKeys, mentionedKeys, requiredKeys, schemasOfKey } from '../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { patternTest } from '../../contract/schema/patterns/pattern.ts';
import { coversAll, type Places, placesWithin } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { fits } from '../../generate/values/fits.ts';
import { conjuncts, inPlace, unconstrained } from './compose.ts';
import { rulesOf } from './schemas/rules.ts';

const INDEX = /^(\*|\d+)$/;
/** The keywords that look at the keys they name, and at nothing else of an object. */
const BY_NAME = [
  '$ref',
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'type',
  'properties',
  'required',
  'dependentRequired',
  'dependentSchemas',
];

/** The places that the `passthrough` law lets a stage change. */
export function freePlaces(contract: Contract): Places {
  const { kind, writes, volatile, carries } = contract;
  if (kind === 'aggregate' || waiverOf(contract, 'passthrough')) return [[]];
  return [...writes, ...volatile, ...carries.map(({ to }) => to), ...placesWaived(contract, 'passthrough')];
}

/** A schema for the stage's output: its declared one, plus whatever `known` says of the input fields that pass through. */
export function afterStage(known: SchemaNode, contract: Contract): SchemaNode {
  const { when, keeps = true, carries, volatile } = contract;
  const places = freePlaces(contract);
  const isHeld =
    contract.kind !== 'aggregate' && !contract.waivers.some(({ name }) => name === 'passthrough');
  const worked = (schemas: SchemaNode[]): SchemaNode => ({
    allOf: [
      loosened(schemas, places),
      ...(isHeld ? carries : []).map(({ from, to }) =>
        carried(schemas, from, to, to.reduce(placesWithin, volatile)),
      ),
    ],
  });
  // Treating messages outside `when` separately doubles the schema, so do it only for nested writes, where `when`
  // may guarantee that the parent exists.
  const isSplit = isHeld && when !== undefined && places.some((place) => place.length > 1);
  const kept = isSplit ? { anyOf: [{ allOf: [known, not(when)] }, worked([known, when])] } : worked([known]);
  const isFilteredAlone = places.length === 0 && when === undefined && !waiverOf(contract, 'no-loss');
  return { allOf: [contract.output, kept, isFilteredAlone ? keeps : true] };
}

function carried(schemas: SchemaNode[], from: Path, to: Path, free: Places): SchemaNode {
  let source = schemas;
  for (const key of from) {
    const nodes = conjuncts(source);
    const isObject = nodes.some(({ type }) => type?.length === 1 && type[0] === 'object');
    if (!isObject || !requiredKeys(nodes).includes(key)) return true;
    source = schemasOfKey(nodes, key);
  }
  if (to.some((key) => INDEX.test(key))) return true;
  return to.reduceRight((inner, key) => holding(key, inner), loosened(source, free));
}

/** A schema for a value that fitted `schemas` and may since have been changed in `places`, but nowhere else. */
export function loosened(schemas: SchemaNode[], places: Places, mayBeAbsent = false): SchemaNode {
  if (coversAll(places)) return true;
  if (places.length === 0) return { allOf: schemas };
  const existing = changedInside(schemas, places);
  // Writing `/a/b` may create `/a` if it was absent or null.
  const mayBeMade = mayBeAbsent || schemas.every((schema) => fits(schema, null));
  return mayBeMade ? { anyOf: [existing, made(places)] } : existing;
}

function made(places: Places): SchemaNode {
  if (coversAll(places)) return true;
  const keys = places.map(([key]) => key as string);
  const inner = (key: string): SchemaNode => made(placesWithin(places, key));
  return {
    type: keys.some((key) => INDEX.test(key)) ? ['object', 'array'] : ['object'],
    properties: Object.fromEntries(keys.filter((key) => key !== '*').map((key) => [key, inner(key)])),
    additionalProperties: keys.includes('*') && inner('*'),
  };
}

function changedInside(schemas: SchemaNode[], places: Places): SchemaNode {
  const nodes = conjuncts(schemas);
  const named = places.map(([key]) => key as string).filter((key) => key !== '*');
  const isTouched = (key: string): boolean => placesWithin(places, key).length > 0;
  const touched = [...new Set([...named, ...declaredKeys(nodes)])].filter(isTouched);
  const required = requiredKeys(nodes);
  const members = touched.map((key) => [
    key,
    loosened(schemasOfKey(nodes, key), placesWithin(places, key), !required.includes(key)),
  ]);
  return {
    required: required.filter((key) => !coversAll(placesWithin(places, key))),
    properties: Object.fromEntries(members),
    allOf: nodes.flatMap((node) => [
      untouchedPart(node, touched, places),
      ...logicOf(node, places, required, isTouched),
    ]),
  };
}

/** The node's own keywords, less those that a change could break. */
function untouchedPart(node: Keywords, touched: string[], places: Places): Keywords {
  const inEach = placesWithin(places, '*');
  const inItems = places.filter(([key]) => INDEX.test(key as string)).map((place) => place.slice(1));
  const isScalar = (value: Json): boolean => typeof value !== 'object' || value === null;
  const part: Keywords = {};
  for (const { keyword, about, schema } of rulesOf(node)) {
    const isListing =
      (keyword === 'enum' || keyword === 'const') && (schema.enum ?? [schema.const as Json]).every(isScalar);
    const isSafe = about === 'string' || about === 'number' || keyword === 'type' || keyword === 'format';
    if (isListing || isSafe || (about === 'array' && inItems.length === 0 && keyword !== 'unevaluatedItems'))
      part.allOf = [...(part.allOf ?? []), schema];
  }
  const item = (schema: SchemaNode): SchemaNode => loosened([schema], inItems);
  if (inItems.length > 0 && !coversAll(inItems)) {
    const { prefixItems, items = true, minItems, maxItems } = node;
    Object.assign(part, { items: item(items) }, prefixItems && { prefixItems: prefixItems.map(item) });
    Object.assign(part, { minItems: minItems ?? 0 }, maxItems !== undefined && { maxItems });
  }
  const patterns = Object.entries(node.patternProperties ?? {}).map(([pattern, schema]) => [
    pattern,
    touched.some((key) => patternTest(pattern)(key)) || loosened([schema], inEach, true),
  ]);
  part.properties = { ...node.properties, ...unconstrained(touched) };
  if (patterns.length > 0) part.patternProperties = Object.fromEntries(patterns);
  if (node.additionalProperties !== undefined)
    part.additionalProperties = loosened([node.additionalProperties], inEach, true);
  return part;
}

function logicOf(
  node: Keywords,
  places: Places,
  required: string[],
  isTouched: (key: string) => boolean,
): SchemaNode[] {
  const either = (branches: SchemaNode[]): SchemaNode => ({
    anyOf: branches.map((branch) => changedInside([branch, { required }], places)),
  });
  return rulesOf(node).flatMap(({ keyword, schema }): SchemaNode[] => {
    if (!['anyOf', 'oneOf', 'not', 'if', 'dependentRequired', 'dependentSchemas'].includes(keyword))
      return [];
    const constraining = inPlace([schema]);
    const isApart =
      ![...mentionedKeys(constraining)].some(isTouched) &&
      constraining.every((each) => rulesOf(each).every((rule) => BY_NAME.includes(rule.keyword)));
    if (isApart) return [schema];
    if (schema.if === undefined)
      return keyword === 'anyOf' || keyword === 'oneOf' ? [either(schema[keyword] ?? [])] : [];
    return [
      either([{ allOf: [schema.if, schema.then ?? true] }, { allOf: [not(schema.if), schema.else ?? true] }]),
    ];
  });
}
