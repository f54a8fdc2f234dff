import { isNumberTooLong } from '../../core/json/limits.ts';
import { literalOf, numberFrom } from '../../core/json/number.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import type { Hint } from './hint.ts';

const NUMBER = /^[ \t\r\n]*(?:\+|(-))?(?=\.?\d)(\d*)(?:\.(\d*))?([eE][+-]?\d+)?[ \t\r\n]*$/;
const BOOLEAN = /^[ \t\r\n]*(?:(true|1)|false|0)[ \t\r\n]*$/;

/** If the schema also allows a string, only JSON's spelling makes a number or a boolean. Otherwise XML Schema's does. */
export function scalarIn(text: string, { types }: Hint): Json {
  const mayBeText = types.has('string');
  const number = types.has('number') ? NUMBER.exec(text) : null;
  if (number) {
    const [, sign = '', whole = '', fraction, power = ''] = number;
    const literal = sign + (whole.replace(/^0+/, '') || '0') + (fraction ? `.${fraction}` : '') + power;
    if ((!mayBeText || literal === text) && !isNumberTooLong(literal)) return numberFrom(literal);
  }
  const truth = types.has('boolean') ? BOOLEAN.exec(text) : null;
  return truth && (!mayBeText || text === 'true' || text === 'false') ? truth[1] !== undefined : text;
}

/** `undefined` for anything but a string, a number or a boolean. */
export function scalarText(value: Json | undefined): string | undefined {
  if (isNumber(value)) return literalOf(value);
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : undefined;
}
