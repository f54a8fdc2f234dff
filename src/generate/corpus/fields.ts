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

/** A place that the schema describes. One pointer has several sites where branches describe it differently. */
export interface Field {
  holder?: Holder;
  key: string;
  /** With `*` for any index, or any key of a map. */
  place: Path;
  side: Fate['name'];
  shape: Shape;
  isOptional: boolean;
  variants: Variant[];
  /** The containers that may stand here. */
  holders: Holder[];
}

/** A site with one of its options taken, or as it is if it has none. */
export interface Variant {
  shape: Shape;
  option?: Keywords;
  /** A tame value, or why there is none. */
  sample?: Json;
  obstacle?: Obstacle;
}

const MOST_SITES = 4000;
const DEEPEST = 64;
const MOST_VARIANTS = 300;

/** Every site, shallow ones first. They do not depend on the seed, so neither does what is tried. */
export const sitesOf = memo((context: Context): { sites: Field[]; isComplete: boolean } => {
  const random = randomOf(0);
  const lean = { ...context.styles.lean, wanted: [] };
  const sites: Field[] = [];
  const seen = new Map<Shape, Set<string>>();
  const siteOf = new Map<Holder, Field>();
  let isComplete = true;

  function add(site: Omit<Field, 'variants' | 'holders'>): void {
    const name = `${site.isOptional} ${formatPointer(site.place)}`;
    const names = seen.get(site.shape) ?? new Set();
    if (names.has(name) || (site.holder && site.shape.conflict)) return;
    seen.set(site.shape, names.add(name));
    if (sites.length < MOST_SITES && site.place.length <= DEEPEST)
      sites.push({ ...site, variants: [], holders: [] });
    else isComplete = false;
  }

  function timesAbove({ holder }: Field, shape: Shape): number {
    const above = holder && siteOf.get(holder);
    return above ? Number(above.shape === shape) + timesAbove(above, shape) : 0;
  }

  function addMembers(site: Field, holder: Holder): void {
    const { shape, payload } = holder;
    const inner = (key: string, name: string, child: Shape, isOptional = false): void =>
      add({ holder, key, place: [...site.place, name], side: site.side, shape: child, isOptional });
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

  function holdersOf(site: Field, { shape, sample }: Variant): Holder[] {
    if (sample === undefined || shape.values) return [];
    const isFree = shape.likelyTypes.length === 7;
    return (['object', 'array', 'string'] as const).flatMap((type) => {
      const payload = type === 'string' ? payloadOf(shape) : undefined;
      if (!shape.likelyTypes.includes(type) || (type === 'string' ? !payload || payload.obstacle : isFree))
        return [];
      const found = solve(ofType(shape, type), random, site.holder ? lean : context.styles.base);
      if (found.obstacle) return [];
      const isOnly = site.variants.length === 1;
      return holderIn(site.holder, site.key, {
        side: site.side,
        shape: found.shape,
        sample: found.value,
        isOnly,
        payload,
      });
    });
  }

  for (const { name, shape } of context.sides)
    add({ key: '', place: [], side: name, shape, isOptional: false });
  for (let next = 0, sideAt = 0; sideAt < context.sides.length; sideAt++, next = 0) {
    // One side after another, so that a site that they share falls to the side that is kept.
    for (; next < sites.length; next++) {
      const site = sites[next] as Field;
      if (site.side !== context.sides[sideAt]?.name) continue;
      site.variants = variantsOf(site.shape)
        .slice(0, MOST_VARIANTS)
        .map((variant) => {
          const { value, obstacle } = solve(variant.shape, random, lean);
          return { ...variant, sample: value, obstacle };
        });
      // A schema that holds itself is followed one turn in.
      if (timesAbove(site, site.shape) > 1) continue;
      site.holders = site.variants.flatMap((variant) => holdersOf(site, variant));
      for (const holder of site.holders) {
        siteOf.set(holder, site);
        addMembers(site, holder);
      }
    }
  }
  return { sites, isComplete };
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
