import type { Contract } from '../../contract/contract.ts';
import { isIdPart } from '../../contract/id.ts';
import { isNumber, isObject, type Json, type JsonNumber } from '../../core/json/value.ts';
import { isJsonMessage, type JsonMessage } from '../../core/message.ts';
import { adjacentTimes, nearMissesOf, plus } from '../values/neighbours.ts';
import { rotated } from '../values/random.ts';
import { badLines } from './bad-lines.ts';
import { type Context, contextOf, isRead } from './context.ts';
import { corpusOf, FILLER } from './corpus.ts';
import { describedAs, goTogether } from './edits/combinations.ts';
import type { Edit } from './edits/edit.ts';
import { editsTo, listedValues, ofLength } from './edits/field-values.ts';
import { adding } from './edits/key-edits.ts';
import type { Field } from './fields.ts';
import { namesOf } from './hazards.ts';
import { builderFor } from './message-builder.ts';
import { type Outline, outlineOf } from './outline.ts';

/** Strings and numbers that may be special to one implementation of a contract, the likeliest first. */
export type Dictionary = readonly (string | JsonNumber)[];

const WHAT = "a value from the stage's files";
const MOST = {
  messages: 120,
  fields: 24,
  words: 60,
  nearMissed: 8,
  numbers: 20,
  lengths: 5,
  keysTogether: 16,
  rounds: 4,
};

/** The corpus with messages made from a dictionary. They take the place of up to half of the filler. */
export function corpusWith(contract: Contract, seed: number, dictionary: Dictionary): JsonMessage[] {
  const { messages } = corpusOf(contract, seed);
  if (dictionary.length === 0) return messages;
  const context = contextOf(contract);
  const outline = outlineOf(context);
  const earlier = [...messages, ...badLines(contract, seed).filter(isJsonMessage)];
  const added = dictionaryEdits(context, outline, dictionary).flatMap(
    builderFor(context, outline, seed + 2, earlier).printEdits,
  );
  const drawn = messages.filter(({ origin }) => origin === FILLER);
  const replaced = new Set(drawn.slice(0, Math.min(added.length, drawn.length / 2)));
  const kept = messages.filter((message) => !replaced.has(message));
  return kept.toSpliced(kept.findLastIndex(({ hazard }) => hazard !== 'long-line') + 1, 0, ...added);
}

/** The entries as unknown keys, and with their neighbours in the fields that the stage reads. */
function dictionaryEdits(context: Context, outline: Outline, dictionary: Dictionary): Edit[][] {
  // A field's own name says nothing new, and in another case it is a hazard of its own.
  const names = new Set([...namesOf(context.contract)].map((name) => name.toLowerCase()));
  const words = dictionary
    .flatMap((entry) => (typeof entry === 'string' && !names.has(entry.toLowerCase()) ? [entry] : []))
    .slice(0, MOST.words);
  const numbers = dictionary.filter(isNumber).slice(0, MOST.numbers);
  return [...asKeys(context, outline, words), ...asValues(context, outline, words, numbers)];
}

function asKeys(context: Context, { tops, examples }: Outline, words: string[]): Edit[][] {
  const top = [...tops, ...examples].find(({ sample }) => isObject(sample));
  if (!top) return [];
  const label = { what: "a key from the stage's files", hazard: 'unknown-fields' } as const;
  const edits = adding(
    context,
    top,
    label,
    words.filter((word) => !word.includes(' ')).map((word) => [word, word]),
  );
  return Array.from({ length: Math.ceil(edits.length / MOST.keysTogether) }, (_, index) =>
    edits.slice(index * MOST.keysTogether, (index + 1) * MOST.keysTogether),
  );
}

/**
 * Each message gives every field its next value. Later rounds shift the fields against each other, and take the next
 * value of each enum, since a stage may test two fields at once.
 */
function asValues(
  context: Context,
  { fields, room }: Outline,
  words: string[],
  numbers: JsonNumber[],
): Edit[][] {
  const read = fields.filter(
    ({ fate, place }) => fate === 'kept' && isRead(context, place) && !isIdPart(place, context.id),
  );
  const choices = read
    .map((field) => editsTo(context, field, WHAT, listedValues(field)))
    .filter(({ length }) => length > 1)
    .slice(0, MOST.fields);
  const columns = read
    .filter((field) => listedValues(field).length === 0)
    .slice(0, 4 * MOST.fields)
    .map((field) => editsTo(context, field, WHAT, valuesFor(context, field, words, numbers)))
    .filter(({ length }) => length > 0)
    .slice(0, MOST.fields);
  const longest = Math.max(0, ...columns.map(({ length }) => length));
  const rounds = choices.length > 0 || columns.length > 1 ? MOST.rounds : 1;
  return Array.from(
    { length: Math.min(longest * rounds, MOST.messages, Math.ceil(room / 10)) },
    (_, turn) => {
      const round = Math.floor(turn / longest);
      const edits = [
        ...columns.map((column, at) => column[((turn % longest) + round * at) % column.length] as Edit),
        ...choices.map((column) => column[round % column.length] as Edit),
      ];
      return describedAs(WHAT, compatible(context, edits, turn % columns.length));
    },
  ).filter(({ length }) => length > 0);
}

function valuesFor(context: Context, field: Field, words: string[], numbers: JsonNumber[]): Json[] {
  const around = (number: JsonNumber): JsonNumber[] => [0, 1, -1].map((step) => plus(number, step));
  const lengths = numbers.slice(0, MOST.lengths).flatMap(around);
  return [
    ...words,
    ...numbers.flatMap(around),
    ...lengths.flatMap((length) => ofLength(context, field, length)),
    ...words
      .slice(0, MOST.nearMissed)
      .flatMap((word) => [...adjacentTimes(word), ...nearMissesOf(word).slice(0, 2)]),
    // For a stage that searches a text for the word.
    ...words.slice(0, MOST.nearMissed).map((word) => `amber ${word} birch`),
  ];
}

/** As many of the edits as go together. Where some clash, the one at `favoured` is kept. */
function compatible(context: Context, edits: Edit[], favoured: number): Edit[] {
  if (goTogether(context, edits)) return edits;
  const kept: Edit[] = [];
  for (const edit of rotated(edits, favoured)) if (goTogether(context, [...kept, edit])) kept.push(edit);
  return kept;
}
