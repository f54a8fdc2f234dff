import { Phrase } from './phrase.ts';

/** The position of each key of an object. */
export type Keys = ReadonlyMap<string, number>;

/**
 * The keys of an object, in their order. Objects with the same keys share one shape, so whatever follows from the keys
 * alone is worked out once. Shapes form a tree, in which each adds one key to its parent.
 */
export class Shape {
  /** The shape that came after this one last time. Traffic repeats itself, so it is tried first. */
  likelyNext: Shape | undefined;
  /** The one that came the time before, if that was another. */
  lessLikelyNext: Shape | undefined;
  /** The likely shape for the first key of an object under this shape's last key. */
  likelyInside: Shape | undefined;
  /** Set once the objects under this shape's last key are loose. It stands for any key of theirs. */
  anyKeyInside: Shape | undefined;
  /** By the spelling of the key that they add. */
  successors: Map<string, Shape> | undefined;
  /** What stood before the value of the last key, when that was last seen: `{"id":`, say, or `, "id": `. */
  lead = Phrase.NONE;
  /** `undefined` until an object has had this shape. */
  hasDistinctKeys: boolean | undefined;
  private positions: Map<string, number> | undefined;

  constructor(
    readonly id: number,
    readonly parent?: Shape,
    readonly key = '',
  ) {}

  /** There are fewer of them than members if a key is repeated. */
  get keys(): Keys {
    if (this.positions) return this.positions;
    const keys: string[] = [];
    for (let shape: Shape = this; shape.parent; shape = shape.parent) keys.push(shape.key);
    return (this.positions = new Map(keys.reverse().map((key, position) => [key, position])));
  }
}

/** Remembers an answer for each shape. The latest is kept at hand, since it is mostly the next as well. */
export class ByShape<Answer> {
  private readonly answers = new WeakMap<Shape, Answer>();
  private latest: Shape | undefined;
  private latestAnswer: Answer | undefined;

  constructor(private readonly work: (shape: Shape) => Answer) {}

  get(shape: Shape): Answer {
    if (shape !== this.latest) {
      let answer = this.answers.get(shape);
      if (answer === undefined) this.answers.set(shape, (answer = this.work(shape)));
      this.latest = shape;
      this.latestAnswer = answer;
    }
    return this.latestAnswer as Answer;
  }
}
