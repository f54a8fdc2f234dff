import { exactKey, isIntegerLiteral, literalOf, toDouble } from './number.ts';
import { isNumber, isObject, type Json, type JsonNumber, members } from './value.ts';

/** How numbers that were not written as integers are compared: as doubles, or digit by digit. */
export type NumberMode = 'double' | 'exact';

const MAY_NEED_ESCAPE = /[^ !#-[\]-\ud7ff]/;

/** One line of JSON, with every digit. */
export function stringifyJson(value: Json): string {
  return isNative(value) ? JSON.stringify(value) : write(value, literalOf, false);
}

/** The same for people to read, a member on each line. */
export function indentedJson(value: Json, margin = '\n'): string {
  const parts = members(value).map(
    ([key, part]) =>
      `${margin}  ${isObject(value) ? `${quote(key)}: ` : ''}${indentedJson(part, `${margin}  `)}`,
  );
  if (parts.length === 0) return stringifyJson(value);
  return isObject(value) ? `{${parts.join(',')}${margin}}` : `[${parts.join(',')}${margin}]`;
}

/** Whether `JSON.stringify`, which is several times as quick, would spell every number as we do. */
function isNative(value: Json): boolean {
  if (typeof value === 'number')
    return Number.isInteger(value) ? literalOf(value) === `${value}` : Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return true;
  if (!isObject(value)) return Array.isArray(value) && value.every(isNative);
  for (const key in value) if (!isNative(value[key] as Json)) return false;
  return true;
}

/** The same JSON text in ASCII alone, as Python writes it by default. */
export function escapeNonAscii(json: string): string {
  return json.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A key that two values share when they are the same, whatever their key order or spelling. */
export function canonical(value: Json, numbers: NumberMode = 'double'): string {
  return write(value, (number) => numberKey(number, numbers), true);
}

/** Like `canonical`, but blind to what a double would lose. */
export function canonicalAsDoubles(value: Json): string {
  return write(value, (number) => String(toDouble(number)), true);
}

function numberKey(number: JsonNumber, numbers: NumberMode): string {
  const double = toDouble(number);
  const rounds = numbers === 'double' && !isIntegerLiteral(number) && Number.isFinite(double);
  if (typeof number !== 'number' && !rounds) return exactKey(number);
  return Math.abs(double) <= Number.MAX_SAFE_INTEGER ? String(double) : exactKey(double);
}

function write(value: Json, spell: (number: JsonNumber) => string, sorted: boolean): string {
  if (typeof value === 'string') return quote(value);
  if (isNumber(value)) return spell(value);
  if (typeof value !== 'object' || value === null) return String(value);
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) text += `${text && ','}${write(item, spell, sorted)}`;
    return `[${text}]`;
  }
  for (const key of sorted ? Object.keys(value).sort() : Object.keys(value))
    text += `${text && ','}${quote(key)}:${write(value[key] as Json, spell, sorted)}`;
  return `{${text}}`;
}

function quote(text: string): string {
  return MAY_NEED_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}
