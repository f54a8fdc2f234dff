/**
 * Four or more bytes of JSON text to look for. They are compared as numbers, up to eight at a time: no such text reads
 * as NaN or zero, so equal doubles are equal bytes.
 */
export class Phrase {
  /** It is in no text, since UTF-8 has no byte 255. */
  static readonly NONE = new Phrase(new DataView(Int32Array.of(-1).buffer), 0, 4);

  private readonly head: number = 0;
  private readonly tail: number = 0;
  private readonly middle: number[] = [];

  constructor(
    text: DataView,
    start: number,
    readonly length: number,
  ) {
    this.head = text.getInt32(start, true);
    this.tail = text.getInt32(start + length - 4, true);
    for (let at = 4; at < length - 4; at += 8)
      this.middle.push(text.getFloat64(start + Math.min(at, length - 8), true));
  }

  /** `end` is the end of the text. */
  isAt(text: DataView, start: number, end: number): boolean {
    const { length, middle } = this;
    if (start + length > end || text.getInt32(start, true) !== this.head) return false;
    for (let at = 0; at < middle.length; at++)
      if (text.getFloat64(start + Math.min(4 + 8 * at, length - 8), true) !== middle[at]) return false;
    return text.getInt32(start + length - 4, true) === this.tail;
  }
}
