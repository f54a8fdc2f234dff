import { memo } from '../../core/json/memo.ts';
import type { Context } from './context.ts';
import type { Holder } from './edits/edit.ts';
import { sizeOf } from './edits/edit-groups.ts';
import { exampleHolders } from './edits/example-edits.ts';
import { type Field, schemaFieldsOf } from './fields.ts';

/** What messages are made from. */
export interface Outline {
  fields: Field[];
  /** The forms of a whole message that the schema allows. */
  tops: Holder[];
  examples: Holder[];
  /** About how many messages there is room for, not counting the long lines. */
  room: number;
}

export const ROOM = { messages: 1400, bytes: 4_000_000, atLeast: 120 };

export const outlineOf = memo((context: Context): Outline => {
  const fields = context.contract.generate === 'schema' ? schemaFieldsOf(context).fields : [];
  const tops = fields.flatMap((field) => field.holders).filter(({ parent }) => !parent);
  const examples = exampleHolders(context).map(([top]) => top as Holder);
  const bases = tops.length > 0 ? tops : examples;
  const size = 100 + bases.reduce((sum, top) => sum + sizeOf(top), 0) / (bases.length || 1);
  const room = Math.max(ROOM.atLeast, Math.min(ROOM.messages, Math.floor(ROOM.bytes / (1.2 * size))));
  return { fields, tops, examples, room };
});
