import { memo } from '../../core/json/memo.ts';
import type { Json } from '../../core/json/value.ts';
import { payloadOf } from './payload.ts';
import type { Random } from './random.ts';
import type { Style } from './search.ts';
import type { Shape } from './shape.ts';
import { plainText, textRulesOf } from './text.ts';

type Maker = (random: Random, style: Style) => Json;

export function plainBoolean(random: Random, style: Style): boolean {
  return !style.isVaried || style.shuns(false) || random.chance(0.5);
}

/** Most values of real schemas leave nothing to choose and cannot fail, so they need no search. */
export const plainLeafOf = memo((shape: Shape): Maker | null => {
  const { conflict, values, types, nodes } = shape;
  if (conflict) return null;
  if (values) return values.length === 1 ? () => values[0] as Json : null;
  const type = types.length === 1 ? types[0] : undefined;
  if (type !== 'string' && type !== 'boolean') return null;
  if (nodes.some((node) => node.oneOf || node.anyOf || node.not !== undefined || node.if !== undefined))
    return null;
  if (type === 'boolean') return plainBoolean;
  const { isPlain, format } = textRulesOf(shape);
  return isPlain && !payloadOf(shape) ? (random) => plainText(random, format) : null;
});
