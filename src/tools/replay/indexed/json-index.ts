import { numberFrom } from '../../../core/json/number.ts';
import { parseJson } from '../../../core/json/parse.ts';
import type { Path } from '../../../core/json/pointer.ts';
import type { Json } from '../../../core/json/value.ts';
import type { Keys, Shape } from './shape.ts';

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
export enum Entry {
  Kind,
  Start,
  End,
  Children,
  Width,
}

/** In place of a node or a position: there is none. */
export const NONE = -1;
const [MINUS, ZERO] = [0x2d, 0x30];

/** A copy of some lines, and room for their index. Threads can share it. */
export interface IndexMemory {
  bytes: Uint8Array;
  nodes: Int32Array;
  lists: Int32Array;
}

/** A node has a place in its container's list, and a container's list has two more entries. */
export const LIST_ENTRIES_PER_NODE = 3;

export function indexMemory(
  bytes: number,
  nodes: number,
  Memory: ArrayBufferConstructor | SharedArrayBufferConstructor = ArrayBuffer,
): IndexMemory {
  const integers = (count: number): Int32Array => new Int32Array(new Memory(4 * count));
  return {
    bytes: new Uint8Array(new Memory(bytes)),
    nodes: integers(nodes * Entry.Width),
    lists: integers(nodes * LIST_ENTRIES_PER_NODE),
  };
}

/**
 * Says where each value of one line of JSON is, without building any. That is several times faster than parsing, and
 * schemas, comparisons and rules then read only what they need. A value is named by a number, its node.
 */
export class JsonIndex {
  readonly bytes: Buffer;
  readonly words: DataView;
  readonly nodes: Int32Array;
  readonly lists: Int32Array;
  /** The node of the whole line. */
  root = 0;
  private shapes: Shape[] = [];
  private latin1: string | undefined;
  private looseKeys: Map<number, Keys> | undefined;

  constructor({ bytes, nodes, lists }: IndexMemory) {
    this.bytes = Buffer.from(bytes.buffer);
    this.words = new DataView(bytes.buffer);
    this.nodes = nodes;
    this.lists = lists;
  }

  /** Goes to another line in the same memory. `shapes` are those of its indexer, by id. */
  turnTo(root: number, shapes: Shape[]): this {
    this.root = root;
    this.shapes = shapes;
    this.latin1 = this.looseKeys = undefined;
    return this;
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

  /** A loose object has no shape. Instead, the node before each of its children is that child's key. */
  shape(object: number): Shape | undefined {
    const id = this.lists[this.childrenAt(object) - 1] as number;
    return id === NONE ? undefined : this.shapes[id];
  }

  keys(object: number): Keys {
    return this.shape(object)?.keys ?? this.keysOfLoose(object);
  }

  child(container: number, position: number): number {
    return this.lists[this.childrenAt(container) + position] as number;
  }

  /** Where in `lists` the children of a container begin, for a loop over many of them. */
  childrenAt(container: number): number {
    return (this.nodes[container + Entry.Children] as number) + 2;
  }

  /** The node at a path, or `NONE`. */
  find(path: Path): number {
    let node = this.root;
    for (let step = 0; step < path.length; step++) {
      const key = path[step] as string;
      const kind = this.kind(node);
      const isItem = kind === Kind.Array && /^(0|[1-9]\d*)$/.test(key) && Number(key) < this.childCount(node);
      const position = kind === Kind.Object ? this.keys(node).get(key) : isItem ? Number(key) : undefined;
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
    const isNegative = bytes[start] === MINUS;
    let value = 0;
    for (let at = isNegative ? start + 1 : start, end = this.end(node); at < end; at++)
      value = 10 * value + ((bytes[at] as number) - ZERO);
    return isNegative ? -value : value;
  }

  /** The bytes of a value, each as one character. */
  spelling(node: number): string {
    return this.slice(this.start(node), this.end(node));
  }

  private keysOfLoose(object: number): Keys {
    const known = (this.looseKeys ??= new Map()).get(object);
    if (known) return known;
    const keys = new Map<string, number>();
    for (let at = 0, count = this.childCount(object); at < count; at++)
      keys.set(this.text(this.child(object, at) - Entry.Width), at);
    this.looseKeys.set(object, keys);
    return keys;
  }

  /** Slicing the line's text is much cheaper than decoding each string. */
  private slice(start: number, end: number): string {
    const first = this.start(this.root);
    return (this.latin1 ??= this.bytes.toString('latin1', first, this.end(this.root))).slice(
      start - first,
      end - first,
    );
  }
}
