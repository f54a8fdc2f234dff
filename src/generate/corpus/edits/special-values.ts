import { compareNumbers, numberFrom } from '../../../core/json/number.ts';
import { valuesIn } from '../../../core/json/places.ts';
import type { Json } from '../../../core/json/value.ts';
import { misshapen, nearMissesOf } from '../../values/neighbours.ts';
import { rangeOf } from '../../values/numbers.ts';
import type { Context } from '../context.ts';
import type { Field } from '../fields.ts';
import { KEYWORDS } from '../hazards.ts';
import { calendarLike } from './calendar.ts';
import { exampleHolders } from './example-edits.ts';
import { labelled, sampleOf } from './field-values.ts';
import type { ProbeValue } from './probe-values.ts';

/** Texts that a parser which guesses types takes for something else. */
export const MISREAD_TEXTS = [...KEYWORDS, '0E8', '0x1F', '+1', '1_000', '.5'];
/** The first number that a signed integer of 8 and of 16 bits cannot hold, and the last that an unsigned one can. */
const WIDTH_EDGES = [128, 32_768, 65_535, 2 ** 32 - 1];
const PAST_INT64 = numberFrom('9223372036854775808');
const MOST = { examples: 2, exampleLength: 300, nearMisses: 16 };

/** Values that each trip only a few stages. There are many, so one message tries a value in every field at once. */
export function specialValues(context: Context, field: Field, isStudied: boolean): ProbeValue[] {
  const listed = (what: string, values: Json[]): ProbeValue[] =>
    values.map((value, index) => ({ ...labelled(what, 1 + index, value), value, isShared: true }));
  const examples = exampleTextsAt(context, field);
  const { high } = rangeOf(field.shape);
  // Near misses of personal data would not be recognised, and so not hidden, in a report.
  const models = isStudied && context.contract.redact.length === 0 ? examples : [];
  const nearMisses = models.flatMap((text) =>
    [...nearMissesOf(text).slice(0, 4), ...misshapen(text)].slice(0, MOST.nearMisses),
  );
  const dates = [sampleOf(field), ...examples].map(calendarLike).find(({ length }) => length > 0) ?? [];
  return [
    ...listed('a date on the calendar', dates).map((probe) => ({
      ...probe,
      hazard: probe.hazard ?? 'date-time',
    })),
    ...listed('text that looks typed', MISREAD_TEXTS),
    ...listed('the edge of an integer type', WIDTH_EDGES),
    ...listed('past signed 64 bits', high && compareNumbers(high.value, PAST_INT64) > 0 ? [PAST_INT64] : []),
    ...listed('a near miss of an example', nearMisses),
  ];
}

function exampleTextsAt(context: Context, { place }: Field): string[] {
  const texts = exampleHolders(context)
    .flatMap(([top]) => valuesIn(top?.sample, [place]))
    .flatMap(([, value]) => (typeof value === 'string' && value.length <= MOST.exampleLength ? [value] : []));
  return [...new Set(texts)].slice(0, MOST.examples);
}
