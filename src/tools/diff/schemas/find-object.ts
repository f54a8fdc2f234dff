import { not } from '../../../contract/schema/compose.ts';
import {
  countLimits,
  declaredKeys,
  keyPatterns,
  requiredKeys,
  schemasOfKey,
} from '../../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import type { Json } from '../../../core/json/value.ts';
import { fits } from '../../../generate/values/fits.ts';
import { type Answer, type Ask, firstValue, found, NONE, stuckOn, under } from './answer.ts';
import type { Demand } from './breaches.ts';

const TEXT: Keywords = { type: ['string'] };
const MOST_KEYS = 300;
const MOST_KEY_CLASSES = 256;

/** The smallest object that meets the demands: its required keys, and one more for each `someKey`. */
export function findObject(demands: readonly Demand[], ask: Ask): Answer {
  const [least, most] = countLimits(demands, 'Properties');
  const required = requiredKeys(demands);
  if (Math.max(least, required.length) > most) return NONE;
  const names = demands.flatMap((node) => node.propertyNames ?? []);
  const memberAt = (key: string, ...more: SchemaNode[]): Answer =>
    names.every((name) => fits(name, key)) ? under(key, ask([...schemasOfKey(demands, key), ...more])) : NONE;

  // The newest demand is the likeliest to be impossible, so check its keys before building anything.
  const latest = demands.at(-1);
  const suspects = [
    ...(latest?.required ?? []),
    ...Object.keys(latest?.properties ?? {}).filter((key) => required.includes(key)),
  ];
  if (suspects.some((key) => memberAt(key).kind === 'none')) return NONE;

  const members = new Map(required.map((key) => [key, memberAt(key)]));
  if ([...members.values()].some(({ kind }) => kind === 'none')) return NONE;
  const keyDemands = demands.flatMap((node) => node.someKey ?? []);
  const named =
    keyDemands.length > 0 || least > 0 ? [...new Set([...required, ...declaredKeys(demands)])] : [];
  const assigned = new Map<string, SchemaNode[]>();
  let undecided: Answer | undefined;

  /** Answers with the key itself, if the key can hold a value that fits these schemas. */
  const namedKey = (key: string, ...values: SchemaNode[]): Answer => {
    const answer = memberAt(key, ...values);
    return answer.kind === 'value' ? found(key) : answer;
  };

  for (const { name, value } of keyDemands) {
    const isFull = required.length >= most;
    const usable = (isFull ? required : named).filter((key) => fits(name, key));
    const fresh = (taken: string[]): Answer => (isFull ? NONE : unnamedKey(demands, taken, name, value, ask));
    const anywhere = firstValue(
      [() => fresh(named), ...usable.map((key) => () => namedKey(key, value))],
      (way) => way(),
    );
    if (anywhere.kind === 'none') return NONE;
    // This demand can be met on its own. Meeting it alongside the others is best effort, so a failure gives
    // `unknown`.
    const shared = [...new Set([...members.keys(), ...usable])].filter((key) => fits(name, key));
    const ways = [
      () => (members.size < most ? fresh([...named, ...members.keys()]) : NONE),
      ...shared.map((key) => () => namedKey(key, value, ...(assigned.get(key) ?? []))),
    ];
    const place = firstValue(ways, (way) => way());
    if (place.kind !== 'value') {
      undecided ??= place.kind === 'unknown' ? place : stuckOn('additionalProperties');
      continue;
    }
    const key = place.value as string;
    assigned.set(key, [...(assigned.get(key) ?? []), value]);
    members.set(key, memberAt(key, ...(assigned.get(key) ?? [])));
  }

  for (const key of named) {
    if (members.size >= least) break;
    const answer = members.get(key) ?? memberAt(key);
    if (answer.kind !== 'none') members.set(key, answer);
  }
  while (members.size < least) {
    if (members.size > MOST_KEYS) return stuckOn('maxProperties');
    const key = unnamedKey(demands, [...named, ...members.keys()], true, true, ask);
    if (key.kind !== 'value') return key;
    members.set(key.value as string, memberAt(key.value as string));
  }

  const entries: [string, Json][] = [];
  for (const [key, answer] of members) {
    if (answer.kind !== 'value') return answer.kind === 'unknown' ? answer : stuckOn('patternProperties');
    entries.push([key, answer.value]);
  }
  return undecided ?? found(Object.fromEntries(entries));
}

/**
 * Finds a key, not among `taken`, that fits `name` and can hold `value`. Only the patterns that such a key matches
 * matter, so each combination of patterns is tried.
 */
function unnamedKey(
  demands: readonly Demand[],
  taken: string[],
  name: SchemaNode,
  value: SchemaNode,
  ask: Ask,
): Answer {
  const patterns = keyPatterns(demands);
  const base = [TEXT, name, not({ enum: taken }), ...demands.flatMap((node) => node.propertyNames ?? [])];
  let classes = 0;

  function split(matched: string[], conditions: SchemaNode[]): Answer {
    const pattern = patterns[conditions.length];
    if (pattern === undefined) {
      const schemas = demands.flatMap(({ patternProperties = {}, additionalProperties = true }) => {
        const own = Object.entries(patternProperties).filter(([source]) => matched.includes(source));
        return own.length > 0 ? own.map(([, schema]) => schema) : additionalProperties;
      });
      const held = ask([...schemas, value]);
      if (held.kind === 'none') return NONE;
      const key = ask([...base, ...conditions]);
      return key.kind === 'none' || held.kind === 'value' ? key : under('*', held);
    }
    if (++classes > MOST_KEY_CLASSES) return stuckOn('patternProperties');
    if (ask([...base, ...conditions]).kind === 'none') return NONE;
    return firstValue([false, true], (isMatch) =>
      isMatch
        ? split([...matched, pattern], [...conditions, { pattern }])
        : split(matched, [...conditions, not({ pattern })]),
    );
  }

  return value === false ? NONE : split([], []);
}
