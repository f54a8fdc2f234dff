import { isOpeningAt, nextKey, skipSpace, skipString, skipValue } from './json-bytes.ts';

/** Each member is held as where its key starts, where that ends, and where its value ends. */
const WIDTH = 3;
const NO_WORDS: DataView = new DataView(new ArrayBuffer(0));

/**
 * Looks up the members of an input's objects in the order that the output has them. An object is read only as far
 * as needed, and skipped members stay "open" for later look-ups. Nested objects share one stack.
 */
export class OpenMembers {
  /** The next key of the innermost object, or its end. */
  unread = 0;
  /** How much of the stack is in use. */
  top = 0;
  /** The member that was last taken. `end` is 0 for a container that has not been read. */
  key = 0;
  keyEnd = 0;
  end = 0;
  private readonly stack: number[] = [];
  private sent: Buffer = Buffer.alloc(0);
  private received: Buffer = this.sent;
  private sentWords = NO_WORDS;
  private receivedWords = NO_WORDS;

  reset(sent: Buffer, received: Buffer): void {
    this.sent = sent;
    this.received = received;
    this.sentWords = NO_WORDS;
    this.top = 0;
  }

  /** Takes the first member, from `bottom` of the stack on, whose key the output has at `r`. */
  take(bottom: number, r: number): boolean {
    const { sent, stack } = this;
    for (let at = bottom; at < this.top; at += WIDTH) {
      const key = stack[at] as number;
      const keyEnd = stack[at + 1] as number;
      if (keyEnd === 0 || !this.isAt(key, keyEnd, r)) continue;
      stack[at + 1] = 0;
      return this.found(key, keyEnd, stack[at + 2] as number);
    }
    while (sent[this.unread] === 0x22) {
      const key = this.unread;
      const keyEnd = skipString(sent, key);
      const value = skipSpace(sent, skipSpace(sent, keyEnd) + 1);
      const isFound = this.isAt(key, keyEnd, r);
      if (isFound && isOpeningAt(sent, value)) return this.found(key, keyEnd, 0);
      const end = sent[value] === 0x22 ? this.skipText(value) : skipValue(sent, value);
      this.unread = nextKey(sent, end);
      if (isFound) return this.found(key, keyEnd, end);
      stack[this.top++] = key;
      stack[this.top++] = keyEnd;
      stack[this.top++] = end;
    }
    return false;
  }

  /**
   * Reads the object to its end, and pops it. Returns how many members the output lacks, or -1 if one may not be
   * removed.
   */
  close(bottom: number, mayGo: (key: number, keyEnd: number) => boolean): number {
    const { stack } = this;
    if (this.sent[this.unread] === 0x22) this.take(this.top, this.received.length);
    let count = 0;
    for (let at = bottom; at < this.top; at += WIDTH) {
      if (stack[at + 1] === 0) continue;
      if (!mayGo(stack[at] as number, stack[at + 1] as number)) return -1;
      count++;
    }
    this.top = bottom;
    return count;
  }

  /** Whether the output has these bytes of the input at `r`. Comparing four bytes at a time is a third faster overall. */
  isAt(from: number, to: number, r: number): boolean {
    const { sent, received } = this;
    if (this.sentWords === NO_WORDS) {
      this.sentWords = new DataView(sent.buffer, sent.byteOffset, sent.length);
      this.receivedWords = new DataView(received.buffer, received.byteOffset, received.length);
    }
    if (r + to - from > received.length) return false;
    const { sentWords, receivedWords } = this;
    let at = from;
    for (; at + 4 <= to; at += 4)
      if (sentWords.getInt32(at, true) !== receivedWords.getInt32(r + at - from, true)) return false;
    for (; at < to; at++) if (sent[at] !== received[r + at - from]) return false;
    return true;
  }

  /** Skips a string, four bytes at a time until a quote or a backslash appears. */
  private skipText(from: number): number {
    const { sentWords } = this;
    let at = from + 1;
    for (const last = this.sent.length - 4; at <= last; at += 4) {
      const word = sentWords.getInt32(at, true);
      const quotes = word ^ 0x22222222;
      const slashes = word ^ 0x5c5c5c5c;
      if ((((quotes - 0x01010101) & ~quotes) | ((slashes - 0x01010101) & ~slashes)) & 0x80808080) break;
    }
    return skipString(this.sent, at - 1);
  }

  private found(key: number, keyEnd: number, end: number): true {
    this.key = key;
    this.keyEnd = keyEnd;
    this.end = end;
    return true;
  }
}
