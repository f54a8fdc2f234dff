import type { Path } from '../../core/json/pointer.ts';
import { isObject, type Json, members } from '../../core/json/value.ts';
import type { SchemaNode } from '../schema/node.ts';
import type { Aggregation } from './aggregation.ts';

/** A schema that matches the watermark message exactly, with any value for its time. */
export function watermarkSchema(aggregation: Aggregation | undefined): SchemaNode | undefined {
  const shapeOf = (value: Json, [next, ...rest]: Path): SchemaNode => {
    if (next === undefined || !isObject(value)) return true;
    const properties = members(value).map(([key, each]) => [
      key,
      key === next ? shapeOf(each, rest) : { enum: [each] },
    ]);
    return {
      type: ['object'],
      required: Object.keys(value),
      properties: Object.fromEntries(properties),
      additionalProperties: false,
    };
  };
  const { watermark } = aggregation ?? {};
  return watermark && 'message' in watermark ? shapeOf(watermark.message, watermark.at) : undefined;
}
