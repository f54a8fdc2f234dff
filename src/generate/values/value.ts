import type { SchemaNode } from '../../contract/schema/node.ts';
import { accepts, violation } from '../../contract/schema/validator.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { randomOf } from './random.ts';
import { LEAN, type Obstacle, type Style, VARIED } from './search.ts';
import { narrowed, shapeOf } from './shape.ts';
import { solve } from './solve.ts';

/** An obstacle is where the search gave up. It does not prove that no value exists. */
export type Generated = { value: Json; obstacle?: undefined } | { value?: undefined; obstacle: Obstacle };

const ANYTHING = shapeOf();
const RETRIES: Style[] = [
  LEAN,
  ...[0, 0.2, 0.5, 0, 0.1, 0.9].map((optional) => ({ ...VARIED, optional, shuns: () => false })),
];

/** A value that the validator accepts, or what stood in the way. It depends only on the arguments. */
export function generateValue(schema: SchemaNode, seed: number, style: Style = VARIED): Generated {
  const shape = narrowed(ANYTHING, schema);
  const random = randomOf(seed);
  let obstacle: Obstacle | undefined;
  for (const each of [style, ...RETRIES]) {
    const { value, obstacle: met } = solve(
      shape,
      random,
      each === style ? style : { ...each, mayStray: style.mayStray },
    );
    if (value !== undefined && accepts(schema, value)) return { value };
    obstacle ??= value === undefined ? met : violation(schema, value);
  }
  const example = shape.nodes.flatMap((node) => node.examples ?? []).find((each) => accepts(schema, each));
  return example === undefined ? { obstacle: obstacle as Obstacle } : { value: example };
}

export function describeObstacle({ keyword, path }: Obstacle): string {
  return `"${keyword}" is in the way at ${formatPointer(path) || 'the top'}`;
}
