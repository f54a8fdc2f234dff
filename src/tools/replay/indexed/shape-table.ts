import { NONE } from './json-index.ts';
import { Shape } from './shape.ts';

/** A table's weight is its memory, counted in keys: one for each shape, and all those of each shape that an object has had. */
const MOST_WEIGHT = 2 ** 17;
/**
 * Where keys are data, or come in any combination, each object has a new shape. Once the objects under one field's name
 * have added so much weight, later ones are loose: they get no shape, and their keys are read each time.
 */
const MOST_WEIGHT_UNDER_A_NAME = 2 ** 15;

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

/** The shapes that one indexer knows, in bounded memory. `under` stands for the field that holds an object: it is the shape that ends in that field's key. */
export class ShapeTable {
  /** By id. The first has no keys. */
  all = [new Shape(0)];
  private firstNewId = 1;
  private weight = 0;
  private readonly weightsByName = new Map<string, number>();

  /** Starts afresh if the table is full, and remembers only which names hold loose objects. */
  makeRoom(): void {
    if (this.weight < MOST_WEIGHT) return;
    [this.all, this.firstNewId, this.weight] = [[new Shape(0)], 1, 0];
    for (const [name, weight] of this.weightsByName)
      if (weight < MOST_WEIGHT_UNDER_A_NAME) this.weightsByName.delete(name);
  }

  /** The shape with one more key, given as JSON with a character for each byte. `undefined` if there is no room for it. */
  after(shape: Shape, spelling: string, under: Shape): Shape | undefined {
    const known = shape.successors?.get(spelling);
    if (known || !this.addWeight(under, 1)) return known;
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
  hasDistinctKeys(shape: Shape, members: number, under: Shape): boolean {
    this.addWeight(under, members);
    return (shape.hasDistinctKeys = shape.keys.size === members);
  }

  /** Gives false if there is no room for more. */
  private addWeight(under: Shape, weight: number): boolean {
    const underName = (this.weightsByName.get(under.key) ?? 0) + weight;
    this.weightsByName.set(under.key, underName);
    this.weight += weight;
    if (underName >= MOST_WEIGHT_UNDER_A_NAME)
      under.anyKeyInside ??= new Shape(NONE, undefined, `${under.key}/*`);
    return !under.anyKeyInside && this.weight <= MOST_WEIGHT;
  }
}
