import { SetupError } from '../files/setup-error.ts';
import { toDouble } from '../json/number.ts';
import type { Json } from '../json/value.ts';
import type { SchemaNode } from '../schema/node.ts';
import { accepts } from '../schema/validator.ts';

/** An ordinary value of the schema that depends only on the seed. */
export function sampleValue(schema: SchemaNode, seed: number): Json {
  const value = sample(schema, seed);
  if (accepts(schema, value)) return value;
  throw new SetupError('cannot make a value that fits the schema', 'Add "examples" to the schema.');
}

function sample(node: SchemaNode, seed: number): Json {
  if (typeof node === 'boolean') return {};
  if (node.$ref) return sample(node.$ref.target, seed);
  const choices = node.const === undefined ? (node.enum ?? node.examples) : [node.const];
  if (choices?.length) return choices[seed % choices.length] ?? null;
  const type = node.type?.[0] ?? 'object';
  if (type === 'string') return node.format === 'uri' ? `https://example.com/${seed}` : `text-${seed}`;
  if (type === 'number' || type === 'integer') return toDouble(node.minimum ?? 0) + (seed % 2);
  if (type === 'array') return [sample(node.items ?? true, seed)];
  if (type !== 'object') return type === 'boolean' ? seed % 2 === 0 : null;
  return Object.fromEntries(
    Object.entries(node.properties ?? {}).map(([key, child]) => [key, sample(child, seed)]),
  );
}
