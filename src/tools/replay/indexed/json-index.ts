import { isUtf8 } from 'node:buffer';
import { numberFrom } from '../../../core/json/number.ts';
import { parseJson } from '../../../core/json/parse.ts';
import type { Path } from '../../../core/json/pointer.ts';
import type { Json } from '../../../core/json/value.ts';
import { Phrase } from './phrase.ts';
import type { Shape } from './shape.ts';
import { ShapeTable } from './shape-table.ts';

/** What a value is, and how it is spelt, as bits. This is an enum so that the bundler puts the numbers in place. */
export enum Kind {
  Null = 1,
  False = 2,
  True = 4,
  /** Digits alone, and few enough for a double. */
  Integer = 8,
  OtherNumber = 16,
  Ascii = 32,
  Unicode = 64,
  Escaped = 128,
  Array = 256,
  Object = 512,
  Boolean = False | True,
  Number = Integer | OtherNumber,
  String = Ascii | Unicode | Escaped,
  Container = Array | Object,
  Any = 1023,
}

/** The entries of one node. For a container, `Children` says where its size, its shape and its children are listed. */
enum Entry {
  Kind,
  Start,
  End,
  Children,
  Width,
}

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

/** Four letters, read as one little-endian word. */
enum Word {
  Null = 0x6c6c756e,
  True = 0x65757274,
  Fals = 0x736c6166,
}

/** A line that is past one of these is left to the parser. */
enum Most {
  Bytes = 16 * 2 ** 20,
  Nodes = 2 ** 18,
  Depth = 100,
  SafeDigits = 15,
  NumberLength = 400,
  ExponentDigits = 3,
}

/** The node of the whole line. */
export const ROOT = 0;
/** In place of a node or a position: there is none. */
export const NONE = -1;
/** Line ends follow the bytes, so that every token ends, and a word can be read anywhere. */
const PADDING = 8;
const IS_HEX = tableOf('0123456789abcdefABCDEF');
const IS_ESCAPE = tableOf('"\\/bfnrt');

function tableOf(characters: string): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) =>
    Number(characters.includes(String.fromCharCode(byte))),
  );
}

/**
 * Says where each value of one line of JSON is, without building any. That is several times faster than parsing, and
 * schemas, comparisons and rules then read only what they need. A value is named by a number, its node.
 */
export class JsonIndex {
  /** A copy of what was loaded. */
  bytes = Buffer.alloc(0);
  words = new DataView(this.bytes.buffer);
  private size = 0;
  private latin1: string | undefined;
  private nodes = new Int32Array(0);
  private nodesEnd = 0;
  private lists = new Int32Array(0);
  private listsEnd = 0;
  /** The children so far of the containers that are being read. */
  private pending = new Int32Array(0);
  private pendingEnd = 0;
  private readonly shapes = new ShapeTable();
  /** Of the token that was read last. */
  private kindRead = Kind.Null;

  /** Indexes one message. If that fails, it may still be JSON, and parsing must decide. */
  read(message: Buffer): boolean {
    return this.load(message) && this.readLine(0) === message.length;
  }

  /** Takes a block of lines, for `readLine`. */
  load(block: Buffer): boolean {
    if (block.length > Most.Bytes || !this.shapes.admits(block.length) || !isUtf8(block)) return false;
    if (block.length + PADDING > this.bytes.length) this.grow(2 * block.length + PADDING);
    this.bytes.set(block);
    this.size = block.length;
    for (let at = 0; at < PADDING; at++) this.bytes[block.length + at] = Byte.LineEnd;
    return true;
  }

  /** Indexes the line that starts here, in place of the last one. Gives its end, or `NONE` if parsing must decide. */
  readLine(start: number): number {
    this.latin1 = undefined;
    this.nodesEnd = this.listsEnd = this.pendingEnd = 0;
    const valueEnd = this.readValue(this.pastSpace(start), this.shapes.all[0] as Shape, 0);
    if (valueEnd < 0) return NONE;
    const end = this.pastSpace(valueEnd);
    return this.bytes[end] === Byte.LineEnd ? end : NONE;
  }

  get nodeCount(): number {
    return this.nodesEnd / Entry.Width;
  }

  kind(node: number): Kind {
    return this.nodes[node + Entry.Kind] as Kind;
  }

  start(node: number): number {
    return this.nodes[node + Entry.Start] as number;
  }

  end(node: number): number {
    return this.nodes[node + Entry.End] as number;
  }

  childCount(container: number): number {
    return this.lists[this.nodes[container + Entry.Children] as number] as number;
  }

  shape(object: number): Shape {
    return this.shapes.all[
      this.lists[(this.nodes[object + Entry.Children] as number) + 1] as number
    ] as Shape;
  }

  child(container: number, position: number): number {
    return this.lists[(this.nodes[container + Entry.Children] as number) + 2 + position] as number;
  }

  /** The node at a path, or `NONE`. */
  find(path: Path): number {
    let node = ROOT;
    for (let step = 0; step < path.length; step++) {
      const key = path[step] as string;
      const kind = this.kind(node);
      const isItem = kind === Kind.Array && /^(0|[1-9]\d*)$/.test(key) && Number(key) < this.childCount(node);
      const position =
        kind === Kind.Object ? this.shape(node).keys.get(key) : isItem ? Number(key) : undefined;
      if (position === undefined) return NONE;
      node = this.child(node, position);
    }
    return node;
  }

  /** What the parser would give. */
  value(node: number): Json {
    const kind = this.kind(node);
    if (kind & Kind.String) return this.text(node);
    if (kind === Kind.Integer) return this.integer(node);
    if (kind === Kind.OtherNumber) return numberFrom(this.spelling(node));
    if (kind & Kind.Container)
      return parseJson(this.bytes.toString('utf8', this.start(node), this.end(node)));
    return kind === Kind.Null ? null : kind === Kind.True;
  }

  text(node: number): string {
    const kind = this.kind(node);
    if (kind === Kind.Ascii) return this.slice(this.start(node) + 1, this.end(node) - 1);
    const quoted = this.bytes.toString('utf8', this.start(node), this.end(node));
    return kind === Kind.Escaped ? JSON.parse(quoted) : quoted.slice(1, -1);
  }

  integer(node: number): number {
    const { bytes } = this;
    const start = this.start(node);
    const isNegative = bytes[start] === Byte.Minus;
    let value = 0;
    for (let at = isNegative ? start + 1 : start, end = this.end(node); at < end; at++)
      value = 10 * value + ((bytes[at] as number) - Byte.Zero);
    return isNegative ? -value : value;
  }

  /** The bytes of a value, each as one character. */
  spelling(node: number): string {
    return this.slice(this.start(node), this.end(node));
  }

  /** Slicing the line's text is much cheaper than decoding each string. */
  private slice(start: number, end: number): string {
    const first = this.start(ROOT);
    return (this.latin1 ??= this.bytes.toString('latin1', first, this.end(ROOT))).slice(
      start - first,
      end - first,
    );
  }

  private grow(size: number): void {
    const mostNodes = Math.min(size, Most.Nodes);
    this.bytes = Buffer.allocUnsafeSlow(size);
    this.words = new DataView(this.bytes.buffer);
    this.nodes = new Int32Array(mostNodes * Entry.Width);
    this.lists = new Int32Array(mostNodes * 3);
    this.pending = new Int32Array(mostNodes);
  }

  // Each method below starts at the first byte of a token, and gives the position after it, or a negative number.

  /** `under` is the shape whose last key the value is under. */
  private readValue(start: number, under: Shape, depth: number): number {
    const { nodes } = this;
    const node = this.nodesEnd;
    if (node === nodes.length) return NONE;
    const first = this.bytes[start] as number;
    this.nodesEnd = node + Entry.Width;
    let end: number;
    if (first === Byte.Quote) end = this.readString(start);
    else if (first <= Byte.Nine) end = this.readNumber(start);
    else if (first === Byte.OpenObject) end = this.readObject(start, node, under, depth + 1);
    else if (first === Byte.OpenArray) end = this.readArray(start, node, under, depth + 1);
    else end = this.readWord(start);
    nodes[node + Entry.Kind] = this.kindRead;
    nodes[node + Entry.Start] = start;
    nodes[node + Entry.End] = end;
    return end;
  }

  private readObject(start: number, node: number, under: Shape, depth: number): number {
    if (depth > Most.Depth) return NONE;
    const { bytes, words, pending, size } = this;
    const bottom = this.pendingEnd;
    const empty = this.shapes.all[0] as Shape;
    let shape = empty;
    let at = start;
    while (bytes[at] !== Byte.CloseObject) {
      const likely = shape === empty ? under.likelyInside : shape.likelyNext;
      const next = likely?.lead.isAt(words, at, size) ? likely : this.successor(shape, at);
      if (next === undefined) {
        at = this.pastSpace(shape === empty ? at + 1 : at);
        if (bytes[at] === Byte.CloseObject) break;
        return NONE;
      }
      if (next !== likely && shape === empty) under.likelyInside = next;
      else if (next !== likely) shape.likelyNext = next;
      if (next !== likely) shape.lessLikelyNext = likely;
      shape = next;
      pending[this.pendingEnd++] = this.nodesEnd;
      at = this.readValue(this.pastSpace(at + shape.lead.length), shape, depth);
      if (at < 0) return NONE;
    }
    const isSound = this.shapes.isSound(shape, this.pendingEnd - bottom);
    this.list(node, bottom, shape.id);
    this.kindRead = Kind.Object;
    return isSound ? at + 1 : NONE;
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
  private successor(shape: Shape, from: number): Shape | undefined {
    const { bytes, words, shapes } = this;
    if (shape.lessLikelyNext?.lead.isAt(words, from, this.size)) return shape.lessLikelyNext;
    const separator = this.pastSpace(from);
    const start = this.pastSpace(separator + 1);
    if (bytes[separator] !== (shape.id === 0 ? Byte.OpenObject : Byte.Comma)) return undefined;
    const end = bytes[start] === Byte.Quote ? this.readString(start) : NONE;
    const colon = end < 0 ? NONE : this.pastSpace(end);
    if (colon < 0 || bytes[colon] !== Byte.Colon) return undefined;
    const next = shapes.after(shape, bytes.toString('latin1', start, end));
    if (next && !next.lead.isAt(words, from, this.size))
      next.lead = new Phrase(words, from, this.pastSpace(colon + 1) - from);
    return next;
  }

  /** Reads four bytes at a time, up to the next quote, backslash or control character, or the first byte past ASCII. */
  private readString(start: number): number {
    const { bytes, words } = this;
    let kind = Kind.Ascii;
    for (let at = start + 1; ; ) {
      const word = words.getInt32(at, true);
      // A subtraction sets the top bit of the first byte that is too small for it.
      const special =
        ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | (word - 0x20202020);
      const stops = (kind === Kind.Ascii ? special | word : special & ~word) & 0x80808080;
      if (stops === 0) {
        at += 4;
        continue;
      }
      at += (31 - Math.clz32(stops & -stops)) >> 3;
      const byte = bytes[at] as number;
      if (byte === Byte.Quote) {
        this.kindRead = kind;
        return at + 1;
      }
      if (byte < 0x20) return NONE;
      kind = byte === Byte.Backslash ? Kind.Escaped : Kind.Unicode;
      if (kind === Kind.Escaped) at = this.readEscape(at);
      if (at < 0) return NONE;
    }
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
