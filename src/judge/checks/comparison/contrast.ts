import { isUtf8 } from 'node:buffer';
import type { Contract } from '../../../contract/contract.ts';
import { counted, type Fact, located, shown } from '../../../core/finding.ts';
import { type Difference, differences, type Sameness } from '../../../core/json/differences.ts';
import { mapKey } from '../../../core/json/map-key.ts';
import { outside, type Places } from '../../../core/json/places.ts';
import { generalise, type Path } from '../../../core/json/pointer.ts';
import { canonical } from '../../../core/json/stringify.ts';
import type { Json } from '../../../core/json/value.ts';
import { isJsonMessage, type Message } from '../../../core/message.ts';
import {
  badEnding,
  describeExit,
  emittedBy,
  eventsOf,
  type History,
  messagesOf,
  type Stored,
} from '../../../core/script/history.ts';
import { describeTombstone, isNull, tombstoneKey } from '../../../core/tombstone.ts';
import { quotedBytes } from '../../../io/formats/wire-form.ts';
import { originalValue } from '../../pairing/original.ts';
import { pair } from '../../pairing/pair.ts';
import { settled } from '../../windows/settled.ts';
import { lookAlikes } from './look-alikes.ts';

/** One way in which two sets of runs came out differently. */
export interface Contrast {
  /** `missing` and `extra` are outputs that only the first, or only the second, set has. */
  kind: 'changed' | 'missing' | 'extra' | 'stored' | 'ending';
  /** The named output that it is in. */
  output?: string;
  before: string;
  after: string;
  place?: Path;
  difference?: Difference;
  at: Fact[];
  suspects: Message[];
  /** The runs do differ, but which outputs answer the same input is a guess, and so are `kind` and `place`. */
  isLead?: boolean;
}

/** Where an output came from. */
interface Source {
  /** The inputs that may have caused the output, and are worth running again. */
  suspects: Message[];
  /** The bytes of its input, where that is known for sure. */
  input?: string;
}

/** What is known of the outputs of both sets of runs. */
interface Context extends Sameness {
  sourceOf(output: Message): Source;
  /** So few messages were sent that the outputs which look most alike are taken to belong together. */
  areFew: boolean;
}

const FEW_MESSAGES = 2;

/** Whether the contrast is a change at a known place, between two outputs that are known to belong together. */
export function isKnownChange({ place, isLead }: Contrast): boolean {
  return place !== undefined && !isLead;
}

/** What is left of each list once the items that have a partner in the other are taken out. */
export function unmatched<T>(
  left: readonly T[],
  right: readonly T[],
  keyOf: (item: T) => string | Buffer,
): [T[], T[]] {
  const waiting = new Map<string, number[]>();
  for (const [index, item] of right.entries()) {
    const key = mapKey(keyOf(item));
    const indexes = waiting.get(key) ?? [];
    indexes.push(index);
    waiting.set(key, indexes);
  }
  const onlyLeft = left.filter((item) => waiting.get(mapKey(keyOf(item)))?.pop() === undefined);
  const rest = new Set([...waiting.values()].flat());
  return [onlyLeft, right.filter((_, index) => rest.has(index))];
}

/** Equal for two outputs that are the same outside `ignore`. */
export function outputKey({ value, bytes }: Message, contract: Contract, ignore: Places): string {
  return value === undefined
    ? bytes.toString('latin1')
    : canonical(outside(value, ignore) ?? null, contract.numbers);
}

export function unmatchedOutputs(
  left: Message[],
  right: Message[],
  contract: Contract,
  ignore: Places,
): [Message[], Message[]] {
  // Tombstones differ only in their keys, which a transport without tombstones does not show.
  const areKeyed = [...left, ...right].every((output) => !isNull(output) || output.envelope?.isTombstone);
  const deleted = (output: Message): string | undefined =>
    areKeyed && isNull(output) ? describeTombstone(tombstoneKey(output)) : undefined;
  const isInPlace = (output: Message, at: number): boolean =>
    !isNull(output) && output.bytes.equals((right[at] as Message).bytes);
  if (left.length === right.length && left.every(isInPlace)) return [[], []];
  const [a, b] = unmatched(left, right, (output) => deleted(output) ?? output.bytes);
  return unmatched(a, b, (output) => deleted(output) ?? outputKey(output, contract, ignore));
}

/** Compares all that came out of two sets of runs, in any order. Whether they differ needs no pairing. */
export function contrast(
  first: History[],
  second: History[],
  contract: Contract,
  ignore: Places,
): Contrast[] {
  const settle = (runs: History[]): History[] => runs.map((run) => settled(run, contract));
  const [before, after] = [settle(first), settle(second)];
  const compare = (outputsOf: (run: History) => Message[]): Contrast[] => {
    const [missing, extra] = unmatchedOutputs(
      before.flatMap(outputsOf),
      after.flatMap(outputsOf),
      contract,
      ignore,
    );
    if (missing.length + extra.length === 0) return [];
    const sources = new Map([...before, ...after].flatMap((run) => sourcesIn(run, outputsOf(run), contract)));
    return contrastOutputs(missing, extra, {
      ignore,
      numbers: contract.numbers,
      sourceOf: (output) => sources.get(output) as Source,
      areFew: before.flatMap((run) => messagesOf(run, 'sent')).length <= FEW_MESSAGES,
    });
  };
  return [
    ...contrastEndings(before, after),
    ...compare((run) => messagesOf(run, 'received')),
    ...contrastStores(before, after, contract),
    ...[...contract.outputs.keys()].flatMap((output) =>
      compare((run) => emittedBy(run, output)).map(
        (each): Contrast => ({ ...each, output, at: [['output', output], ...each.at] }),
      ),
    ),
  ];
}

function sourcesIn(run: History, outputs: Message[], contract: Contract): [Message, Source][] {
  const sent = messagesOf(run, 'sent');
  const known = (inputs: Message[]): Source | undefined =>
    inputs[0] &&
    inputs.every(({ bytes, key }) => bytes.equals((inputs[0] as Message).bytes) && key === inputs[0]?.key)
      ? { suspects: inputs, input: mapKey(inputs[0].bytes) + (inputs[0].key ?? '') }
      : undefined;
  const owners = new Map(
    pair(run, contract).outcomes.flatMap(({ inputs, outputs: own }) => {
      const source = known(inputs);
      return own.map((output) => [output, { inputs, source }]);
    }),
  );
  const only = known(sent);
  return outputs.map((output, at) => {
    const { inputs = [], source = only } = owners.get(output) ?? {};
    // Most stages answer in order, so the input in the same position is the first to try.
    return [output, source ?? { suspects: outputs.length === sent.length ? sent.slice(at, at + 1) : inputs }];
  });
}

/** Describes the unmatched outputs. Certain differences come first, and guesses (leads) last. */
function contrastOutputs(missing: Message[], extra: Message[], context: Context): Contrast[] {
  const { sourceOf, ignore = [] } = context;
  const inputOf = (output: Message): string | undefined => sourceOf(output).input;
  const isUnowned = (output: Message): boolean => inputOf(output) === undefined;
  const contentOf = ({ value }: Message): Json | undefined => outside(value ?? null, ignore);

  const byInput = new Map<string | undefined, [Message[], Message[]]>();
  for (const [side, outputs] of [missing, extra].entries()) {
    for (const output of outputs.filter((each) => !isUnowned(each))) {
      const sides = byInput.get(inputOf(output)) ?? [[], []];
      byInput.set(inputOf(output), sides);
      sides[side]?.push(output);
    }
  }
  const partners = new Map(
    [...byInput.values()].flatMap(([left, right]): [Message, Message][] =>
      left.length === 1 && right.length === 1
        ? [[left[0] as Message, right[0] as Message]]
        : [...lookAlikes(left, right, contentOf)],
    ),
  );
  const without = (outputs: Message[], pairs: Map<Message, Message>): Message[] => {
    const taken = new Set([...pairs].flat());
    return outputs.filter((output) => !taken.has(output));
  };
  const [left, right] = [without(missing, partners), without(extra, partners)];
  const guesses = [...left, ...right].some(isUnowned)
    ? lookAlikes(
        left.filter(isJsonMessage),
        right.filter(isJsonMessage),
        contentOf,
        (a, b) => isUnowned(a) || isUnowned(b),
      )
    : new Map<Message, Message>();
  const alone = (kind: 'missing' | 'extra', outputs: Message[]): Contrast[] =>
    without(outputs, guesses).map((output) => ({
      ...lone(kind, output, context),
      // A wrong guess may have taken its partner.
      isLead: guesses.size > 0,
    }));
  return [
    ...[...partners].flatMap(([output, partner]) => changesBetween(output, partner, context)),
    ...alone('missing', left),
    ...alone('extra', right),
    ...[...guesses].flatMap(([output, partner]) => guessedChanges(output, partner, context)),
  ];
}

function textOf(output: Message): string {
  return output.envelope?.isTombstone ? describeTombstone(output.envelope.key) : output.bytes.toString();
}

function lone(kind: 'missing' | 'extra', output: Message, { sourceOf }: Context): Contrast {
  const [text, none] = [textOf(output), '(no such output)'];
  const [before, after] = kind === 'missing' ? [text, none] : [none, text];
  return { kind, before, after, at: [], suspects: sourceOf(output).suspects };
}

function changesBetween(output: Message, partner: Message, context: Context): Contrast[] {
  const forwards = differences(output.value, partner.value, context);
  // An integer must keep every digit and a float need not, so some differences show only one way round.
  const changes =
    forwards.length > 0
      ? forwards
      : differences(partner.value, output.value, context).map(({ path, before, after }) => ({
          path,
          before: after,
          after: before,
        }));
  if (output.envelope?.isTombstone && partner.envelope?.isTombstone)
    return [{ ...lone('missing', output, context), after: textOf(partner) }];
  if (changes.length === 0 && output.value === undefined) return [lone('missing', output, context)];
  return changes.map(({ path, before, after }) => ({
    kind: 'changed',
    difference: { path, before, after },
    before: shown(before),
    after: shown(after),
    place: generalise(before === undefined ? partner.value : output.value, path),
    at: located(output.value, path).facts,
    suspects: context.sourceOf(output).suspects,
  }));
}

/** Among many messages, a report may say only what is certain: that each side has an output that the other lacks. */
function guessedChanges(output: Message, partner: Message, context: Context): Contrast[] {
  const whole: Partial<Contrast> = context.areFew
    ? {}
    : {
        before: output.bytes.toString(),
        after: partner.bytes.toString(),
        at: [['unpaired', 'each of these outputs came out on one side only']],
      };
  return changesBetween(output, partner, context).map((change) => ({ ...change, ...whole, isLead: true }));
}

function contrastStores(before: History[], after: History[], contract: Contract): Contrast[] {
  const records = (runs: History[]): { stored: Stored; inputs: Message[] }[] =>
    runs
      .filter((run) => eventsOf(run, 'stored').length > 0)
      .flatMap((run) => {
        const { outcomes, strayRecords } = pair(run, contract);
        const paired = outcomes.flatMap(({ inputs, stored }) =>
          stored.map((each) => ({ stored: each, inputs })),
        );
        return [...paired, ...strayRecords.map((stored) => ({ stored, inputs: [] }))];
      });
  // Each language has its own way to quote bytes that are not UTF-8.
  const [onlyBefore, onlyAfter] = unmatched(records(before), records(after), ({ stored, inputs: [input] }) =>
    input && !isUtf8(input.bytes) ? input.bytes.toString('latin1') : canonical(originalValue(stored)),
  );
  return [...onlyBefore, ...onlyAfter].map(({ stored, inputs }, index) => {
    const text = `stored ${quotedBytes(stored.record)}`;
    const [first, second] =
      index < onlyBefore.length ? [text, '(no such record)'] : ['(no such record)', text];
    return { kind: 'stored', before: first, after: second, at: [], suspects: inputs };
  });
}

function contrastEndings(before: History[], after: History[]): Contrast[] {
  const [first, second] = [before, after].map((runs) => runs.map(badEnding).find(Boolean));
  if (first?.type === second?.type) return [];
  const describe = (ending: typeof first, runs: History[]): string => {
    const outputs = counted(runs.flatMap((run) => messagesOf(run, 'received')).length, 'output');
    return `${ending?.type === 'halted' ? ending.detail : describeExit(ending ?? { code: 0, signal: null })}, after ${outputs}`;
  };
  return [
    { kind: 'ending', before: describe(first, before), after: describe(second, after), at: [], suspects: [] },
  ];
}
