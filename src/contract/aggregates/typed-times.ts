import type { Path } from '../../core/json/pointer.ts';
import { hintOf } from '../../io/formats/hint.ts';
import { meaningOf } from '../schema/native/native.ts';
import type { SchemaNode } from '../schema/node.ts';
import type { Aggregation } from './aggregation.ts';

/** A timestamp of Avro or Protobuf is spelt as a date-time, whichever unit it has on the wire and in the contract. */
export function withTypedTimes(aggregation: Aggregation, input: SchemaNode, output: SchemaNode): Aggregation {
  const { time, pane } = aggregation;
  return {
    ...aggregation,
    time: time && isTimeAt(input, time.at) ? { ...time, unit: 'date-time' } : time,
    pane: isTimeAt(output, pane.start ?? pane.end) ? { ...pane, unit: 'date-time' } : pane,
  };
}

function isTimeAt(schema: SchemaNode, path: Path | undefined): boolean {
  const hint = path?.reduce((outer, key) => outer.member(key), hintOf([schema]));
  return hint?.nodes.some((node) => meaningOf(node).isTime) ?? false;
}
