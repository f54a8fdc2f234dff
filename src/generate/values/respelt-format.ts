import { compilePattern } from '../../contract/schema/patterns/pattern.ts';
import { textOfPattern } from './pattern-text.ts';
import type { Random } from './random.ts';

const FRACTIONS = [
  '',
  ...[3, 6, 9, 1, 2, 4, 5, 7, 8].map((digits) => `.${'250'.padEnd(9, '0').slice(0, digits)}`),
];
const ZONES = ['Z', '+00:00', '+01:00', '-05:00', '+0000', '+00', 'z', ''];
const DRAWS = 8;

/** Variations on a sample of a format, for when a pattern or a length refuses the sample itself. */
export function* respellings(sample: string, patterns: string[], random: Random): Generator<string> {
  const spellings = [...spellingsOf(sample)];
  yield* spellings;
  for (const source of patterns) {
    const pattern = compilePattern(source);
    for (let draw = 0; draw < DRAWS; draw++) {
      const drawn = textOfPattern(source, random, draw % 2 === 0 ? sample.length : 0);
      const like = spellings.find(({ length }) => length === drawn.length) ?? sample;
      yield drawnTowards(like, drawn, pattern);
      // A pattern that is not anchored may give just the start, or just the end.
      if (drawn.length >= sample.length) continue;
      yield drawnTowards(sample, drawn + sample.slice(drawn.length), pattern);
      yield sample.slice(0, -drawn.length) + drawn;
      yield sample.replace(/Z$/, '') + drawn;
    }
  }
}

function* spellingsOf(sample: string): Generator<string> {
  yield sample.toUpperCase();
  if (!/\d\d:\d\d:\d\dZ$/.test(sample)) return;
  for (const mark of ['T', ' ', 't'])
    for (const zone of ZONES)
      for (const fraction of FRACTIONS) yield sample.slice(0, -1).replace('T', mark) + fraction + zone;
}

/**
 * A pattern gives the layout, but allows month 77. So copy each character from `model` that the pattern still accepts.
 */
function drawnTowards(model: string, drawn: string, pattern: RegExp): string {
  let text = drawn;
  for (let at = 0; at < Math.min(model.length, drawn.length); at++) {
    const nearer = text.slice(0, at) + model[at] + text.slice(at + 1);
    if (pattern.test(nearer)) text = nearer;
  }
  return text;
}
