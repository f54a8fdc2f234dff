import { member, members } from '../../core/json/value.ts';
import type { Library, LocatedSchema } from './library.ts';
import type { Keywords, SchemaNode } from './node.ts';
import { normalise } from './normalise.ts';

/** The schema of an AsyncAPI message's headers, with those of its traits. In version 2 a trait overrides its message. */
export function headersOfMessage(message: LocatedSchema, library: Library, version: string): SchemaNode {
  const traits = members(member(message.value, 'traits')).flatMap(([index]) => {
    // In version 2, a trait may also be a list of itself and its variables.
    const trait = library.child(message, 'traits', index, '0') ?? library.child(message, 'traits', index);
    return trait ? [library.dereferenced(trait)] : [];
  });
  const weakestFirst = version.startsWith('2') ? [message, ...traits] : [...traits, message];
  return weakestFirst
    .flatMap((each) => library.child(each, 'headers') ?? [])
    .map((headers) => normalise(headers, library))
    .reduce(merged, true);
}

/** As JSON Merge Patch, which AsyncAPI prescribes, except that a header that either side requires stays required. */
function merged(weaker: SchemaNode, stronger: SchemaNode): SchemaNode {
  const [under, over] = [followed(weaker), followed(stronger)];
  if (under === true || under === over) return stronger;
  if (over === true) return weaker;
  if (under === false || over === false) return stronger;
  const both: Keywords = { ...under, ...over };
  if (under.required && over.required) both.required = [...new Set([...under.required, ...over.required])];
  if (under.allOf && over.allOf) both.allOf = [...under.allOf, ...over.allOf];
  if (under.properties && over.properties) {
    const earlier = new Map(Object.entries(under.properties));
    const later = Object.entries(over.properties).map(([name, schema]) => [
      name,
      merged(earlier.get(name) ?? true, schema),
    ]);
    both.properties = Object.fromEntries([...earlier, ...later]);
  }
  return both;
}

function followed(node: SchemaNode): SchemaNode {
  return typeof node === 'object' && node.$ref ? followed(node.$ref.target) : node;
}
