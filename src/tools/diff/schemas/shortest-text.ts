import type { Automaton, Position } from '../../../contract/schema/patterns/automaton.ts';
import { type Answer, found, NONE, stuckOn } from './answer.ts';

export interface PatternCondition {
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

/** The shortest string of an allowed length that meets every condition, by breadth-first search over the automata. */
export function shortestText(conditions: PatternCondition[], least: number, most: number): Answer {
  const alphabet = alphabetOf(conditions.map(({ automaton }) => automaton));
  const meetsCondition = ({ matches }: Position, index: number): boolean =>
    matches === conditions[index]?.matches;
  const seen = new Set<string>();
  let layer: Trail[] = [{ positions: conditions.map(({ automaton }) => automaton.start), character: '' }];
  for (let length = 0, moves = 0; length <= most && layer.length > 0; length++) {
    const done = length >= least && layer.find(({ positions }) => positions.every(meetsCondition));
    if (done) return found(textOf(done));
    // Until the string is long enough, a state must be allowed to repeat.
    if (length < least) seen.clear();
    const next: Trail[] = [];
    for (const before of layer) {
      if ((moves += alphabet.length) > MOST_MOVES) return stuckOn('pattern');
      for (const character of alphabet) {
        const positions = before.positions.map((position) => position.after(character));
        if (positions.some((each, index) => each.isFinal && !meetsCondition(each, index))) continue;
        const key = positions.map(({ id }) => id).join();
        if (!seen.has(key)) next.push({ positions, character, before });
        seen.add(key);
      }
    }
    layer = next;
  }
  return NONE;
}

/** One character, the most readable, from each class of characters that all the patterns treat alike. */
function alphabetOf(automata: Automaton[]): string[] {
  const isSurrogate = (code: number): number => Number(code >= 0xd800 && code <= 0xdfff);
  const edges = [...new Set([0xe9, 0x80, ...automata.flatMap(({ edges }) => edges)])]
    .filter((code) => code <= 0x10ffff)
    .sort((a, b) => isSurrogate(a) - isSurrogate(b));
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
