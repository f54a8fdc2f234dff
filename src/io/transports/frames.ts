/** Returns the length of the first frame, or any number above `bytes.length` if more bytes are needed to tell. */
export type Measure = (bytes: Buffer) => number;

/** 128 MB, plus room for a frame's header. */
const LONGEST_FRAME = 128 * 2 ** 20 + 1024;

/** Cuts a stream into frames, however it was cut on its way. A long frame is copied once. */
export class FrameSplitter {
  private pieces: Buffer[] = [];
  private lacking = 1;

  constructor(private readonly measure: Measure) {}

  *push(chunk: Buffer): Generator<Buffer> {
    this.pieces.push(chunk);
    this.lacking -= chunk.length;
    if (this.lacking > 0) return;
    let rest = this.pieces.length === 1 ? chunk : Buffer.concat(this.pieces);
    for (;;) {
      const length = rest.length === 0 ? 1 : this.measure(rest);
      if (length > LONGEST_FRAME) throw new Error('A message there is larger than the limit of 128 MB.');
      if (length > rest.length) {
        [this.pieces, this.lacking] = [rest.length > 0 ? [rest] : [], length - rest.length];
        return;
      }
      yield rest.subarray(0, length);
      rest = rest.subarray(length);
    }
  }
}

export function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
