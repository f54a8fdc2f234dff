import { FormatError } from '../format-error.ts';
import { Cursor } from './binary.ts';

/** Snappy's block format: the length, then literals and copies of earlier output. */
export function unsnappy(packed: Buffer, mostBytes: number): Buffer {
  const cursor = new Cursor(packed);
  const unsigned = (width: number): number => cursor.take(width).readUIntLE(0, width);
  // The length is a plain varint, so undo the zigzag.
  const signed = cursor.count();
  const size = signed < 0 ? -2 * signed - 1 : 2 * signed;
  if (size > mostBytes) throw new FormatError('a block unpacks to more than 256 MB');
  const bytes = Buffer.alloc(size);
  let end = 0;
  while (cursor.left > 0 && end < size) {
    const tag = unsigned(1);
    const [kind, high] = [tag & 3, tag >> 2];
    if (kind === 0) {
      end += cursor.take(1 + (high < 60 ? high : unsigned(high - 59))).copy(bytes, end);
      continue;
    }
    const distance = kind === 1 ? ((high >> 3) << 8) | unsigned(1) : unsigned(kind === 2 ? 2 : 4);
    if (distance === 0 || distance > end) break;
    for (let count = kind === 1 ? 4 + (high & 7) : 1 + high; count > 0; count--, end++)
      bytes[end] = bytes[end - distance] as number;
  }
  if (end !== size || cursor.left > 0) throw new FormatError('a block is not valid Snappy');
  return bytes;
}
