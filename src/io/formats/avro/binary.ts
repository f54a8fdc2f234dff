// The two building blocks of Avro's binary encoding: zigzag varints, and bytes after their length.
import { FormatError } from '../format-error.ts';

const LONGEST_VARINT = 10;

export class CutShort extends FormatError {
  constructor() {
    super('it is cut short');
  }
}

export class Cursor {
  offset = 0;

  constructor(readonly bytes: Buffer) {}

  get left(): number {
    return this.bytes.length - this.offset;
  }

  /** Gives where the bytes that were passed start. */
  skip(count: number): number {
    if (count < 0) throw new FormatError('it holds a negative length');
    if (count > this.left) throw new CutShort();
    this.offset += count;
    return this.offset - count;
  }

  take(count: number): Buffer {
    return this.bytes.subarray(this.skip(count), this.offset);
  }

  byte(): number {
    return this.bytes[this.skip(1)] as number;
  }

  long(): bigint {
    let zigzag = 0n;
    for (let index = 0; index < LONGEST_VARINT; index++) {
      const byte = this.bytes[this.offset++];
      if (byte === undefined) throw new CutShort();
      zigzag |= BigInt(byte & 0x7f) << BigInt(7 * index);
      if (byte < 0x80) return (zigzag >> 1n) ^ -(zigzag & 1n);
    }
    throw new FormatError('it holds an integer of more than 64 bits');
  }

  /** A long as a number. Most fit in four bytes, which need no bigint. */
  count(): number {
    const { bytes, offset } = this;
    for (let index = 0, zigzag = 0; index < 4 && offset + index < bytes.length; index++) {
      const byte = bytes[offset + index] as number;
      zigzag |= (byte & 0x7f) << (7 * index);
      if (byte >= 0x80) continue;
      this.offset += index + 1;
      return (zigzag >> 1) ^ -(zigzag & 1);
    }
    return Number(this.long());
  }

  sized(): Buffer {
    return this.take(this.count());
  }

  /** The number of items in the next block of an array or a map, which is 0 at its end. */
  blockCount(): number {
    const count = this.count();
    // A negative count is followed by the block's size in bytes.
    if (count < 0) this.long();
    return Math.abs(count);
  }
}

/** Most counts and indexes take one byte. */
const SMALL = Array.from({ length: 64 }, (_, count) => Buffer.of(2 * count));

export function long(value: bigint | number): Buffer {
  const small = SMALL[Number(value)];
  if (small) return small;
  const bytes: number[] = [];
  let rest = (BigInt(value) << 1n) ^ (BigInt(value) >> 63n);
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

export function sized(bytes: Buffer): Buffer {
  return Buffer.concat([long(bytes.length), bytes]);
}
