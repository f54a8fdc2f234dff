import type { Contract } from '../../contract/contract.ts';
import { idPartsOf } from '../../contract/id.ts';
import { joinKeysOf } from '../../contract/inputs/join.ts';
import { not } from '../../contract/schema/compose.ts';
import { asWritten } from '../../contract/schema/native/native.ts';
import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { validInputs } from '../../contract/validity.ts';
import { memo } from '../../core/json/memo.ts';
import { covers, type Places, touches, valuesIn } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { declaredIn, describes, shapesAt } from '../values/declared.ts';
import { FILLER_KEY } from '../values/object.ts';
import { randomOf } from '../values/random.ts';
import { isBlank, LEAN, type Style } from '../values/search.ts';
import { keysOf, type Shape, shapeOf } from '../values/shape.ts';
import { solve } from '../values/solve.ts';
import { namesOf, waivedCases, waivedHazards, waivedWithin } from './hazards.ts';
import { keysThatCanMeet } from './join-keys.ts';

/** The valid messages that the stage must treat alike: keep, pass on untouched (outside `when`), or drop. */
export interface Fate {
  name: 'kept' | 'outside when' | 'outside keeps';
  shape: Shape;
}

/** What generation takes from a contract. */
export interface Context {
  contract: Contract;
  fates: Fate[];
  /** Where each part of the id stands in the input. Empty if there is no id. */
  id: Places;
  /** Where the stage may change a message. */
  changeable: Places;
  /** Where the stage reads or writes. It would be unfair to put a value there that no schema describes. */
  guarded: Places;
  pinned: SchemaNode[];
  hasPayloads: boolean;
  styles: Record<'minimal' | 'lean' | 'base' | 'full', Style>;
}

const MODEST_BYTES = 2000;
const EXAMPLE_VALUES = 8;

export const contextOf = memo((contract: Contract): Context => {
  const { input, when, keeps, errors, carries } = contract;
  const changeable = [...contract.writes, ...contract.volatile, ...carries.map(({ to }) => to)];
  const read = [...(contract.reads ?? joinKeysOf(contract)), ...carries.map(({ from }) => from)];
  const id = idPartsOf(contract).map((part) => part.input);

  const pinned = contract.pinned?.() ?? [];
  const fair: SchemaNode[] = [
    asWritten(input),
    ...pinned,
    ...keysThatCanMeet(contract),
    not(contract.control ?? false),
    ...fairness(contract, changeable, read, id),
  ];
  const fates: Fate[] = [{ name: 'kept', shape: shapeOf(...fair, when ?? true, keeps ?? true) }];
  if (when !== undefined) fates.push({ name: 'outside when', shape: shapeOf(...fair, not(when)) });
  if (keeps !== undefined)
    fates.push({ name: 'outside keeps', shape: shapeOf(...fair, when ?? true, not(keeps)) });

  const guarded = [...changeable, ...read, ...id, errors?.original ?? [], errors?.reason ?? []].filter(
    (place) => place.length > 0,
  );
  const isFillerUnfit =
    !namesOf(contract).has(FILLER_KEY) &&
    (waivedHazards(contract).includes('unknown-fields') ||
      contract.output !== input ||
      guarded.some((place) => [FILLER_KEY, '*'].includes(place.at(-1) as string)));
  const isWaived: Style['shuns'] = (value, key) => waivedCases(contract, value, key).length > 0;
  const lean: Style = {
    ...LEAN,
    wanted: id,
    shuns: (value, key) =>
      isBlank(value) ||
      (key === FILLER_KEY && isFillerUnfit) ||
      (key === undefined ? isWaived(value) : waivedWithin(contract, value, key).length > 0),
  };
  return {
    contract,
    fates,
    id,
    changeable,
    guarded,
    pinned,
    hasPayloads: declaredIn(input).hasPayloads,
    styles: {
      minimal: { ...LEAN, shuns: isWaived },
      lean,
      base: baseStyle(contract, (fates[0] as Fate).shape, lean, read),
      full: { ...lean, optional: 1, room: 1500 },
    },
  };
});

/** The style of the base messages that edits start from. They hold what the stage reads, so that it has work to do. */
function baseStyle(contract: Contract, shape: Shape, lean: Style, read: Places): Style {
  const named = (schema: SchemaNode = true): Places =>
    shapesAt(schema, []).flatMap((each) => keysOf(each).named.map((key) => [key]));
  const wanting = (...places: Places[]): Style => ({ ...lean, wanted: [...lean.wanted, ...places.flat()] });
  const sizeOf = (style: Style): number =>
    stringifyJson(solve(shape, randomOf(0), style).value ?? null).length;
  const [leanSize, allowed] = [sizeOf(lean), (contract.maxBytes ?? Infinity) * 0.7];
  const everything = wanting(
    read,
    named(contract.input).filter((place) => !covers(contract.writes, place)),
  );
  if (!contract.reads && sizeOf(everything) <= Math.min(allowed, MODEST_BYTES + leanSize)) return everything;
  const busy = wanting(read, contract.reads ? [] : [...named(contract.when), ...named(contract.keeps)]);
  return sizeOf(busy) <= Math.min(allowed, 4 * MODEST_BYTES + leanSize) ? busy : lean;
}

/** What a sound stage may take for granted although no schema says it, as schemas of their own. */
function fairness(contract: Contract, changeable: Places, read: Places, id: Places): Keywords[] {
  const { input, output, when = true, keeps = true } = contract;
  const schemas = [input, when, keeps];
  const isDescribed = (path: Path): boolean => schemas.some((schema) => describes(schema, path));
  const rules = new Map<string, Keywords>();
  const add = (path: Path, rule: Keywords): void => {
    const wrap = (inner: Keywords, key: string): Keywords =>
      key === '*' ? { items: inner } : { properties: { [key]: inner } };
    rules.set(JSON.stringify(path), path.reduceRight(wrap, rule));
  };

  for (const place of [[''], ...changeable, ...read, ...id]) {
    for (const [length, next] of place.entries()) {
      const path = place.slice(0, length);
      const shapes = (length === 0 ? [input] : schemas).flatMap((schema) => shapesAt(schema, path));
      if (shapes.some(({ nodes, values }) => values || nodes.some((node) => node.type))) continue;
      const isList = /^(\*|\d+)$/.test(next) || shapes.some(({ likelyTypes }) => likelyTypes[0] === 'array');
      const isMap = shapes.some(({ likelyTypes }) => likelyTypes[0] === 'object');
      add(path, { type: [isList && !isMap && (length > 0 || shapes.length > 0) ? 'array' : 'object'] });
    }
  }
  for (const place of changeable) {
    const [written] = place.includes('*') || isDescribed(place) ? [] : shapesAt(output, place);
    if (written && contract.carries.length === 0) add(place, { allOf: written.nodes });
  }
  for (const place of read.filter((each) => !isDescribed(each))) {
    const seen = validInputs(contract, contract.examples()).flatMap(({ value }) => valuesIn(value, [place]));
    if (seen.length > 0) add(place, { enum: seen.slice(0, EXAMPLE_VALUES).map(([, value]) => value) });
  }
  for (const part of id.filter((each) => !isDescribed(each))) {
    const [seen] = validInputs(contract, contract.examples()).flatMap(({ value }) => valuesIn(value, [part]));
    add(part, { type: [typeof seen?.[1] === 'string' ? 'string' : 'integer'] });
  }
  return [...rules.values()];
}

export function isRead({ contract }: Context, path: Path): boolean {
  return !contract.reads || covers(contract.reads, path);
}

/** Whether a value here may decide what the stage does: the path is read, or `when` or `keeps` names a key on it. */
export function isDecisive({ contract }: Context, path: Path): boolean {
  const { reads, when, keeps } = contract;
  const isAsked = (key: string): boolean =>
    declaredIn(when).names.has(key) || declaredIn(keeps).names.has(key);
  return !reads || touches(reads, path) || path.some(isAsked);
}

/** Whether the path is a guarded place or on the way to one. What lies inside such a place is not guarded. */
export function isGuarded({ guarded }: Context, path: Path): boolean {
  return guarded.some(
    (place) =>
      path.length <= place.length &&
      path.every(
        (key, at) =>
          place[at] === key || place[at] === '*' || (key === '*' && /^\d+$/.test(place[at] as string)),
      ),
  );
}
