import { type Places, touches } from '../../core/json/places.ts';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { isObject, type Json } from '../../core/json/value.ts';
import { personalDataIn } from '../../core/redact/personal-data.ts';
import type { Contract } from '../contract.ts';
import type { Keywords, SchemaNode } from '../schema/node.ts';
import { validInputs } from '../validity.ts';

/**
 * Schemas for generated input, so that no later stage with `generate: examples` reads an invented value: the
 * fields that reach such a stage unchanged must come from one of its examples.
 */
export function pinnedByLater(inOrder: Contract[]): SchemaNode[] {
  const personal = personalDataIn(inOrder.flatMap(({ redact }) => redact));
  return inOrder.flatMap((contract, index) => {
    if (contract.generate !== 'examples') return [];
    const written = inOrder
      .slice(0, index)
      .flatMap(({ writes, carries }) => [...writes, ...carries.map(({ to }) => to)]);
    // Record these values as real personal data. Generated messages copy them, and they would otherwise count as made up.
    for (const example of contract.examples()) personal?.noteGiven(example);
    const examples = validInputs(contract, contract.examples()).map(({ value }) => value);
    const places = placesRead(contract, examples).filter((place) => !touches(written, place));
    if (places.length === 0 || examples.length === 0) return [];
    const like = (example: Json): Keywords => ({
      allOf: places.map((place) => holdingAt(place, valueAt(example, place))),
    });
    return [{ anyOf: examples.map(like) }];
  });
}

/**
 * The places that a stage reads, taking arrays whole. Without `reads`: every field of the examples except the id,
 * which must vary.
 */
function placesRead({ reads, id }: Contract, examples: Json[]): Places {
  const isItem = (key: string): boolean => /^(\*|\d+)$/.test(key);
  const places = (reads ?? [[]]).map((place) =>
    place.some(isItem) ? place.slice(0, place.findIndex(isItem)) : place,
  );
  if (places.every(({ length }) => length > 0)) return places;
  const keys = new Set(examples.flatMap((example) => (isObject(example) ? Object.keys(example) : [])));
  return [...keys].filter((key) => !id?.some(([first]) => first === key)).map((key) => [key]);
}

function holdingAt(place: Path, value: Json | undefined): SchemaNode {
  return place.reduceRight<SchemaNode>(
    (inner, key) => ({
      properties: { [key]: inner },
      ...(value !== undefined && { type: ['object'], required: [key] }),
    }),
    value !== undefined && { const: value },
  );
}
