import { countLimits } from '../../contract/schema/members.ts';
import { compilePattern } from '../../contract/schema/patterns/pattern.ts';
import { memo } from '../../core/json/memo.ts';
import { lengthOf, plainMisfit } from './fits.ts';
import { isTextFormat, letters, textOfFormat } from './formats.ts';
import { patternLengths, textOfPattern } from './pattern-text.ts';
import type { Random } from './random.ts';
import { respellings } from './respelt-format.ts';
import type { Shape } from './shape.ts';

const WORDS = [
  'amber',
  'birch',
  'cedar',
  'delta',
  'ember',
  'fjord',
  'grove',
  'heron',
  'ivory',
  'jetty',
  'maple',
  'otter',
];
/** For when ordinary words are just what a `not` refuses. */
const ODD = ['', 'Two Words', '7', '-', 'é', '(', 'A', 'a b', '\n', '%'];
const TRIES = 40;
const LONGEST_TEXT = 2 ** 21;

export const textRulesOf = memo((shape: Shape) => ({
  patterns: shape.nodes.flatMap((node) => node.pattern ?? []),
  format: shape.nodes
    .map((node) => node.format)
    .find((format) => format !== undefined && isTextFormat(format)),
  lengths: countLimits(shape.nodes, 'Length'),
  /** No more is asked than one format, and a length that any ordinary text has. */
  isPlain:
    shape.nodes.filter((node) => node.format).length < 2 &&
    shape.nodes.every(
      ({ pattern, minLength = 0, maxLength = Infinity }) =>
        pattern === undefined && minLength < 2 && maxLength >= 64,
    ),
  examples: shape.nodes
    .flatMap((node) => [...(node.examples ?? []), node.default])
    .filter((example) => typeof example === 'string'),
}));

export function textMisfit(shape: Shape, text: string): string | undefined {
  for (const node of shape.nodes) {
    const keyword = plainMisfit(node, text);
    if (keyword) return keyword;
  }
  return /\p{Surrogate}/u.test(text) ? 'format' : undefined;
}

/** For a shape whose rules are plain. */
export function plainText(random: Random, format: string | undefined): string {
  return (
    (format && textOfFormat(format, random.serial())) ?? `${random.pick(WORDS)}-${letters(random.serial())}`
  );
}

/**
 * Ordinary text, of exactly `length` if given, or else the keyword that prevents it. Later attempts give stranger text.
 */
export function makeText(
  shape: Shape,
  random: Random,
  attempt = 0,
  length?: number,
): string | { keyword: string } {
  const { patterns, format, lengths, examples, isPlain } = textRulesOf(shape);
  const [least, most] = length === undefined ? lengths : [length, length];
  if (least > Math.min(most, LONGEST_TEXT)) return { keyword: 'minLength' };
  const isFree = patterns.length === 0 && format === undefined;

  // Most strings of real schemas are of this kind, and testing a format costs far more than writing it.
  if (attempt === 0 && length === undefined && isPlain) return plainText(random, format);

  function candidate(turn: number): string {
    if (isFree) {
      const odd = turn === 0 && attempt > 1 ? ODD[attempt - 2] : undefined;
      const tag = letters(random.serial());
      return odd ?? resized(most < 12 ? tag : `${random.pick(WORDS)}-${tag}`, least, most);
    }
    const formatted = format && textOfFormat(format, random.serial());
    if (formatted && (patterns.length === 0 || turn % 4 === 0))
      return resizedWithin(formatted, least, most, turn);
    // A long pattern needs room beyond its shortest match, or every repetition in it would stay at its minimum.
    const shortest = Math.max(0, ...patterns.map((source) => patternLengths(source)[0]));
    const room = shortest < 10 ? 0 : 2 * shortest;
    const want = Math.min(most, Math.max(least, room + (turn === 0 ? 10 : random.below(30))));
    const pieces = patterns.map((source) =>
      textOfPattern(source, random, want, turn + 4 * attempt > 8 && turn % 3 > 0, least > 24 || want === 0),
    );
    const piece = random.pick(pieces);
    // A pattern that is not anchored may stand anywhere in a longer text.
    if (turn === 0 && piece.length < want) {
      const rest = letters(random.serial()).slice(0, want - piece.length);
      if (!patterns.some((source) => compilePattern(source).source.endsWith('$'))) return piece + rest;
      if (!patterns.some((source) => compilePattern(source).source.startsWith('^'))) return rest + piece;
    }
    if (formatted && turn % 4 === 3)
      return random.pick([formatted + piece, piece + formatted.replace(/^\w+:\/\//, '')]);
    const text =
      pieces.length > 1 && turn % 2 === 1 ? (turn % 4 === 1 ? pieces : pieces.toReversed()).join('') : piece;
    return turn % 2 === 0 ? text.padEnd(least, 'x') : text.padStart(least, 'x');
  }

  function* candidates(): Generator<string> {
    for (let turn = 0; turn < TRIES; turn++) yield candidate(turn);
    const sample = format && textOfFormat(format, random.serial());
    if (sample) yield* respellings(sample, patterns, random);
    yield* examples;
  }

  let keyword: string | undefined;
  for (const text of candidates()) {
    const refusal = textMisfit(shape, text);
    if (refusal === undefined && (length === undefined || lengthOf(text) === length)) return text;
    keyword ??= refusal ?? 'maxLength';
  }
  return { keyword: keyword ?? 'pattern' };
}

function resized(text: string, least: number, most: number): string {
  return text.length > most ? text.slice(0, most) : text.padEnd(least, 'abcdefghij');
}

/** Most formats can grow or shrink at one of their ends, and a host name by more labels. */
function resizedWithin(text: string, least: number, most: number, turn: number): string {
  if (text.length >= least && text.length <= most) return text;
  if (turn % 3 === 0) return resized(text, least, most);
  if (text.length > most)
    return turn % 3 === 1 ? text.slice(-most) : resized(`urn:${text.slice(20)}`, least, most);
  return text.padStart(least, turn % 3 === 1 ? 'abcdefghij' : 'abcdefghi.');
}
