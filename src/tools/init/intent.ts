// Tells the changes that a stage means to make from damage, which a draft must leave for the laws to report.
import { type Difference, same } from '../../core/json/differences.ts';
import { type Path, valueAt, withValueAt } from '../../core/json/pointer.ts';
import { isObject, type Json, member, members } from '../../core/json/value.ts';
import { messageFromValue } from '../../core/message.ts';
import type { Session } from '../../engine/session.ts';
import { hazardsOf } from '../../generate/corpus/hazards.ts';
import { describeDamage } from '../../judge/checks/damage.ts';
import { observeAlone, type Sample } from './observe.ts';

/** One difference between an input and its output. */
export type Change = Difference & Sample;

export const PROBE_KEY = 'stagecheck_probe';

/** Kinds of change that no stage makes on purpose. */
const NEVER_MEANT = [
  'rounded',
  'object-to-array',
  'empty-to-null',
  'broken-characters',
  'wrong-encoding',
  'cut-at-nul',
];
/** What a stage does with a text that it does not know, as when a lookup fails. */
const FALLBACKS = ['text', 'to-null'];

/** Fields that stages are written to strip. */
const SENSITIVE_NAME =
  /passw|secret|token|api_?key|authorization|cookie|e_?mail|phone|ssn|birth|card_?n|iban/i;

export function isNeverMeant(difference: Difference): boolean {
  const { before, after } = difference;
  const withNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');
  const isLineEnd =
    typeof before === 'string' && typeof after === 'string' && withNewlines(before) === withNewlines(after);
  return isLineEnd || NEVER_MEANT.includes(describeDamage(difference).kind);
}

/** Whether a reader that guesses types or normalises text would make this change. Only traffic can show it to be meant. */
export function isMisreading(difference: Difference): boolean {
  const { kind } = describeDamage(difference);
  const looksTyped = hazardsOf(difference.before ?? null).some(
    (name) => name === 'keyword-string' || name === 'digit-string',
  );
  return kind === 'normalised' || looksTyped;
}

/**
 * Whether the stage does the same damage to an invented field, or, where none gets through, to all its other text
 * fields. If so, it is a side effect of how the stage reads and writes messages.
 */
export async function isDoneToAnyField(session: Session, change: Change): Promise<boolean> {
  const { input, output, before } = change;
  if (!isObject(input) || before === undefined) return false;
  const damage = describeDamage(change).kind;
  const cameOutAt = async (keys: string[]): Promise<Json[]> => {
    const filled = Object.fromEntries(keys.map((key) => [key, before]));
    const result = await outputFor(session, { ...input, ...filled });
    return keys.map((key) => member(result, key)).filter((value) => value !== undefined);
  };
  const intact = members(input)
    .filter(([key, value]) => typeof value === 'string' && same(value, member(output, key)))
    .map(([key]) => key);
  let results = await cameOutAt([PROBE_KEY]);
  if (results.length === 0 && typeof before === 'string' && intact.length > 0)
    results = await cameOutAt(intact);
  return (
    results.length > 0 &&
    results.every(
      (after) => !same(before, after) && describeDamage({ path: [], before, after }).kind === damage,
    )
  );
}

/** Whether a removed field is named like a secret or personal data, and the stage keeps an invented field beside it. */
export async function isRedaction(session: Session, { input, path, before }: Change): Promise<boolean> {
  if (before === undefined || !SENSITIVE_NAME.test(path.at(-1) ?? '')) return false;
  const beside = path.with(-1, PROBE_KEY);
  return valueAt(await outputFor(session, withValueAt(input, beside, before)), beside) !== undefined;
}

/**
 * For a field that the traffic leaves alone: whether a change to it in a generated message is a branch of the stage.
 * If only an unusual value in the field itself brings the change about, it is damage.
 */
export async function isBranch(
  session: Session,
  change: Change,
  isUsual: boolean,
  recorded: Sample[],
): Promise<boolean> {
  const { kind } = describeDamage(change);
  if (kind === 'letter-case' || (isUsual && FALLBACKS.includes(kind))) return true;
  const { input, path } = change;
  const known = recordedValueAt(recorded, path);
  if (known === undefined) return isUsual;
  const result = await outputFor(session, withValueAt(input, path, known));
  return result !== undefined && !same(known, valueAt(result, path));
}

function recordedValueAt(recorded: Sample[], path: Path): Json | undefined {
  return recorded
    .map(({ input }) => valueAt(input, path))
    .find((value) => value !== undefined && value !== null);
}

export async function outputFor(session: Session, input: Json): Promise<Json | undefined> {
  const [seen] = await observeAlone(session, messageFromValue(input));
  return seen?.outputs[0]?.value;
}
