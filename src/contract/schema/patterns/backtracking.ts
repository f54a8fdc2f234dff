// Estimates the longest text on which V8's backtracking matcher is safe for a pattern. Costs are always overestimated.
import type { AST } from '@eslint-community/regexpp';
import { treeOf } from './pattern-tree.ts';

type Part = AST.Pattern | AST.Alternative | AST.Element;

/** A bit for each ASCII character, one for all other characters, and one for the end of the text. */
type Characters = bigint;

interface Reach {
  first: Characters;
  mayBeEmpty: boolean;
  longest: number;
  /** An upper bound on the ways to match this part and still get past the next character, in a text of length `n`. */
  ways(follow: Characters, n: number): number;
}

const [BEYOND_ASCII, END] = [1n << 128n, 1n << 129n];
const ANY = 2n * END - 1n;
const MOST_STEPS = 2 ** 23;
/** On longer texts, V8's backtracking stack may overflow. */
export const LONGEST_TRUSTED = 2 ** 19;
const LENGTHS = [LONGEST_TRUSTED, 2 ** 15, 2048, 512, 192, 96, 48, 24, 12, 6];

/** The length up to which no text takes the pattern more than some milliseconds. -1 if there is none. */
export function trustedLength(pattern: RegExp): number {
  const tree = treeOf(pattern);
  const looks: ((n: number) => number)[] = [];
  const whole = reachOf(tree, pattern.flags, looks);
  const isAnchored = tree.alternatives.every(({ elements }) => elements[0]?.raw === '^');
  const steps = (n: number): number =>
    (isAnchored ? 1 : n) * stepsThrough(whole, n) * looks.reduce((sum, look) => sum + look(n), 1);
  return LENGTHS.find((n) => steps(n) <= MOST_STEPS) ?? -1;
}

function stepsThrough({ longest, ways }: Reach, n: number): number {
  return (Math.min(n, longest) + 1) * ways(END, n);
}

/** `looks` gathers the cost of each lookaround and back-reference, which any step may have to pay. */
function reachOf(part: Part, flags: string, looks: ((n: number) => number)[]): Reach {
  const inner = (each: Part): Reach => reachOf(each, flags, looks);
  const single = { first: 0n, mayBeEmpty: false, longest: 1, ways: () => 1 };
  switch (part.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup':
      if (part.type === 'Group' && part.modifiers) looks.push(() => Infinity);
      return either(part.alternatives.map(inner));
    case 'Alternative':
      return sequence(part.elements.map(inner));
    case 'Quantifier':
      return repeated(inner(part.element), part);
    case 'Backreference':
      looks.push((n) => n);
      return { ...single, first: ANY, mayBeEmpty: true, longest: Infinity };
    case 'Assertion':
      if (part.kind === 'lookahead' || part.kind === 'lookbehind') {
        const nested: typeof looks = [];
        const body = either(part.alternatives.map((each) => reachOf(each, flags, nested)));
        // A lookbehind matches backwards, so the estimate by following characters does not hold for it.
        const isUnknown = part.kind === 'lookbehind' && /[*+?{(]/.test(part.raw.slice(4));
        looks.push((n) =>
          isUnknown ? Infinity : stepsThrough(body, n) * nested.reduce((sum, look) => sum + look(n), 1),
        );
      }
      return part.kind === 'end' ? { ...single, first: END } : { ...single, mayBeEmpty: true };
    default:
      return { ...single, first: charactersOf(part, flags) };
  }
}

function leading({ first, mayBeEmpty }: Reach, follow: Characters): Characters {
  return mayBeEmpty ? first | follow : first;
}

function either(options: Reach[]): Reach {
  return {
    first: options.reduce((all, { first }) => all | first, 0n),
    mayBeEmpty: options.some(({ mayBeEmpty }) => mayBeEmpty),
    longest: options.reduce((most, { longest }) => Math.max(most, longest), 0),
    ways(follow, n) {
      let [seen, total] = [0n, 1];
      for (const option of options) {
        const [starts, ways] = [
          leading(option, follow) | (option.mayBeEmpty ? END : 0n),
          option.ways(follow, n),
        ];
        total = seen & starts ? total + ways : Math.max(total, ways);
        seen |= starts;
      }
      return total;
    },
  };
}

function sequence(parts: Reach[]): Reach {
  return {
    first: parts.reduceRight((rest, part) => leading(part, rest), 0n),
    mayBeEmpty: parts.every(({ mayBeEmpty }) => mayBeEmpty),
    longest: parts.reduce((sum, { longest }) => sum + longest, 0),
    ways(follow, n) {
      let [next, product] = [follow, 1];
      for (const part of parts.toReversed()) {
        product *= part.ways(next, n);
        next = leading(part, next);
      }
      return product;
    },
  };
}

function repeated(body: Reach, { min, max }: AST.Quantifier): Reach {
  return {
    first: body.first,
    mayBeEmpty: min === 0 || body.mayBeEmpty,
    longest: body.longest && max && body.longest * max,
    ways(follow, n) {
      const counts = body.mayBeEmpty || body.first & follow ? Math.min(n, max - min) + 1 : 1;
      const idleTurns = body.mayBeEmpty ? min : 0;
      const each = body.ways(max > 1 ? body.first | follow : follow, n);
      return (counts + idleTurns) * each ** Math.min(max, n + idleTurns + 1);
    },
  };
}

const knownSets = new Map<string, Characters>();

function charactersOf(part: AST.Element, flags: string): Characters {
  if (part.type === 'Character' && !flags.includes('i'))
    return part.value < 128 ? 1n << BigInt(part.value) : BEYOND_ASCII;
  const source = part.type === 'Character' ? `[${part.raw}]` : part.raw;
  let set = knownSets.get(`${flags}/${source}`);
  if (set !== undefined) return set;
  const one = new RegExp(source, flags);
  set = isAscii(part) ? 0n : BEYOND_ASCII;
  for (let code = 0; code < 128; code++) if (one.test(String.fromCharCode(code))) set |= 1n << BigInt(code);
  knownSets.set(`${flags}/${source}`, set);
  return set;
}

function isAscii(part: AST.Node): boolean {
  if (part.type === 'CharacterClass') return !part.negate && part.elements.every(isAscii);
  if (part.type === 'CharacterClassRange') return isAscii(part.max);
  return part.type === 'Character' ? part.value < 128 : part.raw === '\\d' || part.raw === '\\w';
}
