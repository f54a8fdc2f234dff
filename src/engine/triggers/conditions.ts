// The conditions that a trigger can state, and whether a message meets one.

import { isUtf8 } from 'node:buffer';
import type { Contract } from '../../contract/contract.ts';
import { HAZARD_NAMES, type HazardName } from '../../contract/promises/names.ts';
import { accepts, violation } from '../../contract/schema/validator.ts';
import { isValidInput } from '../../contract/validity.ts';
import type { Trigger } from '../../core/fault.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { valuesIn } from '../../core/json/places.ts';
import { formatPointer, generalise, parsePointer, walk } from '../../core/json/pointer.ts';
import { loneSurrogatesIn } from '../../core/json/spelling.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isNumber, isObject, type Json, type JsonObject, member } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import { TOMBSTONE } from '../../core/tombstone.ts';
import { isAmbiguous } from '../../generate/corpus/ambiguous-lines.ts';
import { hazardsOf, hazardsOfKey } from '../../generate/corpus/hazards.ts';

const AMBIGUITIES = ['lone-surrogate', 'repeated-key'];
const OF_BAD_LINES = ['not-json', 'invalid-utf8', 'invalid', ...AMBIGUITIES];

/** The hazards that everyday traffic holds. The others are extremes. */
const EVERYDAY: string[] = [
  'unknown-fields',
  'mixed-case-keys',
  'reserved-keys',
  'empty-object',
  'empty-array',
  'empty-string',
  'null',
  'false',
  'zero',
  'unsorted-array',
  'padded-text',
  'digit-string',
  'keyword-string',
  'date-time',
  'emoji',
  'html-characters',
] satisfies HazardName[];

const EXTREME = { number: 2 ** 31 - 1, length: 1000 };

function isHazard(condition: string): condition is HazardName {
  return (HAZARD_NAMES as readonly string[]).includes(condition);
}

/** The name under `waive` that keeps inputs with this trigger from being sent. */
export function waiverAgainst({ is }: Trigger): string | undefined {
  if (keyIn(is) !== undefined) return 'unknown-fields';
  return isHazard(is) || [...AMBIGUITIES, TOMBSTONE].includes(is) ? is : undefined;
}

function isOfBadLine({ is }: Trigger): boolean {
  return OF_BAD_LINES.includes(is);
}

export function isCondition(text: string): boolean {
  return (
    isHazard(text) ||
    keyIn(text) !== undefined ||
    [...OF_BAD_LINES, 'absent', 'present', TOMBSTONE].includes(text) ||
    Boolean(boundFor(text))
  );
}

/** For a condition on a value, such as `> 1000`: the schema keywords that refuse just the values that meet it. */
export function boundFor(condition: string): JsonObject | undefined {
  if (condition === 'fraction') return { multipleOf: 1 };
  if (condition === 'non-ascii') return { pattern: '^[\\x00-\\x7f]*$' };
  const [operator, operand] = parts(condition);
  if (operand === undefined) return undefined;
  if (operator === '=') return { not: { const: operand } };
  if (operator === 'contains' && typeof operand === 'string')
    return [...operand].length === 1
      ? { pattern: `^[^${operand.replace(/[\\\]^[-]/g, '\\$&')}]*$` }
      : { not: { type: 'string', pattern: operand.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') } };
  const keyword = { '>': 'maximum', '<': 'minimum', 'length >': 'maxLength', 'items >': 'maxItems' }[
    operator
  ];
  return keyword && isNumber(operand) ? { [keyword]: operand } : undefined;
}

function parts(condition: string): [operator: string, operand: Json | undefined] {
  const [, operator = '', operand = ''] =
    /^(=|<|>|length >|items >|contains|key) (.+)$/s.exec(condition) ?? [];
  return [operator, tryParseJson(operand)];
}

/** For a condition such as `key "a.b"`: the key. */
function keyIn(condition: string): string | undefined {
  const [operator, operand] = parts(condition);
  return operator === 'key' && typeof operand === 'string' ? operand : undefined;
}

export function isExtreme({ is }: Trigger): boolean {
  if (keyIn(is) !== undefined || AMBIGUITIES.includes(is)) return true;
  if (isHazard(is)) return !EVERYDAY.includes(is);
  const [operator, operand] = parts(is);
  if (typeof operand === 'string') return /\p{C}/u.test(operand.replace(/[\t\r\n]/g, ''));
  const limit = operator.endsWith(' >') ? EXTREME.length : EXTREME.number;
  return isNumber(operand) && Math.abs(Number(stringifyJson(operand))) >= limit;
}

/** Why a message is a bad line, if it is one. */
export function flawOf(contract: Contract, message: Message): Trigger | undefined {
  const { bytes, value } = message;
  if (value === undefined) return { is: isUtf8(bytes) ? 'not-json' : 'invalid-utf8' };
  if (isAmbiguous(message))
    return { is: loneSurrogatesIn(value).length > 0 ? 'lone-surrogate' : 'repeated-key' };
  if (isValidInput(contract, message)) return undefined;
  const path = violation(contract.input, value)?.path ?? [];
  return { is: 'invalid', at: formatPointer(generalise(value, path)) };
}

export function meets(contract: Contract, message: Message, trigger: Trigger): boolean {
  const { is, at } = trigger;
  if (isOfBadLine(trigger)) {
    const flaw = flawOf(contract, message);
    return flaw?.is === is && (at === undefined || at === flaw.at);
  }
  const { value } = message;
  if (value === undefined) return false;
  if (is === TOMBSTONE) return value === null;
  if (is === 'escapes') return message.bytes.toString() !== stringifyJson(value);
  const place = parsePointer(at ?? '');
  if (is === 'absent')
    return valuesIn(value, [place.slice(0, -1)]).some(
      ([, parent]) => isObject(parent) && member(parent, place.at(-1) ?? '') === undefined,
    );
  const candidates = at === undefined ? [...walk(value)] : valuesIn(value, [place]);
  const key = keyIn(is);
  if (key !== undefined) return candidates.some(([path]) => path.at(-1) === key);
  if (isHazard(is))
    return candidates.some(([path, each]) =>
      [...hazardsOf(each), ...hazardsOfKey(contract, path.at(-1))].includes(is),
    );
  const bound = is === 'present' ? false : schemaOf(is);
  return candidates.some(([, each]) => !accepts(bound, each));
}

/** Kept, since a schema is compiled once for each object. */
const schemas = new Map<string, JsonObject>();

function schemaOf(condition: string): JsonObject {
  const schema = schemas.get(condition) ?? boundFor(condition) ?? {};
  schemas.set(condition, schema);
  return schema;
}

export function describeTrigger({ is, at }: Trigger): string {
  return at ? `${at} ${is}` : is;
}
