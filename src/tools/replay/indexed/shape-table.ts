import { Shape } from './shape.ts';

/** Counted in keys: one for each shape, and those of each shape that an object has had. */
const MOST_WEIGHT = 2 ** 17;
/** With fewer bytes of traffic than this for each key that is learnt, parsing is quicker. */
const FAIR_BYTES_PER_KEY = 50;
/** How much traffic is then left to the parser, as a multiple of what filled the table. */
const REST = 20;

/** The shapes that one index knows, in bounded memory. Keys that are data, or come in any order, make ever new ones. */
export class ShapeTable {
  /** By id. The first has no keys. */
  all = [new Shape(0)];
  private weight = 0;
  private bytesSeen = 0;
  private bytesToRest = 0;

  /** Starts afresh if the table is full. Says whether so many more bytes are worth indexing. */
  admits(bytes: number): boolean {
    if (this.weight >= MOST_WEIGHT) {
      if (this.bytesSeen < FAIR_BYTES_PER_KEY * MOST_WEIGHT) this.bytesToRest = REST * this.bytesSeen;
      [this.all, this.weight, this.bytesSeen] = [[new Shape(0)], 0, 0];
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

  /** Whether an object of this shape, with so many members, repeats no key. */
  isSound(shape: Shape, members: number): boolean {
    if (!shape.hasListedKeys) this.weight += members;
    return shape.keys.size === members;
  }
}
