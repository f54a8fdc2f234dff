import { asWritten } from '../../../contract/schema/native/native.ts';
import { memo } from '../../../core/json/memo.ts';
import { covers } from '../../../core/json/places.ts';
import { isObject, type Json, members } from '../../../core/json/value.ts';
import { hasRoomAt } from '../../values/declared.ts';
import { staysFit } from '../../values/fits.ts';
import { randomOf } from '../../values/random.ts';
import { keysOf, memberShape, misfit, type Shape, shapeOf } from '../../values/shape.ts';
import { solve } from '../../values/solve.ts';
import { type Context, isGuarded } from '../context.ts';
import { namesOf, waivedHazards } from '../hazards.ts';
import { applyEdits, type Edit, type Holder, pathOf, topOf } from './edit.ts';
import { EXACT_PROBES, KEY_PROBES, type ProbeValue, VALUE_PROBES } from './probe-values.ts';

/** The names vary in style, since some stages drop fields by name, such as those that start with an underscore. */
const NAMES = ['extra', '_internal', 'trace_ref', 'x-vendor', 'remarks', '@context'];
const WHOLE_VALUE = ['const', 'enum', 'uniqueItems', 'contains', 'unevaluatedItems', 'unevaluatedProperties'];
const PLAIN: ProbeValue = { what: 'unknown-fields', hazard: 'unknown-fields', rank: 0, value: 'text' };

/**
 * Which probe values an object gets: all, also nested in objects and arrays; every case of each hazard; or only its
 * first.
 */
export type Depth = 'every' | 'hazards' | 'firsts';

/** Whether a key that the schema does not know may be added to this object, and may appear in the output. */
export function mayAdd(context: Context, holder: Holder, key: string): boolean {
  const { contract } = context;
  const shape = memberShape(holder.shape, key);
  return (
    isObject(holder.sample) &&
    !waivedHazards(contract).includes('unknown-fields') &&
    !shape.conflict &&
    shape.nodes.length === 0 &&
    !namesOf(contract).has(key) &&
    !Object.hasOwn(holder.sample, key) &&
    !isGuarded(context, [...holder.path, key]) &&
    comesOut(context, { ...PLAIN, holder, key, weight: 0 })
  );
}

export function unknownNames(context: Context, holder: Holder): string[] {
  return NAMES.filter((name) => mayAdd(context, holder, name));
}

/** Whether the output schema lets the edit pass through. */
export function comesOut({ contract, changeable }: Context, edit: Edit): boolean {
  const { holder, key, value = null } = edit;
  const { input, output, kind, carries } = contract;
  if (!holder || output === input || kind === 'aggregate') return true;
  const steps: (string | number)[] = [key];
  for (let at = holder; at.parent; at = at.parent) {
    if (at.parent.payload) return true;
    steps.unshift(Array.isArray(at.parent.sample) ? Number(at.key) : at.key);
  }
  const hasRoom = (way: (string | number)[]): boolean =>
    hasRoomAt(shapeOf(asWritten(output)), way, (shape) => !misfit(shape, value));
  const path = pathOf(edit);
  const carriers = carries.filter(({ from }) => covers([from], path));
  if (!carriers.every(({ from, to }) => hasRoom([...to, ...steps.slice(from.length)]))) return false;
  const { sample, fate } = topOf(holder);
  if (covers(changeable, path) && fate !== 'outside when') return true;
  const staysValid = (): boolean => staysFit(output, sample, applyEdits(sample, [edit]));
  if (!isBlindAt(shapeOf(asWritten(output)), steps)) return hasRoom(steps) && staysValid();
  const known = verdictsByKey(holder);
  if (!known.has(key)) known.set(key, staysValid());
  return known.get(key) as boolean;
}

const verdictsByKey = memo((_: Holder) => new Map<string, boolean>());

/** Whether the value at this place has no effect on whether a message fits the schema. */
function isBlindAt(shape: Shape, [step, ...rest]: (string | number)[]): boolean {
  if (shape.conflict) return false;
  if (step === undefined) return shape.nodes.length === 0;
  const judgesWhole =
    shape.choices.length > 0 || shape.nodes.some((node) => WHOLE_VALUE.some((keyword) => keyword in node));
  return !judgesWhole && isBlindAt(memberShape(shape, step), rest);
}

/** Edits that add probe values to one object, under keys that the schema does not know. */
export function unknownEdits(context: Context, holder: Holder, depth: Depth, weight: number): Edit[] {
  if (!isObject(holder.sample)) return [];
  const names = unknownNames(context, holder);
  const all = [...VALUE_PROBES, ...KEY_PROBES, ...(context.contract.numbers === 'exact' ? EXACT_PROBES : [])];
  const probes =
    depth === 'every' ? all : all.filter(({ hazard, rank }) => hazard && (rank === 0 || depth === 'hazards'));
  const edits: Edit[] = [];
  // Inside an object that it reads, a stage may count or copy keys that it does not know.
  const isInert = !covers(context.contract.reads ?? [], holder.path);
  const add = (probe: ProbeValue, key: string, value: Json, inner?: string[]): void => {
    edits.push({ ...probe, holder, key, value, inner, weight, isInert });
  };
  for (const [rank, name] of names.slice(0, depth === 'firsts' ? 2 : undefined).entries())
    add({ ...PLAIN, rank }, name, PLAIN.value);

  for (const [index, probe] of (names.length > 0 ? [PLAIN, ...probes] : []).entries()) {
    const name = (turn: number): string => names[(index + turn) % names.length] as string;
    const { key = 'value', value } = probe;
    if (probe.key !== undefined) {
      if (mayAdd(context, holder, key)) add(probe, key, value);
    } else if (probe !== PLAIN) add(probe, name(0), value);
    if (depth !== 'every' || (probe.rank > 1 && probe.key === undefined) || (!probe.hazard && probe.rank > 0))
      continue;
    add(probe, name(1), { kind: 'plain', [key]: value }, [key]);
    if (probe.hazard) add(probe, name(2), [{ kind: 'a' }, { kind: 'b', [key]: value }], ['1', key]);
    if (probe.hazard && probe.rank === 0 && probe.key === undefined) add(probe, name(3), [value], ['0']);
  }
  const isStrict =
    context.contract.output !== context.contract.input && shapeOf(context.contract.output).nodes.length > 0;
  return [
    ...(isStrict ? edits.filter((edit) => comesOut(context, edit)) : edits),
    ...(depth === 'every' ? caseTwin(context, holder, weight) : []),
    ...(context.contract.generate === 'schema' ? mapKeyEdits(context, holder, weight) : []),
  ];
}

/** A known key again in capitals, which a decoder that ignores case takes for the known one. */
function caseTwin(context: Context, holder: Holder, weight: number): Edit[] {
  if (!context.contract.reads) return [];
  const isSpare = ([key, value]: [string, Json]): boolean =>
    typeof value === 'string' &&
    !isGuarded(context, [...holder.path, key]) &&
    mayAdd(context, holder, key.toUpperCase());
  return members(holder.sample)
    .filter(isSpare)
    .slice(0, 1)
    .map(([key]) => ({
      what: 'mixed-case-keys',
      hazard: 'mixed-case-keys',
      rank: 2,
      holder,
      key: key.toUpperCase(),
      value: 'twin',
      weight,
    }));
}

/** In a map, the odd keys get values of the map's own kind. */
function mapKeyEdits(context: Context, holder: Holder, weight: number): Edit[] {
  return KEY_PROBES.flatMap(({ key = '', ...probe }) => {
    const shape = memberShape(holder.shape, key);
    if (shape.nodes.length === 0 || keysOf(holder.shape).named.includes(key)) return [];
    const { value } = solve(shape, randomOf(probe.rank), context.styles.lean);
    return value === undefined ? [] : [{ ...probe, holder, key, value, weight }];
  });
}
