import { SetupError } from '../../contract/files/setup-error.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Json } from '../../core/json/value.ts';
import { FULL, type Style } from './search.ts';
import { describeObstacle, generateValue } from './value.ts';

const ORDINARY: Style = { ...FULL, isVaried: true, span: 1_000_000 };

/** An ordinary value of the schema, with its optional fields and no hazard, that depends only on the seed. */
export function sampleValue(schema: SchemaNode, seed: number): Json {
  const { value, obstacle } = generateValue(schema === true ? ANY_OBJECT : schema, seed, ORDINARY);
  if (obstacle === undefined) return value;
  throw new SetupError(
    `cannot make a value that fits the schema: ${describeObstacle(obstacle)}`,
    'Add "examples" to the schema.',
  );
}

const ANY_OBJECT: SchemaNode = { type: ['object'] };
