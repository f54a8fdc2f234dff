import { memo, memoByKey } from '../../../core/json/memo.ts';
import { compareNumbers, numberFrom, toDouble } from '../../../core/json/number.ts';
import { type Json, type JsonNumber, member, members } from '../../../core/json/value.ts';
import { numberAcross, rangeOf } from '../../values/numbers.ts';
import { rotated } from '../../values/random.ts';
import type { Context } from '../context.ts';
import type { Field } from '../fields.ts';
import { KEYWORDS } from '../hazards.ts';
import { calendarLike, unixTimesLike } from './calendar.ts';
import { exampleHolders } from './example-edits.ts';
import { labelled, sampleOf } from './field-values.ts';
import type { ProbeValue } from './probe-values.ts';
import { formatCases, markedTexts, nearMissesOfExamples, patternForms } from './text-variants.ts';

/** Each way to put the parts of a number together. Parsers disagree on which of them are numbers. */
const NUMBER_LIKE = ['007', '12'].flatMap((whole) =>
  ['', '.', '.50'].flatMap((fraction) => ['', 'E', 'e-3'].map((exponent) => whole + fraction + exponent)),
);
/** Texts that a parser which guesses types takes for something else. */
export const MISREAD_TEXTS = [
  ...KEYWORDS,
  ...NUMBER_LIKE,
  ...[
    '0E8',
    '0x1F',
    '+1',
    '1_000',
    '.5',
    '1,234',
    '-0',
    '-007',
    '0b11',
    '10L',
    '50%',
    '٤٢',
    'inf',
    'yes',
    '~',
  ],
  ...['May', 'Sat', '12:30', '1-2', '03/04/2024', '0000-00-00', '5m'],
  ...['[1,2]', '"quoted"', "'quoted'", 'dGV4dA=='],
];
/** Texts that a template, a spreadsheet, a markup language or a tidying step takes for its own syntax. */
export const SYNTAX_TEXTS = [
  ...['${name} {{name}} %{name} {0}', '=1+1', '# a // b -- c /* d */', 'a|b;c', ']]> <!-- a'],
  ...['line\n', 'a\rb', 'a\n\nb', 'a\b\f\v\u001fb', '\ufeffa', 'a\u200bb\u00adc', 'ﬁ ² Ａ ™'],
];
/** The first number that a signed integer of 8 and of 16 bits cannot hold, and the last that an unsigned one can. */
const WIDTH_EDGES = [128, 32_768, 65_535, 2 ** 32 - 1];
/** Where one unit gives way to the next. */
const UNIT_EDGES = [60, 1024, 3600, 86_400, 999_999];
/** A sign with no whole part, halves, zeros after the point, and a carry. */
const FRACTIONS = [-0.5, 2.5, -2.5, 1.05, 0.001, 9.999];
const PAST_INT64 = numberFrom('9223372036854775808');
const SWEEP = { points: 32, pointsIfWide: 16, wideFrom: 2 ** 24 };
const MOST_EXAMPLE_LENGTH = 300;
const TEXT_PROBES = [
  ...listed('text that looks typed', MISREAD_TEXTS),
  ...listed('text that looks like syntax', SYNTAX_TEXTS),
];
const NUMBER_PROBES = [
  ...listed('the edge of an integer type', WIDTH_EDGES),
  ...listed('an awkward fraction', FRACTIONS),
];

/** Values that each trip only a few stages. There are many, so one message tries a value in every field at once. */
export function specialValues(context: Context, field: Field, isStudied: boolean): ProbeValue[] {
  const examples = examplesAt(context, field);
  const { high } = rangeOf(field.shape);
  const dates = [sampleOf(field), ...examples].map(calendarLike).find(({ length }) => length > 0) ?? [];
  // Variants of personal data would not be recognised, and so not hidden, in a report.
  const texts = (context.contract.redact.length > 0 ? [] : examples).flatMap((value) =>
    typeof value === 'string' && value.length <= MOST_EXAMPLE_LENGTH ? [value] : [],
  );
  const anywhere = [
    ...listed('a date on the calendar', dates).map((probe) => ({
      ...probe,
      hazard: probe.hazard ?? 'date-time',
    })),
    ...listed('a Unix time on the calendar', unixTimesLike(examples[0])),
    ...TEXT_PROBES,
    ...listed('an unusual form of its format', formatCases(field, texts)),
    ...NUMBER_PROBES,
    ...listed('past signed 64 bits', high && compareNumbers(high.value, PAST_INT64) > 0 ? [PAST_INT64] : []),
  ];
  if (!isStudied) return anywhere;
  return [
    ...anywhere,
    ...listed('the edge of a unit', UNIT_EDGES),
    ...listed('a near miss of an example', nearMissesOfExamples(texts)),
    ...listed('an awkward character', markedTexts(field, texts)),
    ...listed('another form of its pattern', patternForms(field)),
    ...sweepOf(field),
  ];
}

function listed(what: string, values: Json[], isShared = true): ProbeValue[] {
  return values.map((value, index) => {
    const { rank, hazard } = labelled(what, 1 + index, value);
    return { what, rank, hazard, value, isShared };
  });
}

/** Numbers at even steps over a bounded range, for a fault in one band of it. */
function sweepOf({ shape, key }: Field): ProbeValue[] {
  const { low, high } = rangeOf(shape);
  if (!low || !high) return [];
  // Large numbers go in one field at a time, since the product of two might be past what a double holds.
  const isWide = [low, high].some(({ value }) => Math.abs(toDouble(value)) > SWEEP.wideFrom);
  const count = isWide ? SWEEP.pointsIfWide : SWEEP.points;
  // An odd stride visits every step, and any first few are far apart. The share is not round, so nor are the numbers.
  const numbers = Array.from({ length: count }, (_, turn) => (((turn * 13) % count) + 0.618) / count)
    .map((share) => numberAcross(shape, share))
    .filter((number): number is JsonNumber => number !== undefined);
  return listed('a number within its range', [...rotated([...new Set(numbers)], key.length)], !isWide);
}

function examplesAt(context: Context, { place }: Field): Json[] {
  return [...new Set(place.reduce(within, examplesOf(context)).values)].filter((value) => value !== null);
}

/** The values at one place of all the examples. Fields share the way to their parent, which is walked once. */
interface Column {
  values: Json[];
}

const examplesOf = memo(
  (context: Context): Column => ({
    values: exampleHolders(context).flatMap(([top]) => (top ? [top.sample] : [])),
  }),
);

const within = memoByKey(
  ({ values }: Column, key: string): Column => ({
    values:
      key === '*'
        ? values.flatMap((value) => members(value).map(([, child]) => child))
        : values.map((value) => member(value, key)).filter((child) => child !== undefined),
  }),
);
