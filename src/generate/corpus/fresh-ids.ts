import type { Contract } from '../../contract/contract.ts';
import { idAt } from '../../contract/id.ts';
import { fitsInput } from '../../contract/validity.ts';
import { type Path, valueAt, withValueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isNumber, isObject, type Json } from '../../core/json/value.ts';
import { messageFromBytes } from '../../core/message.ts';

/** A message template. `slot` is the byte offset in its id where a serial number goes. */
export interface Form {
  bytes: Buffer;
  slot: number;
}

const DIGITS = 9;
const SLOT = '#'.repeat(DIGITS);
const FIELD = 'stagecheck_serial';
const MARK = 'stagecheck:fresh-id';
/** Serial numbers that reveal whether a range, a pattern or a `multipleOf` would refuse new ids. */
const TRIED = [0, 1, 10 ** DIGITS - 1];

/** Makes a template of a message. `undefined` if it has no id, or the schema allows no other id. */
export function formOf(contract: Contract, bytes: Buffer): Form | undefined {
  const { value } = messageFromBytes(bytes);
  const id = idAt(value, contract.id);
  // A stage that drops repeats needs messages that differ, so one with no id gets a field that serves as one.
  if (contract.dropsRepeats && id === undefined && isObject(value))
    return formOf({ ...contract, id: [[FIELD]] }, Buffer.from(stringifyJson({ ...value, [FIELD]: '' })));
  if (value === undefined || id === undefined) return undefined;
  // One new part makes a new id.
  return contract.id?.map((part) => formAt(contract, value, part)).findLast(Boolean);
}

function formAt(contract: Contract, value: Json, part: Path): Form | undefined {
  const id = valueAt(value, part) ?? null;
  if (typeof id !== 'string' && !isNumber(id)) return undefined;
  const [before, after, ...more] = stringifyJson(withValueAt(value, part, MARK)).split(`"${MARK}"`);
  if (more.length > 0) return undefined;
  // Try a longer id, then one of the same length, as a UUID needs. An integer id stays within 32 bits.
  const spellings =
    typeof id === 'string'
      ? [id, id.slice(0, -DIGITS)].map((stem) => JSON.stringify(stem + SLOT))
      : [`1${SLOT}`];
  return spellings
    .map((spelling) => ({
      bytes: Buffer.from(`${before}${spelling}${after}`),
      slot: Buffer.byteLength(before + spelling.slice(0, spelling.lastIndexOf(SLOT))),
    }))
    .find((form) => TRIED.every((serial) => fitsInput(contract, messageFromBytes(filledIn(form, serial)))));
}

export function filledIn({ bytes, slot }: Form, serial: number): Buffer {
  const copy = Buffer.from(bytes);
  copy.write(String(serial % 10 ** DIGITS).padStart(DIGITS, '0'), slot, 'latin1');
  return copy;
}
