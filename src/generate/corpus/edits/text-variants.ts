// Texts for a field that a stage takes apart. A pattern or a parser refuses the usual probe values whole, so these
// keep the form of the field's own text.
import { accepts } from '../../../contract/schema/validator.ts';
import { misshapen, nearMissesOf, variationsOf, withMark } from '../../values/neighbours.ts';
import { patternLengths, textOfPattern } from '../../values/pattern-text.ts';
import { randomOf, rotated } from '../../values/random.ts';
import { textMisfit, textRulesOf } from '../../values/text.ts';
import type { Field } from '../fields.ts';
import { sampleOf } from './field-values.ts';

/** The characters that formats use to separate, quote and escape, and some that are not ASCII. */
const MARKS = [...' ",=:\'\\/.-_+%&;|#()\n\té😀'];
const MOST = { examples: 2, nearMisses: 16, forms: 24, triesForForms: 72, spareLength: 41 };

/** Hosts and addresses are those reserved for documentation, in case a stage should call them. */
const FORMAT_CASES: Record<string, string[]> = {
  uuid: ['00000000-0000-0000-0000-000000000000', '12345678-1234-4123-8123-123456789012'],
  ipv4: ['192.0.2.0', '203.0.113.255'],
  ipv6: ['2001:db8::', '2001:0DB8:0000:0000:0000:0000:0000:00A1', '2001:db8:0:1::1:0', '::ffff:192.0.2.1'],
  email: ['first.last+tag@example.com', "o'neil@mail.example.com", 'a@example.com'],
  uri: [
    ...['https://example.com', 'https://example.com:8443/a/', 'https://example.com?a=1&a=2&b=&c'],
    ...[
      'http://[2001:db8::1]:8080/a',
      'https://example.com/a//b/../c.d.e',
      'https://example.com/%C3%A9%2520',
    ],
    'https://example.com/a?to=https://example.com/b?c=d==#e?f',
  ],
  duration: ['PT0S', 'PT1M', 'P1M', 'P2W', 'PT36H', 'P1Y2M3DT4H5M6S'],
};
const SHOWN_FORMATS = Object.keys(FORMAT_CASES).map((format) => ({ format }));

/** Valid but unusual values of the format that the field has, by its schema or by its examples. */
export function formatCases({ shape }: Field, examples: string[]): string[] {
  const shown = (): string | undefined =>
    SHOWN_FORMATS.find((node) => examples.length > 0 && examples.every((text) => accepts(node, text)))
      ?.format;
  const format = textRulesOf(shape).format ?? shown();
  return Object.entries(FORMAT_CASES).find(([name]) => name === format)?.[1] ?? [];
}

export function nearMissesOfExamples(examples: string[]): string[] {
  return examples
    .slice(0, MOST.examples)
    .flatMap((text) => [...nearMissesOf(text).slice(0, 4), ...misshapen(text)].slice(0, MOST.nearMisses));
}

/** An example with each awkward character in its last word that takes it, and in one more place. */
export function markedTexts(field: Field, examples: string[]): string[] {
  const hasPattern = textRulesOf(field.shape).patterns.length > 0;
  const model = examples[0] ?? (hasPattern ? sampleOf(field) : undefined);
  if (typeof model !== 'string') return [];
  const byMark = MARKS.map((mark) => withMark(model, mark).filter((text) => !textMisfit(field.shape, text)));
  return [
    ...byMark.flatMap((texts) => texts.slice(0, 1)),
    ...byMark.flatMap((texts, turn) => rotated(texts.slice(1), turn).slice(0, 1)),
  ];
}

/** Matches of the field's pattern with other alternatives, with parts left out or repeated, and with other characters. */
export function patternForms(field: Field): string[] {
  const [[pattern], sample] = [textRulesOf(field.shape).patterns, sampleOf(field)];
  if (pattern === undefined || typeof sample !== 'string') return [];
  const [random, [shortest]] = [randomOf(0), patternLengths(pattern)];
  const forms = Array.from({ length: MOST.triesForForms }, (_, turn) =>
    textOfPattern(pattern, random, shortest + ((turn * turn) % MOST.spareLength), true),
  );
  return variationsOf(sample, forms)
    .filter((text) => !textMisfit(field.shape, text))
    .slice(0, MOST.forms);
}
