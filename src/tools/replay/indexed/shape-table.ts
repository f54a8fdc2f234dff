import { Shape } from './shape.ts';

/** Counted in keys: one for each shape, and those of each shape that an object has had. */
const MOST_WEIGHT = 2 ** 17;
/** With fewer bytes of traffic than this for each key that is learnt, parsing is quicker. */
const FAIR_BYTES_PER_KEY = 50;
/** How much traffic is then left to the parser, as a multiple of what filled the table. */
const REST = 20;

/** The shapes that a table has gained, for a copy of it in another thread. They have the ids from `firstId` on. */
export interface NewShapes {
  firstId: number;
  shapes: [parentId: number, key: string][];
}

/** Brings a copy of a table's shapes up to date. If the table has started afresh, the copy is a new one. */
export function withNewShapes(copy: Shape[], { firstId, shapes }: NewShapes): Shape[] {
  const all = firstId === 1 ? [new Shape(0)] : copy;
  for (const [parentId, key] of shapes) all.push(new Shape(all.length, all[parentId], key));
  return all;
}

/** The shapes that one indexer knows, in bounded memory. Keys that are data, or come in any order, make ever new ones. */
export class ShapeTable {
  /** By id. The first has no keys. */
  all = [new Shape(0)];
  private firstNewId = 1;
  private weight = 0;
  private bytesSeen = 0;
  private bytesToRest = 0;

  /** Starts afresh if the table is full. Says whether so many more bytes are worth indexing. */
  admits(bytes: number): boolean {
    if (this.weight >= MOST_WEIGHT) {
      if (this.bytesSeen < FAIR_BYTES_PER_KEY * MOST_WEIGHT) this.bytesToRest = REST * this.bytesSeen;
      [this.all, this.firstNewId, this.weight, this.bytesSeen] = [[new Shape(0)], 1, 0, 0];
    }
    const isResting = this.bytesToRest > 0;
    if (isResting) this.bytesToRest -= bytes;
    else this.bytesSeen += bytes;
    return !isResting;
  }

  /** The shape with one more key, given as JSON with a character for each byte. `undefined` if there is no room for it. */
  after(shape: Shape, spelling: string): Shape | undefined {
    const known = shape.successors?.get(spelling);
    if (known || ++this.weight > MOST_WEIGHT) return known;
    const next = new Shape(this.all.length, shape, JSON.parse(Buffer.from(spelling, 'latin1').toString()));
    this.all.push(next);
    (shape.successors ??= new Map()).set(spelling, next);
    return next;
  }

  takeNewShapes(): NewShapes {
    const firstId = this.firstNewId;
    this.firstNewId = this.all.length;
    return { firstId, shapes: this.all.slice(firstId).map(({ parent, key }) => [(parent as Shape).id, key]) };
  }

  /** Whether an object of this shape, with so many members, repeats no key. */
  isSound(shape: Shape, members: number): boolean {
    this.weight += members;
    return (shape.isSound = shape.keys.size === members);
  }
}
