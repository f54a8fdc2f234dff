import { same } from '../../core/json/differences.ts';
import { isIntegerLiteral, literalOf, numberFrom, toDouble } from '../../core/json/number.ts';
import { valueAt, withoutValueAt, withValueAt } from '../../core/json/pointer.ts';
import { isNumber, isObject, type Json, members, typeOf } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import type { Damage } from '../../core/strength.ts';
import type { Occurrence } from './written-fields.ts';

/** One output with one field damaged. */
export interface Mutant {
  at: Occurrence;
  /** What comes out in place of `at.output`: one message, or none. */
  outputs: JsonMessage[];
}

/** The wrong values that a field is given. Where one is `undefined`, that damage does not apply. */
export interface WrongValues {
  constant(at: Occurrence): Json | undefined;
  swapped(at: Occurrence): Json | undefined;
}

const END_LENGTH = 40;

/** `undefined` where the damage would change nothing. */
export function mutantOf(at: Occurrence, damage: Damage, wrong: WrongValues): Mutant | undefined {
  const { output, path } = at;
  // The checks read only the value, so the bytes are not written anew.
  const withValue = (value: Json): Mutant => ({
    at,
    outputs: [{ bytes: output.bytes, envelope: output.envelope, value }],
  });
  if (damage === 'absent')
    return path.length === 0 ? { at, outputs: [] } : withValue(withoutValueAt(output.value, path));
  // The fields of a message are damaged one by one, and not together as well.
  if (path.length === 0 && members(at.value).length > 0) return undefined;
  const value = damage === 'off by one' ? offByOne(at.value) : wrong[damage](at);
  return value === undefined || same(at.value, value)
    ? undefined
    : withValue(withValueAt(output.value, path, value));
}

/** The other members of the same object or list that have the same type and another value. */
export function lookalikesOf({ output, path, value }: Occurrence): [string, Json][] {
  const siblings = path.length > 0 ? members(valueAt(output.value, path.slice(0, -1))) : [];
  return siblings.filter(([, other]) => typeOf(other) === typeOf(value) && !same(value, other));
}

/** The smallest change that keeps the type, and as far as possible the format. */
function offByOne(value: Json): Json | undefined {
  if (value === null) return undefined;
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'string') return withLastCharacterChanged(value);
  if (isNumber(value))
    return isIntegerLiteral(value) ? numberFrom(String(BigInt(literalOf(value)) + 1n)) : toDouble(value) + 1;
  return isObject(value) ? { ...value, 'one more': null } : [...value, value.at(-1) ?? null];
}

/** Changes the last digit, or else letter, of the text's end, so that a date or an id stays one. */
function withLastCharacterChanged(text: string): string {
  const end = text.slice(-END_LENGTH);
  const found = /\d(?=\D*$)/.exec(end) ?? /[a-z](?=[^a-z]*$)/i.exec(end);
  if (!found) return `${text}a`;
  const index = text.length - end.length + found.index;
  const step = /[9z]/i.test(found[0]) ? -1 : 1;
  return text.slice(0, index) + String.fromCharCode(text.charCodeAt(index) + step) + text.slice(index + 1);
}
