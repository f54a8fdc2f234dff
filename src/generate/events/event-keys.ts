import { waiverOf } from '../../contract/contract.ts';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { canonical, stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { type EventModels, isWork, withValuesAt } from './event-models.ts';

/** A value for each of some paths. */
type Values = Json[];

const MOST = { plainKeys: 4, oddKeys: 48, bytes: 200, modelsTried: 4 };
const NAMES = [...'abcdefghijklmnop'];
const PROPERTY_NAMES = ['__proto__', 'constructor'];
/** Each is the same as another, or as "a", to a stage that folds case, trims, or turns keys into text or numbers. */
const LOOKALIKES = ['A', 'a ', 1, '1', '01'];
const SEPARATORS = ['', ':', '|', ',', '-', '_', '/', '.', ' '];

/** Ordinary keys. There is at least one, unless no event can be made. */
export function plainKeys(contract: Windowed, eventModels: EventModels): Values[] {
  const { key } = contract.aggregation;
  const [first, ...others] = plainValues(contract, eventModels, key).slice(0, MOST.plainKeys);
  if (!first) return [];
  // The parts of a key must vary one at a time too, or a stage could go by just one of them.
  const mixed = key.map((_, part) => first.with(part, (others[0] ?? first)[part] as Json));
  return distinct([first, ...allowed(contract, eventModels, key, mixed), ...others]);
}

/** Keys that stages mix up or damage. */
export function oddKeys(contract: Windowed, eventModels: EventModels, plain: Values[]): Values[] {
  const { key } = contract.aggregation;
  const [usual = []] = plain;
  const names = [...(waiverOf(contract, 'proto-key') ? [] : PROPERTY_NAMES), ...LOOKALIKES];
  const invented = [
    ...key.flatMap((_, part) => names.map((name) => usual.with(part, name))),
    // The two keys of each pair collide if a stage joins their parts into one string.
    ...(key.length < 2 ? [] : SEPARATORS).flatMap((mark) => [
      [`a${mark}b`, 'c', ...usual.slice(2)],
      ['a', `b${mark}c`, ...usual.slice(2)],
    ]),
    ...(key.length < 2
      ? []
      : [
          [1, 11],
          [11, 1],
        ]
    ).map((pair) => [...pair, ...usual.slice(2)]),
  ];
  const kindOf = (message: JsonMessage): string =>
    `${message.hazard} ${key.map((path) => canonical(valueAt(message.value, path) ?? null).length)}`;
  const oneOfEachKind = [
    ...new Map(eventModels.known.toReversed().map((each) => [kindOf(each), each])).values(),
  ];
  const isOneWord = (values: Values): boolean => /^\["\w+"\]$/.test(stringifyJson(values));
  const seen = allowed(contract, eventModels, key, valuesIn(oneOfEachKind, key)).filter(
    (each) => !isOneWord(each),
  );
  const odd = [
    ...allowed(contract, eventModels, key, contract.generate === 'schema' ? invented : []),
    ...seen,
  ];
  return distinct([...plain, ...odd]).slice(plain.length, plain.length + MOST.oddKeys);
}

/** Short names where the contract allows them, and then what plain messages hold. */
export function plainValues(contract: Windowed, eventModels: EventModels, paths: Path[]): Values[] {
  const named = contract.generate === 'schema' ? NAMES.map((name) => paths.map(() => name)) : [];
  const plain = eventModels.known.filter(({ hazard }) => hazard === undefined);
  return allowed(contract, eventModels, paths, [...named, ...valuesIn(plain, paths)]);
}

function valuesIn(messages: JsonMessage[], paths: Path[]): Values[] {
  return messages
    .map(({ value }) => paths.map((path) => valueAt(value, path)))
    .filter((each): each is Values => !each.includes(undefined));
}

function allowed(contract: Windowed, { models }: EventModels, paths: Path[], candidates: Values[]): Values[] {
  const tried = models.slice(0, MOST.modelsTried);
  return distinct(candidates).filter(
    (values) =>
      stringifyJson(values).length <= MOST.bytes &&
      tried.some(({ value }) => isWork(contract, withValuesAt(value, paths, values))),
  );
}

function distinct(all: Values[]): Values[] {
  return [...new Map(all.map((each) => [canonical(each), each])).values()];
}
