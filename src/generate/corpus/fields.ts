import type { Keywords } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { formatPointer, type Path } from '../../core/json/pointer.ts';
import { isObject, type Json } from '../../core/json/value.ts';
import { type Choice, isUnion, nameOfOption } from '../values/choices.ts';
import { keyShapesOf } from '../values/object.ts';
import { payloadOf } from '../values/payload.ts';
import { randomOf } from '../values/random.ts';
import type { Obstacle } from '../values/search.ts';
import { keysOf, memberShape, narrowed, ofType, type Shape, tupleLength } from '../values/shape.ts';
import { solve } from '../values/solve.ts';
import type { Context, Fate } from './context.ts';
import { DECODED, type Holder, holderIn } from './edits/edit.ts';

/** A place that the schema describes. One pointer has several fields where branches describe it differently. */
export interface Field {
  holder?: Holder;
  key: string;
  /** With `*` for any index, or any key of a map. */
  place: Path;
  fate: Fate['name'];
  shape: Shape;
  isOptional: boolean;
  variants: Variant[];
  /** The containers that may stand here. */
  holders: Holder[];
}

/** A field with one branch of its schema chosen, or the field as it is if it has no branches. */
export interface Variant {
  shape: Shape;
  option?: Keywords;
  /** An ordinary value. If none could be made, `obstacle` says why. */
  sample?: Json;
  obstacle?: Obstacle;
}

const MOST_FIELDS = 4000;
const DEEPEST = 64;
const MOST_VARIANTS = 300;

/** Every field, shallowest first. The list does not depend on the seed, so neither does the plan. */
export const schemaFieldsOf = memo((context: Context): { fields: Field[]; isComplete: boolean } => {
  const random = randomOf(0);
  const lean = { ...context.styles.lean, wanted: [] };
  const fields: Field[] = [];
  const seen = new Map<Shape, Set<string>>();
  const fieldOf = new Map<Holder, Field>();
  let isComplete = true;

  function add(field: Omit<Field, 'variants' | 'holders'>): void {
    const name = `${field.isOptional} ${formatPointer(field.place)}`;
    const names = seen.get(field.shape) ?? new Set();
    if (names.has(name) || (field.holder && field.shape.conflict)) return;
    seen.set(field.shape, names.add(name));
    if (fields.length < MOST_FIELDS && field.place.length <= DEEPEST)
      fields.push({ ...field, variants: [], holders: [] });
    else isComplete = false;
  }

  function timesAbove({ holder }: Field, shape: Shape): number {
    const above = holder && fieldOf.get(holder);
    return above ? Number(above.shape === shape) + timesAbove(above, shape) : 0;
  }

  function addMembers(field: Field, holder: Holder): void {
    const { shape, payload } = holder;
    const inner = (key: string, name: string, child: Shape, isOptional = false): void =>
      add({ holder, key, place: [...field.place, name], fate: field.fate, shape: child, isOptional });
    if (payload) inner(DECODED, DECODED, payload.shape);
    else if (isObject(holder.sample)) {
      const { named, required } = keysOf(shape);
      for (const key of named) inner(key, key, memberShape(shape, key), !required.has(key));
      for (const keyShape of keyShapesOf(shape)) {
        const key = solve(keyShape, random, lean).value;
        if (typeof key === 'string' && !named.includes(key)) inner(key, '*', memberShape(shape, key));
      }
    } else {
      const length = tupleLength(shape);
      for (let index = 0; index <= length; index++)
        inner(String(index), index < length ? String(index) : '*', memberShape(shape, index));
    }
  }

  function holdersOf(field: Field, { shape, sample }: Variant): Holder[] {
    if (sample === undefined || shape.values) return [];
    const isFree = shape.likelyTypes.length === 7;
    return (['object', 'array', 'string'] as const).flatMap((type) => {
      const payload = type === 'string' ? payloadOf(shape) : undefined;
      if (!shape.likelyTypes.includes(type) || (type === 'string' ? !payload || payload.obstacle : isFree))
        return [];
      const found = solve(ofType(shape, type), random, field.holder ? lean : context.styles.base);
      if (found.obstacle) return [];
      const isOnly = field.variants.length === 1;
      return holderIn(field.holder, field.key, {
        fate: field.fate,
        shape: found.shape,
        sample: found.value,
        isOnly,
        payload,
      });
    });
  }

  for (const { name, shape } of context.fates)
    add({ key: '', place: [], fate: name, shape, isOptional: false });
  for (let next = 0, fateAt = 0; fateAt < context.fates.length; fateAt++, next = 0) {
    // One fate at a time, so that a field which several fates share belongs to `kept`.
    for (; next < fields.length; next++) {
      const field = fields[next] as Field;
      if (field.fate !== context.fates[fateAt]?.name) continue;
      field.variants = variantsOf(field.shape)
        .slice(0, MOST_VARIANTS)
        .map((variant) => {
          const { value, obstacle } = solve(variant.shape, random, lean);
          return { ...variant, sample: value, obstacle };
        });
      // A recursive schema is followed one level into itself.
      if (timesAbove(field, field.shape) > 1) continue;
      field.holders = field.variants.flatMap((variant) => holdersOf(field, variant));
      for (const holder of field.holders) {
        fieldOf.set(holder, field);
        addMembers(field, holder);
      }
    }
  }
  return { fields, isComplete };
});

/** Each option of each choice, one at a time. The search settles the other choices as it can. */
function variantsOf(shape: Shape, option?: Keywords, outer: Choice[] = []): Variant[] {
  const own = shape.conflict ? [] : shape.choices.filter((choice) => !outer.includes(choice));
  const chosen = own.flatMap(({ options }) =>
    options.flatMap((each) => variantsOf(narrowed(shape, each), each, shape.choices)),
  );
  const isCovered = chosen.length > 0 && own.some((choice) => isUnion(choice) || choice.keyword === 'not');
  return isCovered ? chosen : [{ shape, option }, ...chosen];
}

export function nameOfVariant({ option }: Variant): string | undefined {
  return option && nameOfOption(option);
}
