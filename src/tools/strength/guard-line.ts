// The line that would guard a field, worked out from what the stage did.

import { type Contract, placesWaived, waiverOf } from '../../contract/contract.ts';
import { same } from '../../core/json/differences.ts';
import { covers, touches } from '../../core/json/places.ts';
import { formatPointer, type Path, valueAt, walk } from '../../core/json/pointer.ts';
import { canonicalAsDoubles, stringifyJson } from '../../core/json/stringify.ts';
import { isContainer, type Json } from '../../core/json/value.ts';
import type { Damage } from '../../core/strength.ts';
import type { Answer } from './answers.ts';
import type { WrittenField } from './written-fields.ts';

/** What the reader must fill in. */
const BLANK = '…';
const LONGEST_CONSTANT = 80;

export function guardFor(
  contract: Contract,
  field: WrittenField,
  missed: Damage[],
  answers: Answer[],
): string {
  const { place, occurrences } = field;
  const isOnlyAbsence = missed.every((damage) => damage === 'absent');
  if (place.length === 0 && isOnlyAbsence)
    return contract.kind === 'filter'
      ? `keeps: { ${BLANK} }`
      : ruleLine('count', `size(outputs) == ${BLANK}`);
  const carried = carriesLine(contract, field, answers);
  if (carried) return carried;

  // A rule sees one message, and neither a service's answers nor earlier messages.
  const needsScenario = contract.kind === 'aggregate' || contract.stateful || contract.services.length > 0;
  if (needsScenario) return 'a scenario with "Then downstream receives:"';
  const outputCount = answers.reduce((sum, { outputs }) => sum + outputs.length, 0);
  const isAlwaysThere = !place.includes('*') && occurrences.length === outputCount;
  const path = withoutWildcards(place);
  const name = path.join('-') || 'value';
  if (isAlwaysThere && isOnlyAbsence) return ruleLine(name, presenceTest(path));
  if (isOnlyAbsence && !place.includes('*')) return ruleLine(name, `(${presenceTest(path)}) == ${BLANK}`);
  const constant = isAlwaysThere && !touches(contract.redact, place) ? constantOf(field) : undefined;
  return ruleLine(name, `${selector(path)} == ${constant ?? BLANK}`);
}

/** The field itself, or the outermost list or map that holds it. */
function withoutWildcards(place: Path): Path {
  return place.includes('*') ? place.slice(0, place.indexOf('*')) : place;
}

/** A `carries` line, if the field, or the list that holds it, is a copy of a part of the input in every answer. */
function carriesLine(contract: Contract, field: WrittenField, answers: Answer[]): string | undefined {
  const to = withoutWildcards(field.place);
  const isWaived = waiverOf(contract, 'passthrough') || covers(placesWaived(contract, 'passthrough'), to);
  const seen = field.occurrences.find(({ answer, value }) => answer.input && value !== null);
  if (isWaived || to.length === 0 || !seen?.answer.input) return undefined;
  // Compared as doubles: a stage that rounds a long number means to copy it, and the line will show that fault.
  const isCopy = (source: Json = null, copy: Json = null): boolean =>
    source === copy || canonicalAsDoubles(source) === canonicalAsDoubles(copy);
  const copy = valueAt(seen.output.value, to);
  const source = [...walk(seen.answer.input.value)].find(
    ([from, value]) =>
      same(value, copy) &&
      answers.every(
        ({ input, outputs }) =>
          !input || outputs.every(({ value }) => isCopy(valueAt(input.value, from), valueAt(value, to))),
      ),
  );
  return source && `carries: { ${yamlText(formatPointer(to))}: ${yamlText(formatPointer(source[0]))} }`;
}

/** The field's value as CEL, if it is the same in every output. */
function constantOf({ occurrences }: WrittenField): string | undefined {
  const [first, ...others] = occurrences.map(({ value }) => value);
  if (first === undefined || isContainer(first) || others.length === 0) return undefined;
  const text = stringifyJson(first);
  return text.length <= LONGEST_CONSTANT && others.every((other) => same(first, other)) ? text : undefined;
}

function presenceTest(path: Path): string {
  const key = path.at(-1) as string;
  return isIdentifier(key)
    ? `has(${selector(path)})`
    : `${JSON.stringify(key)} in ${selector(path.slice(0, -1))}`;
}

/** A path in the output, as CEL. */
function selector(path: Path): string {
  return `output${path.map((key) => (isIdentifier(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('')}`;
}

function isIdentifier(key: string): boolean {
  return /^[a-z_]\w*$/i.test(key) && !['in', 'true', 'false', 'null'].includes(key);
}

function ruleLine(name: string, rule: string): string {
  return `rules: { ${yamlText(name)}: ${yamlText(rule)} }`;
}

function yamlText(text: string): string {
  return /^[a-z/][\w/-]*$/i.test(text) ? text : `'${text.replaceAll("'", "''")}'`;
}
