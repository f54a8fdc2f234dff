import { TEXT_FORMATS } from '../../../contract/schema/formats.ts';
import { countLimits } from '../../../contract/schema/members.ts';
import { newAutomaton } from '../../../contract/schema/patterns/automaton.ts';
import { compilePattern, patternTest } from '../../../contract/schema/patterns/pattern.ts';
import { memo } from '../../../core/json/memo.ts';
import { lengthOf } from '../../../generate/values/fits.ts';
import { hasFormat, textOfFormat } from '../../../generate/values/formats.ts';
import { textOfPattern } from '../../../generate/values/pattern-text.ts';
import { randomOf } from '../../../generate/values/random.ts';
import { type Answer, found, NONE, stuckOn } from './answer.ts';
import type { Demand } from './breaches.ts';
import { type PatternCondition, shortestText } from './shortest-text.ts';

interface TextRules {
  patterns: string[];
  formats: string[];
}

const automatonOf = memo(newAutomaton);
const LONGEST_WITNESS = 2 ** 21;
const PLAIN = ['a', 'b', '', '0', 'A', ' ', '\\', '(', '%', '{', '~'];
const DRAWS = 60;
const WIDER = new Map([
  ['uri', ['uri-reference', 'iri', 'iri-reference']],
  ['uri-reference', ['iri-reference']],
  ['iri', ['iri-reference']],
  ['email', ['idn-email']],
  ['hostname', ['idn-hostname']],
  ['date-time', ['iso-date-time']],
  ['time', ['iso-time']],
]);

/** A short string that meets the demands. Likely strings are tried first; proofs come from the patterns' automata. */
export function findText(demands: readonly Demand[]): Answer {
  const [least, most] = countLimits(demands, 'Length');
  const broken = demands.flatMap((node) => node.breaks ?? []);
  const [wanted, unwanted] = [rulesAmong(demands), rulesAmong(broken)];
  const excluded = new Set(
    broken.flatMap((node) => node.enum ?? []).filter((each) => typeof each === 'string'),
  );
  const implied = wanted.formats.flatMap((format) => [format, ...(WIDER.get(format) ?? [])]);
  if (least > most || unwanted.patterns.some((pattern) => wanted.patterns.includes(pattern))) return NONE;
  if (unwanted.formats.some((format) => implied.includes(format) || refusesNoText(format))) return NONE;

  const serves = (text: string): boolean =>
    lengthOf(text) >= least &&
    lengthOf(text) <= most &&
    !excluded.has(text) &&
    wanted.formats.every((format) => hasFormat(format, text)) &&
    !unwanted.formats.some((format) => hasFormat(format, text)) &&
    wanted.patterns.every((pattern) => patternTest(pattern)(text)) &&
    !unwanted.patterns.some((pattern) => patternTest(pattern)(text));
  const canBuild = least <= LONGEST_WITNESS;
  // A long run of one letter can make a badly written pattern backtrack for ever.
  const isSafe = canBuild && (least < 20 || wanted.patterns.length + unwanted.patterns.length === 0);
  const likely = isSafe ? likelyTexts(wanted.formats, least).find(serves) : undefined;
  if (likely !== undefined) return found(likely);

  const conditions = [...conditionsOf(wanted, true), ...conditionsOf(unwanted, false), ...noneOf(excluded)];
  const shortest = shortestText(conditions, canBuild ? least : 0, most);
  if (shortest.kind === 'none') return NONE;
  if (!canBuild) return stuckOn('maxLength');
  const first = shortest.kind === 'value' ? [shortest.value as string] : [];
  for (const text of laterTexts(first, wanted, unwanted, least, most)) if (serves(text)) return found(text);
  const isFormat = [...wanted.formats, ...unwanted.formats].some((format) => !refusesNoText(format));
  return stuckOn(isFormat ? 'format' : 'pattern');
}

function rulesAmong(nodes: readonly Demand[]): TextRules {
  return {
    patterns: nodes.flatMap((node) => node.pattern ?? []),
    formats: nodes.flatMap((node) => node.format ?? []),
  };
}

function refusesNoText(format: string): boolean {
  return !TEXT_FORMATS.has(format);
}

function conditionsOf({ patterns, formats }: TextRules, matches: boolean): PatternCondition[] {
  const ofFormat = (format: string): RegExp[] => {
    const { syntax, rule } = TEXT_FORMATS.get(format) ?? {};
    // A format with a `rule` can refuse a string that matches its syntax, so a mismatch of the syntax cannot be
    // required.
    return syntax && (matches || !rule) ? [syntax] : [];
  };
  return [...patterns.map((source) => compilePattern(source)), ...formats.flatMap(ofFormat)]
    .flatMap((pattern) => automatonOf(pattern) ?? [])
    .map((automaton) => ({ automaton, matches }));
}

function noneOf(texts: Set<string>): PatternCondition[] {
  if (texts.size === 0) return [];
  const spelled = [...texts].map((text) =>
    text.replace(/./gsu, (each) => `\\u{${each.codePointAt(0)?.toString(16)}}`),
  );
  const automaton = automatonOf(compilePattern(`^(?:${spelled.join('|')})$`));
  return automaton ? [{ automaton, matches: false }] : [];
}

function likelyTexts(formats: string[], least: number): string[] {
  const samples = formats.flatMap((format) => [0, 1].flatMap((serial) => textOfFormat(format, serial) ?? []));
  // Pad the samples to the minimum length: a time with fractional seconds, other formats at either end.
  const stretched = samples.flatMap((text) => [
    text.padEnd(least, 'a'),
    text.padStart(least, 'a'),
    text.replace(/Z$/, `.${'0'.repeat(Math.max(1, least - text.length - 1))}Z`),
    text.replace(/Z$/, '+01:00'),
    text.replace(/Z$/, ''),
  ]);
  return [...stretched, ...PLAIN.map((text) => text.padEnd(least, 'a'))];
}

/** More candidates, for what automata cannot express: lookarounds, and formats that are checked by code. */
function* laterTexts(
  first: string[],
  wanted: TextRules,
  unwanted: TextRules,
  least: number,
  most: number,
): Generator<string> {
  yield* first;
  yield* likelyTexts(wanted.formats, least).slice(0, -PLAIN.length);
  if (wanted.formats.includes('uri')) yield 'a:a'.padEnd(least, 'a');
  const random = randomOf(1);
  for (let draw = 0; draw < DRAWS; draw++) {
    const length = Math.min(most, Math.max(least, 1 + (draw % 20)));
    for (const pattern of [...wanted.patterns, '^.*$', ...unwanted.patterns]) {
      const text = textOfPattern(pattern, random, length, draw > 3);
      yield text;
      yield text.slice(1);
    }
    for (const format of wanted.formats) yield textOfFormat(format, random.serial()) ?? '';
  }
}
