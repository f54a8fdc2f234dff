import type { AvroType } from '../../../contract/schema/avro/types.ts';
import { MAX_DEPTH, MOST_CONTAINERS } from '../../../core/json/limits.ts';
import { memo } from '../../../core/json/memo.ts';
import { FormatError } from '../format-error.ts';
import type { Cursor } from './binary.ts';

type Skipper = (cursor: Cursor, depth: number) => void;

const WIDTHS: Partial<Record<AvroType['kind'], number>> = { null: 0, boolean: 1, float: 4, double: 8 };

/** Items such as null take no bytes, so the length of a message does not bound their number. */
let itemsLeft = 0;

/** Moves past one value. Nothing else tells where a message ends in a block of a container file. */
export function skipAvro(cursor: Cursor, type: AvroType): void {
  itemsLeft = MOST_CONTAINERS;
  skipperOf(type)(cursor, 0);
}

const skipperOf: (type: AvroType) => Skipper = memo((type: AvroType): Skipper => {
  if (type.kind === 'union') {
    const branches = type.branches.map(skipperOf);
    return (cursor, depth) =>
      (branches[cursor.count()] ?? refuse('holds a value of no branch of its union'))(cursor, depth);
  }
  if (type.kind === 'record') {
    let fields: Skipper[] | undefined;
    return (cursor, depth) => {
      if (depth > MAX_DEPTH / 2) refuse('is nested too deep');
      // Made on first use, since a record may hold itself.
      fields ??= type.fields.map((field) => skipperOf(field.type));
      for (const skip of fields) skip(cursor, depth + 1);
    };
  }
  if ('items' in type) {
    const [skipItem, isMap] = [skipperOf(type.items), type.kind === 'map'];
    return (cursor, depth) => {
      for (let count = cursor.blockCount(); count > 0; count = cursor.blockCount()) {
        if ((itemsLeft -= count) < 0) refuse('has too many items');
        for (; count > 0; count--) {
          if (isMap) skipSized(cursor);
          skipItem(cursor, depth + 1);
        }
      }
    };
  }
  const width = 'size' in type ? type.size : WIDTHS[type.kind];
  if (width !== undefined) return (cursor) => cursor.skip(width);
  return type.kind === 'string' || type.kind === 'bytes' ? skipSized : (cursor) => cursor.count();
});

function skipSized(cursor: Cursor): void {
  cursor.skip(cursor.count());
}

function refuse(problem: string): never {
  throw new FormatError(`it ${problem}`);
}
