import { touches } from '../../../core/json/places.ts';
import { type Path, startsWith } from '../../../core/json/pointer.ts';
import { isObject } from '../../../core/json/value.ts';
import { declaredIn, describes } from '../../values/declared.ts';
import { fits } from '../../values/fits.ts';
import type { Context } from '../context.ts';
import { applyEdits, type Edit, type Holder, topOf } from './edit.ts';

const OLD_VALUES = [73, 'stale'];
const WEIGHT = 150;

/**
 * Puts a stale value where the stage writes but does not read. The stage must overwrite it, so any value is fair unless
 * a schema describes the place.
 */
export function oldValues({ contract, guarded }: Context, holders: Holder[]): Edit[] {
  const { input, output, when, keeps, reads, writes, carries, kind } = contract;
  if (!reads || carries.length > 0 || kind === 'aggregate') return [];
  const isFree = (place: Path, key: string): boolean =>
    !place.includes('*') &&
    !touches(reads, place) &&
    ![input, output].some((schema) => describes(schema, place)) &&
    ![when, keeps].some((schema) => declaredIn(schema).names.has(key)) &&
    // Another pointer of the contract that ends here, or leads through here, gives the value a meaning.
    !guarded.some((other) => other !== place && startsWith(other, place));
  return writes.flatMap((place) => {
    const key = place.at(-1);
    if (key === undefined || !isFree(place, key)) return [];
    const holder = holders.find(
      ({ fate, sample, path }) =>
        fate === 'kept' && isObject(sample) && path.length === place.length - 1 && startsWith(place, path),
    );
    if (!holder) return [];
    return OLD_VALUES.map(
      (value, rank): Edit => ({ what: 'an old value', rank, holder, key, value, weight: WEIGHT }),
    ).filter((edit) => {
      const message = applyEdits(topOf(holder).sample, [edit]);
      return fits(input, message) && fits(output, message);
    });
  });
}
