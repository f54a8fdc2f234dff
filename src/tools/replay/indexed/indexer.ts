import { isUtf8 } from 'node:buffer';
import { Entry, type IndexMemory, JsonIndex, Kind, LIST_ENTRIES_PER_NODE, NONE } from './json-index.ts';
import { Phrase } from './phrase.ts';
import type { Shape } from './shape.ts';
import { ShapeTable } from './shape-table.ts';

enum Byte {
  LineEnd = 0x0a,
  Quote = 0x22,
  Plus = 0x2b,
  Comma = 0x2c,
  Minus = 0x2d,
  Point = 0x2e,
  Zero = 0x30,
  Nine = 0x39,
  Colon = 0x3a,
  OpenArray = 0x5b,
  Backslash = 0x5c,
  CloseArray = 0x5d,
  E = 0x65,
  U = 0x75,
  OpenObject = 0x7b,
  CloseObject = 0x7d,
  /** The bit that makes a letter small. */
  Small = 0x20,
}

/** Four bytes, read as one little-endian word. */
enum Word {
  Null = 0x6c6c756e,
  True = 0x65757274,
  Fals = 0x736c6166,
  TopBits = 0x80808080,
}

/** A line that is past one of these is left to the parser. */
enum Most {
  Depth = 100,
  SafeDigits = 15,
  NumberLength = 400,
  ExponentDigits = 3,
}

/** Line ends follow the bytes, so that every token ends, and a word can be read anywhere. */
export const PADDING = 8;
const IS_HEX = tableOf('0123456789abcdefABCDEF');
const IS_ESCAPE = tableOf('"\\/bfnrt');

function tableOf(characters: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) =>
    Number(characters.includes(String.fromCharCode(byte))),
  );
}

/** The subtractions set the top bit of the first byte that is a quote, a backslash or a control character. */
function specialsIn(word: number): number {
  return ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | (word - 0x20202020);
}

/** The position in a word of the first byte that has its top bit set. */
function firstOf(stops: number): number {
  return (31 - Math.clz32(stops & -stops)) >> 3;
}

/** Writes the index of each line of a block. */
export class Indexer {
  /** Of the line that was read last. */
  readonly line: JsonIndex;
  private readonly bytes: Buffer;
  private readonly words: DataView;
  private readonly nodes: Int32Array;
  private readonly lists: Int32Array;
  /** The children so far of the containers that are being read. */
  private readonly pending: Int32Array;
  /** The loose objects of the line. */
  private loose: number[] = [];
  private blockEnd = 0;
  private nodesEnd = 0;
  private nodesLimit = 0;
  private listsEnd = 0;
  private pendingEnd = 0;
  /** Of the token that was read last. */
  private kindRead = Kind.Null;

  constructor(
    memory: IndexMemory,
    readonly shapes = new ShapeTable(),
  ) {
    this.line = new JsonIndex(memory);
    this.bytes = this.line.bytes;
    this.words = this.line.words;
    this.nodes = memory.nodes;
    this.lists = memory.lists;
    this.pending = new Int32Array(memory.nodes.length / Entry.Width);
  }

  /**
   * Takes a block that has been copied to `start`, with room for padding after it. Its index may use `nodeCount` nodes,
   * from the `firstNode`th on. Gives false if all of it is left to the parser.
   */
  open(block: Buffer, start: number, firstNode: number, nodeCount: number): boolean {
    this.blockEnd = start + block.length;
    for (let at = 0; at < PADDING; at++) this.bytes[this.blockEnd + at] = Byte.LineEnd;
    this.nodesEnd = firstNode * Entry.Width;
    this.nodesLimit = (firstNode + nodeCount) * Entry.Width;
    this.listsEnd = firstNode * LIST_ENTRIES_PER_NODE;
    this.shapes.makeRoom();
    return isUtf8(block);
  }

  /** Indexes the line that starts here. Gives its end, or `NONE` if parsing must decide. */
  readLine(start: number): number {
    const { all } = this.shapes;
    this.line.turnTo(this.nodesEnd, all);
    this.pendingEnd = 0;
    if (this.loose.length > 0) this.loose = [];
    const valueEnd = this.readValue(this.pastSpace(start), all[0] as Shape, 0);
    if (valueEnd < 0) return NONE;
    const end = this.pastSpace(valueEnd);
    return this.bytes[end] === Byte.LineEnd && !this.loose.some(this.repeatsKey) ? end : NONE;
  }

  private readonly repeatsKey = (object: number): boolean =>
    this.line.keys(object).size < this.line.childCount(object);

  // Each method below starts at the first byte of a token, and gives the position after it, or a negative number.

  /** `under` is the shape whose last key the value is under. */
  private readValue(start: number, under: Shape, depth: number): number {
    const node = this.nodesEnd;
    if (node >= this.nodesLimit) return NONE;
    this.nodesEnd = node + Entry.Width;
    const first = this.bytes[start] as number;
    let end: number;
    if (first === Byte.Quote) end = this.readString(start);
    else if (first <= Byte.Nine) end = this.readNumber(start);
    else if (first === Byte.OpenObject) end = this.readObject(start, node, under, depth + 1);
    else if (first === Byte.OpenArray) end = this.readArray(start, node, under, depth + 1);
    else end = this.readWord(start);
    const { nodes } = this;
    nodes[node + Entry.Kind] = this.kindRead;
    nodes[node + Entry.Start] = start;
    nodes[node + Entry.End] = end;
    return end;
  }

  private readObject(start: number, node: number, under: Shape, depth: number): number {
    if (depth > Most.Depth) return NONE;
    if (under.anyKeyInside) return this.readLooseObject(start, node, under.anyKeyInside, depth);
    const { bytes, words, pending, blockEnd } = this;
    const bottom = this.pendingEnd;
    const empty = this.shapes.all[0] as Shape;
    let shape = empty;
    let likely = under.likelyInside;
    let count = bottom;
    let at = start;
    while (bytes[at] !== Byte.CloseObject) {
      if (likely?.lead.isAt(words, at, blockEnd)) shape = likely;
      else {
        const next = this.successor(shape, at, under);
        if (next === undefined) {
          at = this.pastSpace(shape === empty ? at + 1 : at);
          if (bytes[at] === Byte.CloseObject) break;
          return NONE;
        }
        if (shape === empty) under.likelyInside = next;
        else shape.likelyNext = next;
        if (next !== likely) shape.lessLikelyNext = likely;
        shape = next;
      }
      pending[count++] = this.nodesEnd;
      this.pendingEnd = count;
      at = this.readValue(this.pastSpace(at + shape.lead.length), shape, depth);
      if (at < 0) return NONE;
      likely = shape.likelyNext;
    }
    const hasDistinctKeys =
      shape.hasDistinctKeys ?? this.shapes.hasDistinctKeys(shape, count - bottom, under);
    this.list(node, bottom, shape.id);
    this.kindRead = Kind.Object;
    return hasDistinctKeys ? at + 1 : NONE;
  }

  private readLooseObject(start: number, node: number, anyKey: Shape, depth: number): number {
    const { bytes, pending } = this;
    const bottom = this.pendingEnd;
    let at = this.pastSpace(start + 1);
    for (let hasMore = bytes[at] !== Byte.CloseObject; hasMore; ) {
      at = bytes[at] === Byte.Quote ? this.readValue(at, anyKey, depth) : NONE;
      if (at < 0 || bytes[(at = this.pastSpace(at))] !== Byte.Colon) return NONE;
      pending[this.pendingEnd++] = this.nodesEnd;
      at = this.readValue(this.pastSpace(at + 1), anyKey, depth);
      if (at < 0) return NONE;
      hasMore = bytes[(at = this.pastSpace(at))] === Byte.Comma;
      if (hasMore) at = this.pastSpace(at + 1);
    }
    this.list(node, bottom, NONE);
    this.loose.push(node);
    this.kindRead = Kind.Object;
    return bytes[at] === Byte.CloseObject ? at + 1 : NONE;
  }

  private readArray(start: number, node: number, under: Shape, depth: number): number {
    if (depth > Most.Depth) return NONE;
    const { bytes, pending } = this;
    const bottom = this.pendingEnd;
    let at = this.pastSpace(start + 1);
    if (bytes[at] !== Byte.CloseArray) {
      for (;;) {
        pending[this.pendingEnd++] = this.nodesEnd;
        at = this.readValue(at, under, depth);
        if (at < 0) return NONE;
        at = this.pastSpace(at);
        if (bytes[at] !== Byte.Comma) break;
        at = this.pastSpace(at + 1);
      }
    }
    this.list(node, bottom, 0);
    this.kindRead = Kind.Array;
    return bytes[at] === Byte.CloseArray ? at + 1 : NONE;
  }

  /** Moves the pending children of a container that has ended to a list of its own. */
  private list(container: number, bottom: number, shapeId: number): void {
    const { lists, pending, pendingEnd } = this;
    let end = this.listsEnd;
    this.nodes[container + Entry.Children] = end;
    lists[end++] = pendingEnd - bottom;
    lists[end++] = shapeId;
    for (let at = bottom; at < pendingEnd; at++) lists[end++] = pending[at] as number;
    this.listsEnd = end;
    this.pendingEnd = bottom;
  }

  /** Reads from a brace or the end of a member to the next value. Gives the shape with the key between them added. */
  private successor(shape: Shape, from: number, under: Shape): Shape | undefined {
    const { bytes, words, shapes } = this;
    if (shape.lessLikelyNext?.lead.isAt(words, from, this.blockEnd)) return shape.lessLikelyNext;
    const separator = this.pastSpace(from);
    const start = this.pastSpace(separator + 1);
    if (bytes[separator] !== (shape.id === 0 ? Byte.OpenObject : Byte.Comma)) return undefined;
    const end = bytes[start] === Byte.Quote ? this.readString(start) : NONE;
    const colon = end < 0 ? NONE : this.pastSpace(end);
    if (colon < 0 || bytes[colon] !== Byte.Colon) return undefined;
    const next = shapes.after(shape, bytes.toString('latin1', start, end), under);
    if (next && !next.lead.isAt(words, from, this.blockEnd))
      next.lead = new Phrase(words, from, this.pastSpace(colon + 1) - from);
    return next;
  }

  /** Reads four bytes at a time, up to the next quote, backslash or control character, or the first byte past ASCII. */
  private readString(start: number): number {
    const { words } = this;
    let at = start - 3;
    let stops: number;
    do {
      const word = words.getInt32((at += 4), true);
      stops = (specialsIn(word) | word) & Word.TopBits;
    } while (stops === 0);
    at += firstOf(stops);
    this.kindRead = Kind.Ascii;
    return this.bytes[at] === Byte.Quote ? at + 1 : this.readRestOfString(at);
  }

  /** From an escape, a control character or a byte past ASCII. */
  private readRestOfString(start: number): number {
    const { bytes, words } = this;
    this.kindRead = Kind.Unicode;
    for (let at = start; at >= 0; ) {
      const word = words.getInt32(at, true);
      const stops = specialsIn(word) & ~word & Word.TopBits;
      at += stops === 0 ? 4 : firstOf(stops);
      if (stops === 0) continue;
      if (bytes[at] !== Byte.Backslash) return bytes[at] === Byte.Quote ? at + 1 : NONE;
      this.kindRead = Kind.Escaped;
      at = this.readEscape(at);
    }
    return NONE;
  }

  private readEscape(start: number): number {
    const { bytes } = this;
    if (bytes[start + 1] !== Byte.U) return IS_ESCAPE[bytes[start + 1] as number] ? start + 2 : NONE;
    for (let at = start + 2; at < start + 6; at++) if (!IS_HEX[bytes[at] as number]) return NONE;
    return start + 6;
  }

  private readWord(start: number): number {
    const word = this.words.getInt32(start, true);
    this.kindRead = word === Word.Null ? Kind.Null : word === Word.True ? Kind.True : Kind.False;
    if (this.kindRead !== Kind.False) return start + 4;
    return word === Word.Fals && this.bytes[start + 4] === Byte.E ? start + 5 : NONE;
  }

  private readNumber(start: number): number {
    const { bytes } = this;
    const digits = bytes[start] === Byte.Minus ? start + 1 : start;
    const whole = bytes[digits] === Byte.Zero ? digits + 1 : this.readDigits(digits);
    if (whole < 0) return NONE;
    const isWhole = bytes[whole] !== Byte.Point && ((bytes[whole] as number) | Byte.Small) !== Byte.E;
    this.kindRead = isWhole && whole - digits <= Most.SafeDigits ? Kind.Integer : Kind.OtherNumber;
    const end = isWhole ? whole : this.readFractionAndExponent(whole);
    return end - start > Most.NumberLength ? NONE : end;
  }

  private readDigits(start: number): number {
    const { bytes } = this;
    let at = start;
    while ((bytes[at] as number) >= Byte.Zero && (bytes[at] as number) <= Byte.Nine) at++;
    return at > start ? at : NONE;
  }

  /** Either may be absent. */
  private readFractionAndExponent(start: number): number {
    const { bytes } = this;
    const at = bytes[start] === Byte.Point ? this.readDigits(start + 1) : start;
    if (at < 0 || ((bytes[at] as number) | Byte.Small) !== Byte.E) return at;
    const digits = bytes[at + 1] === Byte.Plus || bytes[at + 1] === Byte.Minus ? at + 2 : at + 1;
    const end = this.readDigits(digits);
    return end - digits > Most.ExponentDigits ? NONE : end;
  }

  private pastSpace(start: number): number {
    return (this.bytes[start] as number) > 0x20 ? start : this.pastSomeSpace(start);
  }

  private pastSomeSpace(start: number): number {
    const { bytes } = this;
    let at = start;
    while (bytes[at] === 0x20 || bytes[at] === 0x09 || bytes[at] === 0x0d) at++;
    return at;
  }
}
