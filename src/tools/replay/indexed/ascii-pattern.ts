import { type Automaton, newAutomaton, type Position } from '../../../contract/schema/patterns/automaton.ts';
import { memo } from '../../../core/json/memo.ts';

const MOST = { positions: 500, effort: 2_000_000 };
const ROW_BITS = 7;
const [UNKNOWN, START] = [0, 1];

/** A pattern as a table of moves, which tests ASCII text where it lies. That spares making a string of the text. */
export class AsciiPattern {
  /** A row for each position, with the position that follows it on each byte. It is filled in as it is needed. */
  private moves = new Uint16Array((START + 1) << ROW_BITS);
  private readonly positions: Position[];

  constructor(private readonly automaton: Automaton) {
    this.positions = [automaton.start, automaton.start];
  }

  /** `undefined` if the table would grow too large. */
  test(bytes: Buffer, start: number, end: number): boolean | undefined {
    let { moves } = this;
    let position = START;
    for (let at = start; at < end; at++) {
      let next = moves[(position << ROW_BITS) | (bytes[at] as number)] as number;
      if (next === UNKNOWN) {
        next = this.learn(position, bytes[at] as number);
        if (next === UNKNOWN) return undefined;
        ({ moves } = this);
      }
      position = next;
    }
    return (this.positions[position] as Position).matches;
  }

  private learn(from: number, byte: number): number {
    const { positions } = this;
    if (positions.length > MOST.positions || this.automaton.effort() > MOST.effort) return UNKNOWN;
    const position = (positions[from] as Position).after(String.fromCharCode(byte));
    if (!positions.includes(position)) {
      const larger = new Uint16Array(positions.push(position) << ROW_BITS);
      larger.set(this.moves);
      this.moves = larger;
    }
    return (this.moves[(from << ROW_BITS) | byte] = positions.lastIndexOf(position));
  }
}

/** `undefined` for a pattern that no automaton can follow. */
export const asciiPatternOf = memo((pattern: RegExp): AsciiPattern | undefined => {
  const automaton = newAutomaton(pattern);
  return automaton && new AsciiPattern(automaton);
});
