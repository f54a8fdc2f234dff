import { type Contract, hasWorkFor, isControl } from '../../contract/contract.ts';
import { countLimits } from '../../contract/schema/members.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { toDouble } from '../../core/json/number.ts';
import { touches } from '../../core/json/places.ts';
import {
  formatPointer,
  generalise,
  type Path,
  walk,
  withoutValueAt,
  withValueAt,
} from '../../core/json/pointer.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import { type JsonMessage, messageFromValue } from '../../core/message.ts';
import { declaredIn, shapesAt } from '../values/declared.ts';
import { rangeOf } from '../values/numbers.ts';
import type { Shape } from '../values/shape.ts';
import { contextOf } from './context.ts';
import { corpusOf } from './corpus.ts';
import { waivedCases } from './hazards.ts';
import { builderFor } from './message-builder.ts';
import { outlineOf } from './outline.ts';

/** One way to make a place invalid. `undefined` removes the value. */
type Flaw = [what: string, value: Json | undefined];

const MOST = 20;
const MOST_AT_KEY_PLACES = 14;
const MOST_PLACES = 40;
const LONGEST = 2000;

/** Messages that parse but break `input` in one place. Places that the stage reads come first. */
export function invalidMessages(contract: Contract, seed: number): JsonMessage[] {
  const context = contextOf(contract);
  const outline = outlineOf(context);
  const top = outline.tops[0] ?? outline.examples[0];
  if (!top) return [];
  const builder = builderFor(context, outline, seed + 1, corpusOf(contract, seed).messages);
  const asked = new Set([contract.when, contract.keeps].flatMap((schema) => [...declaredIn(schema).names]));
  const isKeyPlace = (path: Path): boolean =>
    touches([...(contract.reads ?? []), ...context.id], path) || path.every((key) => asked.has(key));

  const seen = new Set<string>();
  const places = [context.styles.base, context.styles.full].flatMap((style) => {
    const base = builder.base(top, style);
    return [...walk(base)]
      .filter(([path]) => path.length > 0 && !seen.has(formatPointer(path)) && seen.add(formatPointer(path)))
      .map(([path, value]) => ({ base, path, value }));
  });

  /** The first flaw of every place, then the second of every place, and so on. */
  function spoil(chosen: typeof places, most: number): JsonMessage[] {
    const byPlace = chosen
      .sort((a, b) => a.path.length - b.path.length)
      .slice(0, MOST_PLACES)
      .map(({ base, path, value }, at) => {
        const flaws = flawsOf(value, shapesAt(contract.input, generalise(base, path)));
        return flaws
          .filter(([, flawed]) => flawed === undefined || waivedCases(contract, flawed).length === 0)
          .map(([what, flawed]) => ({ what, path, flawed, base }))
          .filter(({ flawed }) => !accepts(contract.input, changed(base, path, flawed)))
          .map((each, index, all) => ({ ...each, turn: (index + at) % all.length }));
      });
    const isBusy = ({ base, path, flawed }: (typeof byPlace)[number][number]): number =>
      Number(hasWorkFor(contract, changed(base, path, flawed)));
    return byPlace
      .flat()
      .sort((a, b) => a.turn - b.turn || isBusy(b) - isBusy(a))
      .slice(0, most)
      .flatMap(({ what, path, flawed, base }) => {
        const [own] = builder.print({ value: base, origin: '', fixed: [] });
        const message = messageFromValue(
          changed(own?.value ?? base, path, flawed),
          `${what} at ${formatPointer(path)}`,
        );
        return accepts(contract.input, message.value) || isControl(contract, message.value)
          ? []
          : [{ ...message, generated: true }];
      });
  }

  const first = spoil(
    places.filter(({ path }) => isKeyPlace(path)),
    MOST_AT_KEY_PLACES,
  );
  return [
    ...first,
    ...spoil(
      places.filter(({ path }) => !isKeyPlace(path)),
      MOST - first.length,
    ),
  ];
}

function changed(base: Json, path: Path, value: Json | undefined): Json {
  return value === undefined ? withoutValueAt(base, path) : withValueAt(base, path, value);
}

function flawsOf(value: Json, shapes: Shape[]): Flaw[] {
  const isText = typeof value === 'string';
  const flaws: Flaw[] = [
    ['nothing', undefined],
    ['null', null],
    ['a wrong type', isText ? 424242 : 'text'],
    ['a wrong type', Array.isArray(value) ? { kind: 'object' } : [value]],
  ];
  if (isText) flaws.push(['text of a wrong form', 'not of that form!']);
  for (const shape of shapes.slice(0, 1)) {
    const { low, high } = rangeOf(shape);
    const [, longest] = countLimits(shape.nodes, 'Length');
    for (const [bound, outwards] of [
      [low, -1],
      [high, 1],
    ] as const) {
      const beyond = bound && toDouble(bound.value) + outwards;
      if (isNumber(value) && beyond !== undefined && Math.abs(beyond) < 2 ** 53)
        flaws.push(['a number out of range', beyond]);
    }
    if (isText && longest < LONGEST) flaws.push(['text that is too long', value.padEnd(longest + 1, 'x')]);
  }
  return flaws;
}
