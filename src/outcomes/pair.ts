import { isUtf8 } from 'node:buffer';
import type { Contract } from '../contract/contract.ts';
import { isOneForOne } from '../contract/dues.ts';
import { mapKey } from '../json/map-key.ts';
import type { Message } from '../json/message.ts';
import { canonical, canonicalAsDoubles } from '../json/stringify.ts';
import type { Json } from '../json/value.ts';
import { eventsOf, type History, messagesOf, perHistory, type Stored } from '../script/history.ts';
import { identityOf, type Side } from './identity.ts';
import { originalValue } from './original.ts';

/** An input with what became of it. Inputs that nothing in their outputs could tell apart share one outcome. */
export interface Outcome {
  inputs: [Message, ...Message[]];
  outputs: Message[];
  stored: Stored[];
}

export interface Pairing {
  /** In the order of their first inputs. */
  outcomes: Outcome[];
  /** What cannot be tied to an input without guessing. Smaller batches settle these. */
  strays: Message[];
  strayRecords: Stored[];
}

export function isAnswered({ inputs, outputs, stored }: Outcome): boolean {
  return outputs.length + stored.length >= inputs.length;
}

/** Ties each output and error record to its input: by id, else by content outside `writes`. */
export const pair: (history: History, contract: Contract) => Pairing = perHistory(pairAfresh);

function pairAfresh(history: History, contract: Contract): Pairing {
  const identity = identityOf(contract);
  const [inputs, outputs] = [messagesOf(history, 'sent'), messagesOf(history, 'received')];
  const idCounts = new Map<string | undefined, number>();
  for (const input of inputs) {
    const id = idKey(identity.input, input);
    idCounts.set(id, (idCounts.get(id) ?? 0) + 1);
  }
  const trustsId =
    identity.isIdFixed ||
    outputs.every((output) => {
      const id = idKey(identity.output, output);
      return output.value === undefined || idCounts.has(id);
    });
  const hasAnyId = trustsId && (identity.isIdFixed || outputs.some((each) => idKey(identity.output, each)));

  const keyOf = (side: Side, message: Message): string => {
    if (message.value === undefined) return `raw ${message.bytes.toString('latin1')}`;
    const id = hasAnyId ? idKey(side, message) : undefined;
    if (id !== undefined && idCounts.get(id) === 1) return `id ${id}`;
    return mapKey(`content ${id} ${canonical(side.content(message.value))}`);
  };

  const byKey = new Map<string, Outcome>();
  for (const input of inputs) {
    const key = keyOf(identity.input, input);
    const outcome = byKey.get(key);
    if (outcome) outcome.inputs.push(input);
    else byKey.set(key, { inputs: [input], outputs: [], stored: [] });
  }
  const outcomes = [...byKey.values()];
  const strayRecords = pairRecords(eventsOf(history, 'stored'), outcomes);
  let strays = outputs.filter((output) => !byKey.get(keyOf(identity.output, output))?.outputs.push(output));

  // A damaged id or a rounded number still leaves enough to know the message by.
  const likenesses: ((side: Side, value: Json) => Json | undefined)[] = [
    (side, value) => [side.id(value) ?? null, side.content(value)],
    (side, value) => (contract.kind === 'map' ? side.id(value) : undefined),
    (side, value) => (contract.kind === 'map' && contract.id ? side.contentBesidesId(value) : undefined),
  ];
  for (const likeness of likenesses) {
    if (strays.length === 0) break;
    const open = outcomes.filter((outcome) => !isAnswered(outcome));
    const find = uniqueIndex(open, (input) => looseKey(input, (value) => likeness(identity.input, value)));
    const claims = new Map<Outcome, Message[]>();
    for (const stray of strays) {
      const outcome = find(looseKey(stray, (value) => likeness(identity.output, value)));
      if (outcome && !claims.get(outcome)?.push(stray)) claims.set(outcome, [stray]);
    }
    const tied = new Set<Message>();
    for (const [{ inputs, outputs }, claimed] of claims) {
      // Where more outputs resemble a message than it can have, some are of other messages.
      if (isOneForOne(contract) && outputs.length + claimed.length > inputs.length) continue;
      for (const stray of claimed) outputs.push(stray);
      for (const stray of claimed) tied.add(stray);
    }
    strays = strays.filter((stray) => !tied.has(stray));
  }
  return {
    outcomes,
    strays: history.isExcerpt ? strays : pairByElimination(strays, outcomes, contract),
    strayRecords,
  };
}

function idKey(side: Side, { value }: Message): string | undefined {
  const id = value === undefined ? undefined : side.id(value);
  return id === undefined ? undefined : mapKey(canonical(id));
}

function looseKey({ value }: Message, likeness: (value: Json) => Json | undefined): string | undefined {
  const like = value === undefined ? undefined : likeness(value);
  return like === undefined ? undefined : canonicalAsDoubles(like);
}

/** Finds the outcome that has a key, unless several have it. */
function uniqueIndex(
  outcomes: Outcome[],
  keyOf: (input: Message) => string | undefined,
): (key: string | undefined) => Outcome | undefined {
  const index = new Map<string | undefined, Outcome | undefined>();
  for (const outcome of outcomes) {
    for (const key of outcome.inputs.map(keyOf)) {
      index.set(key, !index.has(key) || index.get(key) === outcome ? outcome : undefined);
    }
  }
  return (key) => (key === undefined ? undefined : index.get(key));
}

function pairRecords(records: Stored[], outcomes: Outcome[]): Stored[] {
  let strays = records;
  for (const key of [canonical, canonicalAsDoubles]) {
    if (strays.length === 0) break;
    const find = uniqueIndex(outcomes, ({ value, bytes }) =>
      key(value === undefined ? bytes.toString() : value),
    );
    strays = strays.filter(
      (stored) => !(find(key(originalValue(stored))) ?? find(key(stored.original)))?.stored.push(stored),
    );
  }
  const binary = outcomes.filter((outcome) => !isAnswered(outcome) && !isUtf8(outcome.inputs[0].bytes));
  const owners = outcomes.length === 1 ? outcomes : strays.length === 1 ? binary : [];
  if (owners.length !== 1) return strays;
  owners[0]?.stored.push(...strays);
  return [];
}

/** With one input, or one unanswered input of a map and one output left over, there is nothing to guess. */
function pairByElimination(strays: Message[], outcomes: Outcome[], { kind }: Contract): Message[] {
  const parsed = strays.filter(({ value }) => value !== undefined);
  const isAlone = outcomes.length === 1;
  const open = outcomes.filter((outcome) => !isAnswered(outcome) || (isAlone && kind === 'expand'));
  // Among lines of pretty-printed JSON, one that happens to parse is a fragment.
  const areFragments = strays.length - parsed.length > 1;
  if (areFragments || open.length !== 1 || !(isAlone || (kind === 'map' && parsed.length === 1)))
    return strays;
  for (const output of parsed) open[0]?.outputs.push(output);
  return strays.filter(({ value }) => value === undefined);
}
