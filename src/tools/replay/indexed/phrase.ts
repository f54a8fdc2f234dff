/** Four or more bytes of JSON text to look for. They are compared four at a time. */
export class Phrase {
  /** It is in no text, since UTF-8 has no byte 255. */
  static readonly NONE = new Phrase(new DataView(Int32Array.of(-1).buffer), 0, 4);

  /** Most phrases are no longer than three words, which may overlap. */
  private readonly head: number = 0;
  private readonly middle: number = 0;
  private readonly tail: number = 0;
  private readonly middleAt: number;
  private readonly rest: number[] = [];

  constructor(
    text: DataView,
    start: number,
    readonly length: number,
  ) {
    this.middleAt = Math.min(4, length - 4);
    this.head = text.getInt32(start, true);
    this.middle = text.getInt32(start + this.middleAt, true);
    this.tail = text.getInt32(start + length - 4, true);
    for (let at = 8; at < length - 4; at += 4) this.rest.push(text.getInt32(start + at, true));
  }

  /** `end` is the end of the text. */
  isAt(text: DataView, start: number, end: number): boolean {
    const { length } = this;
    if (start + length > end) return false;
    let difference =
      (text.getInt32(start, true) ^ this.head) |
      (text.getInt32(start + this.middleAt, true) ^ this.middle) |
      (text.getInt32(start + length - 4, true) ^ this.tail);
    for (let at = 8; at < length - 4; at += 4)
      difference |= text.getInt32(start + at, true) ^ (this.rest[(at >> 2) - 2] as number);
    return difference === 0;
  }
}
