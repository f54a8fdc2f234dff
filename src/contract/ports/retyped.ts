import { covers } from '../../core/json/places.ts';
import { valueAt, withoutValueAt, withValueAt } from '../../core/json/pointer.ts';
import { isObject, type Json } from '../../core/json/value.ts';
import type { Contract } from '../contract.ts';

/**
 * An output, with each field that came from the input typed as the input's format would type it. A CSV cell does not tell a
 * stage 7 from "7", or null from "", so the stage's choice between them is no damage. Only `output` can demand one of them.
 */
export function retypedAsInput({ codecs, carries, writes }: Contract, output: Json): Json {
  const { format, context } = codecs?.input ?? {};
  const asField = format?.asField;
  if (!asField || !context || !isObject(output)) return output;
  const passed = context.fields
    .filter((key) => !covers(writes, [key]))
    .map((key) => ({ from: [key], to: [key] }));
  return [...passed, ...carries].reduce((value: Json, { from: [key, ...deeper], to }) => {
    if (key === undefined || deeper.length > 0) return value;
    const given = valueAt(value, to);
    const typed = asField(given, key, context);
    if (typed === given) return value;
    return typed === undefined ? withoutValueAt(value, to) : withValueAt(value, to, typed);
  }, output);
}
