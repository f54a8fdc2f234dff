import type { Contract } from '../../contract/contract.ts';
import { memo } from '../../core/json/memo.ts';
import type { Places } from '../../core/json/places.ts';
import { formatPointer, type Path, startsWith } from '../../core/json/pointer.ts';
import { type SchemaField, schemaFields } from './schema-fields.ts';

export type Extent = 'all' | 'part' | 'none';

/** A field, and what one contract does with it. */
export interface Field extends SchemaField {
  pointer: string;
  /** Set if the output schema describes the field differently. */
  asOutput?: SchemaField;
  /** Set if only the input schema, or only the output schema, has the field. */
  only?: 'input' | 'output';
  /** `maybe`: the contract does not limit what it reads. */
  read: Extent | 'maybe';
  written: Extent;
  passes: boolean;
  isVolatile: boolean;
  isRedacted: boolean;
  carriedFrom: string[];
  carriedTo: string[];
}

export function namedPlaces(contract: Contract): Places {
  const carried = contract.carries.flatMap(({ to, from }) => [to, from]);
  return [
    ...(contract.reads ?? []),
    ...tested(contract),
    ...contract.writes,
    ...carried,
    ...contract.redact,
  ].filter((path) => path.length > 0);
}

export function contractFields(contract: Contract): { fields: Field[]; isCut: boolean } {
  const named = namedPlaces(contract);
  const input = schemaFields(contract.input, named);
  const output = contract.output === contract.input ? input : schemaFields(contract.output, named);
  const [inputs, outputs] = [byPointer(input.fields), byPointer(output.fields)];
  const all = byPointer([...input.fields, ...output.fields, ...named.map(undeclared)]);
  const isCut = input.isCut || output.isCut;
  const fields = [...all].map(([pointer, field]): Field => {
    const [before, after] = [inputs.get(pointer), outputs.get(pointer)];
    const differs = before && after && JSON.stringify(before) !== JSON.stringify(after);
    const only = isCut || Boolean(before) === Boolean(after) ? undefined : before ? 'input' : 'output';
    return { ...useOf(contract, field), asOutput: differs ? after : undefined, only };
  });
  return { fields, isCut };
}

/** A field that no schema describes. */
export function undeclared(path: Path): SchemaField {
  return { path, type: 'not in the schema', constraints: [], variants: [], description: '' };
}

export function useOf(contract: Contract, field: SchemaField): Field {
  const { path } = field;
  const written = extentOf(contract.writes, path);
  const read = extentOf([...(contract.reads ?? []), ...tested(contract)], path);
  const carried = (here: 'to' | 'from', there: 'to' | 'from'): string[] =>
    contract.carries
      .filter((pair) => startsWith(path, pair[here]))
      .map((pair) => formatPointer([...pair[there], ...path.slice(pair[here].length)]));
  return {
    ...field,
    pointer: formatPointer(path),
    read: read === 'none' && !contract.reads ? 'maybe' : read,
    written,
    passes: written === 'none' && contract.kind !== 'aggregate',
    isRedacted: extentOf(contract.redact, path) === 'all',
    isVolatile: extentOf(contract.volatile, path) === 'all',
    carriedFrom: carried('to', 'from'),
    carriedTo: carried('from', 'to'),
  };
}

/** The places that `when` and `keeps` test. A stage must read them, whatever `reads` says. */
const tested = memo((contract: Contract): Places => {
  const paths = [contract.when, contract.keeps].flatMap((schema) =>
    schemaFields(schema ?? true).fields.map(({ path }) => path),
  );
  return paths.filter(
    (path) => !paths.some((other) => other.length > path.length && startsWith(other, path)),
  );
});

function extentOf(places: Places, path: Path): Extent {
  const covers = (place: Path): boolean =>
    place.length <= path.length && place.every((key, at) => key === '*' || key === path[at]);
  const meets = (place: Path): boolean =>
    place.slice(0, path.length).every((key, at) => key === '*' || path[at] === '*' || key === path[at]);
  return places.some(covers) ? 'all' : places.some(meets) ? 'part' : 'none';
}

/** Keeps the first field for each pointer. */
function byPointer(fields: SchemaField[]): Map<string, SchemaField> {
  const found = new Map<string, SchemaField>();
  for (const field of fields)
    if (!found.has(formatPointer(field.path))) found.set(formatPointer(field.path), field);
  return found;
}
