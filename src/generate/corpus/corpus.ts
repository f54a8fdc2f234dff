import type { Contract } from '../../contract/contract.ts';
import { memoByKey } from '../../core/json/memo.ts';
import { valueAt, walk } from '../../core/json/pointer.ts';
import type { JsonMessage } from '../../core/message.ts';
import { randomOf } from '../values/random.ts';
import type { Style } from '../values/search.ts';
import { solve } from '../values/solve.ts';
import { describeObstacle } from '../values/value.ts';
import { type Context, contextOf } from './context.ts';
import type { Holder } from './edits/edit.ts';
import { ONE_FIELD, withUnknown } from './edits/unknown-fields.ts';
import { onEachFork } from './forks.ts';
import { hazardsOf, hazardsWithin, waivedHazards } from './hazards.ts';
import { longLines } from './long-lines.ts';
import { builderFor, type MessageBuilder } from './message-builder.ts';
import { type Outline, outlineOf } from './outline.ts';
import { type Plan, planOf } from './plan.ts';
import { overEscaped, spaced } from './spelling.ts';
import { twinsOf } from './twins.ts';
import { typedMessages } from './typed-messages.ts';
import { notesOnFormats } from './uncarried.ts';

export interface Corpus {
  /** Plain ones first, then one of each hazard, then the rest, and the long lines last. */
  messages: JsonMessage[];
  /** What could not be made, and what to do about it. */
  notes: string[];
}

const AT_LEAST = 560;
const FILLER_SHARE = 0.03;
const PLAIN_FIRST = 4;
/** A search goes through thousands of seeds, and a corpus takes megabytes. */
const SEEDS_CACHED = 8;
/** The origin of random messages. */
export const FILLER = 'drawn by lot';

/** The valid messages that `check` sends. The same contract and seed give the very same objects. */
export const corpusOf = memoByKey((contract: Contract, seed: number): Corpus => {
  const context = contextOf(contract);
  const plan = planOf(context);
  const builder = builderFor(context, plan, seed);
  const printed = (packs: Plan['rest']): JsonMessage[] =>
    packs.flatMap(({ edits }) => builder.printEdits(edits));
  const planned = [
    ...plainMessages(context, plan, builder),
    ...printed(plan.firstRound),
    ...respelt(context, plan, builder),
    ...forms(context, plan, builder),
    ...twinsOf(context, plan, builder),
    ...printed(plan.aimed).map((message) => ({ ...message, isAimedAtRule: true })),
    ...printed(plan.rest),
    ...onEachFork(context, plan, builder),
  ];
  planned.push(...typedMessages(context, builder, planned));
  const wanted = Math.max(
    Math.min(AT_LEAST, plan.room) - planned.length,
    Math.ceil(plan.room * FILLER_SHARE),
  );
  const messages = [
    ...planned,
    ...filler(context, plan, builder, wanted),
    ...longLines(context, plan, builder),
  ];
  return { messages, notes: [...notesOn(context, messages), ...notesOnFormats(contract, messages)] };
}, SEEDS_CACHED);

/**
 * Exactly `count` messages: an even sample of the corpus without its long lines, plus random ones if it is too small.
 */
export function someMessages(contract: Contract, seed: number, count: number): JsonMessage[] {
  const modest = corpusOf(contract, seed).messages.filter(({ hazard }) => hazard !== 'long-line');
  const context = contextOf(contract);
  if (count <= modest.length) {
    // An even sample could miss the few messages with a hazard in their id, so a tenth of it is kept for them.
    const hasOddId = ({ value }: JsonMessage): boolean =>
      context.id.some((part) => hazardsOf(valueAt(value, part) ?? 1).length > 0);
    const odd = modest.filter(hasOddId).slice(0, Math.floor(count / 10));
    const others = modest.filter((message) => !odd.includes(message));
    const wanted = count - odd.length;
    const chosen = new Set([
      ...odd,
      ...Array.from({ length: wanted }, (_, index) => others[Math.floor((index * others.length) / wanted)]),
    ]);
    return modest.filter((message) => chosen.has(message));
  }
  const builder = builderFor(context, outlineOf(context), seed + 1, modest);
  return [...modest, ...filler(context, outlineOf(context), builder, count - modest.length)];
}

function firstOfEachFate({ fates }: Context, { tops }: Outline): Holder[] {
  return fates.flatMap(({ name }) => tops.find(({ fate }) => fate === name) ?? []);
}

function plainMessages(context: Context, outline: Outline, builder: MessageBuilder): JsonMessage[] {
  const tops = firstOfEachFate(context, outline);
  const plain = Array.from({ length: PLAIN_FIRST }, () => tops[0] ?? []).flat();
  return [
    ...plain.flatMap((top) => builder.print({ value: builder.base(top), origin: 'a plain message' })),
    ...tops.flatMap((top) =>
      (['full', 'minimal', 'base'] as const).flatMap((style) => {
        const origin = `a ${style === 'base' ? 'plain' : style} message${top.fate === 'kept' ? '' : `, ${top.fate}`}`;
        const value = builder.base(top, context.styles[style]);
        return builder.print({
          value,
          origin,
          hazard: style === 'minimal' ? hazardsWithin(value)[0] : undefined,
        });
      }),
    ),
    ...(tops.length > 0 ? [] : outline.examples.slice(0, PLAIN_FIRST)).flatMap(({ sample, example }) =>
      builder.print({ value: sample, origin: `${example}` }),
    ),
  ];
}

/** A message for each other top-level branch of the schema, and each other way to be outside `when` or `keeps`. */
function forms(context: Context, outline: Outline, builder: MessageBuilder): JsonMessage[] {
  const firsts = firstOfEachFate(context, outline);
  const others = outline.tops.filter((top) => !firsts.includes(top));
  const styles =
    others.length * 10 < outline.room ? [context.styles.base, context.styles.full] : [context.styles.base];
  const bare = outline.fields
    .filter(({ holder }) => !holder)
    .flatMap(({ variants }) => variants)
    .filter(({ shape, sample }) => shape.values || typeof sample !== 'object' || sample === null);
  return [
    ...others.flatMap((top) => styles.map((style) => builder.base(top, style))),
    ...bare.map(({ sample }) => sample),
  ].flatMap((value) => builder.print({ value, origin: 'a branch at the top' }));
}

function respelt(context: Context, outline: Outline, builder: MessageBuilder): JsonMessage[] {
  if (waivedHazards(context.contract).includes('escapes')) return [];
  return [...firstOfEachFate(context, outline), ...outline.examples.slice(0, 1)].flatMap((top) => [
    ...builder.print({
      value: builder.base(top),
      origin: 'escapes in every key and string',
      hazard: 'escapes',
      spelling: overEscaped,
    }),
    ...builder.print({
      value: builder.base(top),
      origin: 'spaces between tokens',
      hazard: 'escapes',
      spelling: spaced,
    }),
  ]);
}

/** Random, ordinary messages, to reach combinations that no planned edit aims at. */
function filler(context: Context, outline: Outline, builder: MessageBuilder, count: number): JsonMessage[] {
  const { lean } = context.styles;
  const varied: Style = { ...lean, isVaried: true, optional: 0.5, room: 200 };
  const mayBeFalse = !waivedHazards(context.contract).includes('false');
  const withFalse: Style = {
    ...varied,
    shuns: (value, key) => lean.shuns(value === false && mayBeFalse ? true : value, key),
  };
  const fates = context.fates.filter(({ name }) =>
    outline.fields.some(
      ({ fate, variants }) => fate === name && variants.some(({ sample }) => sample !== undefined),
    ),
  );
  const messages: JsonMessage[] = [];
  for (
    let turn = 0;
    messages.length < count && turn < 20 + 3 * count && (turn < 40 || messages.length > 0);
    turn++
  ) {
    const fate = turn % 4 === 3 ? builder.random.pick(fates) : fates[0];
    const style = turn % 3 === 2 ? withFalse : varied;
    const value = fate
      ? solve(fate.shape, builder.random, style).value
      : outline.examples[turn % outline.examples.length]?.sample;
    const isFalse =
      fate &&
      value !== undefined &&
      style === withFalse &&
      [...walk(value)].some(([, each]) => each === false);
    // Some messages get no unknown field, for the laws that need messages with no hazard.
    const takesUnknown = fate && value !== undefined && turn % 3 !== 2 && turn % 5 !== 0;
    const sent = takesUnknown ? withUnknown(context, value, ONE_FIELD) : value;
    const hazard = isFalse ? 'false' : sent === value ? undefined : 'unknown-fields';
    messages.push(...builder.print({ value: sent, origin: FILLER, hazard }));
  }
  return messages;
}

function notesOn({ contract, fates, styles }: Context, messages: JsonMessage[]): string[] {
  const remedy = 'Add such messages to the "examples" of the contract.';
  const [kept] = fates;
  const { obstacle } =
    kept && contract.generate === 'schema'
      ? solve(kept.shape, randomOf(0), styles.lean)
      : { obstacle: undefined };
  if (obstacle) {
    const which =
      contract.when === undefined && contract.keeps === undefined
        ? 'a valid message'
        : 'a message that the stage works on and keeps';
    return [`Cannot make ${which} from the schema: ${describeObstacle(obstacle)}. ${remedy}`];
  }
  if (messages.length > 0) return [];
  return [
    `No message could be made that fits "input", "maxBytes" and the waivers, and is not "control". ${remedy}`,
  ];
}
