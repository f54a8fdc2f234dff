import type { AST } from '@eslint-community/regexpp';
import { treeOf } from './pattern-tree.ts';

/** Where a match stands after some text. */
export interface Position {
  id: number;
  /** Whether the text matches, if it ends here. */
  matches: boolean;
  /** Whether no further text can change that. */
  isFinal: boolean;
  after(character: string): Position;
}

/** A regular expression as a deterministic machine, whose states are worked out as they are reached. */
export interface Automaton {
  start: Position;
  /** The code points at which one of its character sets may begin or end. */
  readonly edges: number[];
  /** The work done so far: the number of states visited to compute positions. */
  effort(): number;
  /** Equal for two characters that it cannot tell apart. */
  classOf(character: string): string;
}

interface State {
  id: number;
  next: State[];
  takes?: RegExp;
  only?: 'start' | 'end';
}

class NotRegular extends Error {}

const MOST_STATES = 20_000;
/** The boundaries of `\s` and `.` beyond ASCII, and of the surrogates. Every ASCII character is tried anyway. */
const USUAL_EDGES = [
  0xa0, 0x1680, 0x2000, 0x200a, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000, 0xfeff, 0xd7ff, 0xdbff, 0xdfff,
  0xffff,
].flatMap((code) => [code, code + 1]);

/** `undefined` for a pattern with a lookaround, a word boundary or a back-reference, and for a vast one. */
export function newAutomaton(pattern: RegExp): Automaton | undefined {
  try {
    return build(pattern);
  } catch (error) {
    if (error instanceof NotRegular || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function build(pattern: RegExp): Automaton {
  const { flags, unicode, ignoreCase } = pattern;
  if (ignoreCase && unicode) throw new NotRegular();
  const edges = new Set(USUAL_EDGES);
  const sets = new Map<string, RegExp>();
  const properties: string[] = [];
  let count = 0;
  const state = (fields: Omit<State, 'id'>): State => {
    if (count > MOST_STATES) throw new NotRegular();
    return { id: count++, ...fields };
  };

  function noteEdges(part: AST.Node): void {
    if (part.type === 'CharacterClass') part.elements.forEach(noteEdges);
    else if (part.type === 'CharacterClassRange') [part.min, part.max].forEach(noteEdges);
    else if (part.type === 'Character') {
      // Outside Unicode mode a pattern can tell the halves of a character apart, which `edges` cannot express.
      if (!unicode && part.value >= 0xd800 && part.value <= 0xdfff) throw new NotRegular();
      edges.add(part.value).add(part.value + 1);
    } else if (part.type === 'CharacterSet' && part.kind === 'property') properties.push(part.raw);
  }

  /** Built from the end backwards: `then` is where a match goes on after this part. */
  function enter(part: AST.Pattern | AST.Element, then: State): State {
    switch (part.type) {
      case 'Pattern':
      case 'Group':
      case 'CapturingGroup':
        if (part.type === 'Group' && part.modifiers) throw new NotRegular();
        return state({
          next: part.alternatives.map(({ elements }) =>
            elements.reduceRight((rest, each) => enter(each, rest), then),
          ),
        });
      case 'Quantifier': {
        let entry = then;
        if (part.max === Infinity) {
          entry = state({ next: [then] });
          entry.next.push(enter(part.element, entry));
        } else
          for (let extra = part.min; extra < part.max; extra++)
            entry = state({ next: [then, enter(part.element, entry)] });
        for (let times = 0; times < part.min; times++) entry = enter(part.element, entry);
        return entry;
      }
      case 'Assertion':
        if (part.kind !== 'start' && part.kind !== 'end') throw new NotRegular();
        return state({ only: part.kind, next: [then] });
      case 'Backreference':
        throw new NotRegular();
      default: {
        const text = part.type === 'Character' ? escaped(part.value) : part.raw;
        if (!sets.has(text)) {
          noteEdges(part);
          sets.set(text, new RegExp(`^${text}$`, flags));
        }
        return state({ takes: sets.get(text), next: [then] });
      }
    }
  }

  const goal = state({ next: [] });
  const entry = enter(treeOf(pattern), goal);
  const unitsOf = (character: string): string[] => (unicode ? [character] : character.split(''));
  return {
    ...determinise(entry, goal, unitsOf),
    get edges() {
      return [...new Set([...edges, ...properties.flatMap(propertyEdges)])];
    },
    classOf: (character) =>
      unitsOf(character)
        .map((unit) => [...sets.values()].map((set) => Number(set.test(unit))).join(''))
        .join(),
  };
}

function escaped(code: number): string {
  return code > 0xffff ? `\\u{${code.toString(16)}}` : `\\u${code.toString(16).padStart(4, '0')}`;
}

function determinise(
  entry: State,
  goal: State,
  unitsOf: (character: string) => string[],
): Pick<Automaton, 'start' | 'effort'> {
  let effort = 0;
  const matched: Position = { id: 0, matches: true, isFinal: true, after: () => matched };
  const positions = new Map<string, Position>();

  function closure(from: State[], atStart: boolean, atEnd: boolean): Set<State> {
    // A pattern is not anchored: a match may begin at any point.
    const reached = new Set([entry, ...from]);
    for (const { takes, only, next } of reached)
      if (!takes && (!only || (only === 'start' ? atStart : atEnd)))
        for (const each of next) reached.add(each);
    effort += reached.size;
    return reached;
  }

  function positionAt(from: State[], atStart: boolean): Position {
    const reached = closure(from, atStart, false);
    if (reached.has(goal)) return matched;
    const waiting = [...reached].filter(({ takes }) => takes);
    const matches = closure(from, atStart, true).has(goal);
    const key = `${matches} ${waiting.map(({ id }) => id).sort((a, b) => a - b)}`;
    const known = positions.get(key);
    if (known) return known;
    const moves = new Map<string, Position>();
    const move = (character: string): Position => {
      const [unit = '', second] = unitsOf(character);
      const next = positionAt(
        waiting.flatMap((each) => (each.takes?.test(unit) ? each.next : [])),
        false,
      );
      const end = second === undefined ? next : next.after(second);
      moves.set(character, end);
      return end;
    };
    const position: Position = {
      id: positions.size + 1,
      matches,
      isFinal: waiting.length === 0 && matches === closure([], false, true).has(goal),
      after: (character) => moves.get(character) ?? move(character),
    };
    positions.set(key, position);
    return position;
  }

  return { start: positionAt([], true), effort: () => effort };
}

const knownProperties = new Map<string, number[]>();

/** Asks the engine about every code point, so that `\p{…}` means here just what it means to the validator. */
function propertyEdges(raw: string): number[] {
  let edges = knownProperties.get(raw);
  if (edges) return edges;
  edges = [];
  const set = new RegExp(raw, 'u');
  for (let code = 0x80, wasIn = false; code <= 0x10ffff; code++) {
    const isIn = set.test(String.fromCodePoint(code));
    if (isIn !== wasIn) edges.push(code);
    wasIn = isIn;
  }
  knownProperties.set(raw, edges);
  return edges;
}
