import { isIntegerLiteral, toDouble } from './number.ts';
import { isContainer, isNumber, type Json, members, typeOf } from './value.ts';

/** What a reader that guesses types would take a text for. The first match counts. */
const TEXT_KINDS: [kind: string, pattern: RegExp][] = [
  ['blank', /^\s*$/],
  ['padded', /^\s|\s$/],
  ['leading zero', /^[+-]?0\d+$/],
  ['digits', /^[+-]?\d+$/],
  ['decimal', /^[+-]?[\d,]*[.,]\d+$/],
  ['exponent', /^[+-]?[\d.]+e[+-]?\d+$/i],
  ['radix', /^0[xob][\da-f]+$/i],
  ['amount', /^\p{Sc}[\d.,]+$|^[\d.,]+ ?(?:\p{Sc}|%|[a-z]{1,2})$/iu],
  ['truth', /^(?:true|false|yes|no|on|off|[tfyn])$/i],
  ['missing', /^(?:null|none|nil|nan|n\/?a|[+-]?inf(?:inity)?|[-.])$/i],
  ['date or time', /^\d{1,4}[-/:.]\d/],
  ['JSON', /^[[{]/],
  ['beyond ASCII', /[^\0-\x7f]/],
];

/** A coarse class of values that a program is likely to treat alike. */
export function kindOf(value: Json): string {
  if (typeof value === 'string') return TEXT_KINDS.find(([, pattern]) => pattern.test(value))?.[0] ?? 'text';
  if (isNumber(value))
    return `${isIntegerLiteral(value) ? 'integer' : 'float'} ${Math.sign(toDouble(value))}`;
  if (isContainer(value)) return `${members(value).length === 0 ? 'empty ' : ''}${typeOf(value)}`;
  return String(value);
}
