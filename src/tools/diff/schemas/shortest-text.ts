import type { Automaton, Position } from '../../../contract/schema/automaton.ts';
import { type Answer, found, NONE, stuckOn } from './answer.ts';

export interface Wish {
  automaton: Automaton;
  matches: boolean;
}

interface Trail {
  positions: Position[];
  character: string;
  before?: Trail;
}

const MOST_MOVES = 2_000_000;
const READABLE = 'abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-_. ';
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode((code + 33) % 128));

/** The shortest text of an allowed length that each pattern matches, or fails to match, as wished. */
export function shortestText(wishes: Wish[], least: number, most: number): Answer {
  const alphabet = alphabetOf(wishes.map(({ automaton }) => automaton));
  const isAsWished = ({ matches }: Position, index: number): boolean => matches === wishes[index]?.matches;
  const seen = new Set<string>();
  let layer: Trail[] = [{ positions: wishes.map(({ automaton }) => automaton.start), character: '' }];
  for (let length = 0, moves = 0; length <= most && layer.length > 0; length++) {
    const done = length >= least && layer.find(({ positions }) => positions.every(isAsWished));
    if (done) return found(textOf(done));
    // Until the text is long enough, coming back to a state is progress.
    if (length < least) seen.clear();
    const next: Trail[] = [];
    for (const before of layer) {
      if ((moves += alphabet.length) > MOST_MOVES) return stuckOn('pattern');
      for (const character of alphabet) {
        const positions = before.positions.map((position) => position.after(character));
        if (positions.some((each, index) => each.isFinal && !isAsWished(each, index))) continue;
        const key = positions.map(({ id }) => id).join();
        if (!seen.has(key)) next.push({ positions, character, before });
        seen.add(key);
      }
    }
    layer = next;
  }
  return NONE;
}

/** One character for each set of those that no pattern tells apart, the most readable that it has. */
function alphabetOf(automata: Automaton[]): string[] {
  const isHalf = (code: number): number => Number(code >= 0xd800 && code <= 0xdfff);
  const edges = [...new Set([0xe9, 0x80, ...automata.flatMap(({ edges }) => edges)])]
    .filter((code) => code <= 0x10ffff)
    .sort((a, b) => isHalf(a) - isHalf(b));
  const classes = new Map<string, string>();
  for (const character of [...READABLE, ...ASCII, ...edges.map((code) => String.fromCodePoint(code))]) {
    const key = automata.map((automaton) => automaton.classOf(character)).join(' ');
    if (!classes.has(key)) classes.set(key, character);
  }
  return [...classes.values()];
}

function textOf(last: Trail): string {
  const characters: string[] = [];
  for (let trail: Trail | undefined = last; trail; trail = trail.before) characters.push(trail.character);
  return characters.reverse().join('');
}
