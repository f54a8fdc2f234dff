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
    const short = this.shortLong();
    if (short !== undefined) return BigInt(short);
    let zigzag = 0n;
    for (let index = 0; index < LONGEST_VARINT; index++) {
      const byte = this.bytes[this.offset++];
      if (byte === undefined) throw new CutShort();
      zigzag |= BigInt(byte & 0x7f) << BigInt(7 * index);
      if (byte < 0x80) return (zigzag >> 1n) ^ -(zigzag & 1n);
    }
    throw new FormatError('it holds an integer of more than 64 bits');
  }

  count(): number {
    const { bytes, offset } = this;
    // Up to four bytes need no double.
    for (let at = offset, zigzag = 0; at < offset + 4 && at < bytes.length; at++) {
      const byte = bytes[at] as number;
      zigzag |= (byte & 0x7f) << (7 * (at - offset));
      if (byte >= 0x80) continue;
      this.offset = at + 1;
      return (zigzag >> 1) ^ ((zigzag << 31) >> 31);
    }
    return this.shortLong() ?? Number(this.long());
  }

  /** A long of up to seven bytes needs no bigint. */
  private shortLong(): number | undefined {
    const { bytes, offset } = this;
    for (let at = offset, zigzag = 0, scale = 1; at < offset + 7 && at < bytes.length; at++, scale *= 0x80) {
      const byte = bytes[at] as number;
      zigzag += (byte & 0x7f) * scale;
      if (byte >= 0x80) continue;
      this.offset = at + 1;
      return (bytes[offset] as number) & 1 ? -(zigzag + 1) / 2 : zigzag / 2;
    }
    return undefined;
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
