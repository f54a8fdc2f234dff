import { isUtf8 } from 'node:buffer';
import { isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { deletionSpotter } from '../../contract/databases/deletions.ts';
import { mapKey } from '../../core/json/map-key.ts';
import { canonical, canonicalAsDoubles } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { isJsonMessage, type Message } from '../../core/message.ts';
import { eventsOf, type History, messagesOf, perHistory, type Stored } from '../../core/script/history.ts';
import { type Identity, identityOf, leavesNothing, type Side } from './identity.ts';
import { meetingsIn } from './meetings-in.ts';
import { originalValue } from './original.ts';
import { type Candidates, type Held, Pairer } from './pairer.ts';
import { sentKeys } from './sent-keys.ts';
import { isDeletion, pairTombstones } from './tombstones.ts';

interface Input extends Held<Input> {
  message: Message;
}

/** An input with what became of it. Inputs that nothing in their outputs could tell apart share one outcome. */
export interface Outcome {
  inputs: [Message, ...Message[]];
  outputs: Message[];
  stored: Stored[];
  /** Those of `inputs` that are owed nothing: they had no partner on a named input, or a tombstone deleted their rows. */
  unmet?: Message[];
}

export interface Pairing {
  /** In the order of their first inputs. */
  outcomes: Outcome[];
  /** Outputs that cannot be paired without guessing. Running smaller batches finds their inputs. */
  strays: Message[];
  strayRecords: Stored[];
}

export function isAnswered({ inputs, outputs, stored }: Outcome): boolean {
  return outputs.length + stored.length >= inputs.length;
}

/** Ties each output and error record of a run to its input. With the whole run at hand, damaged ones can be tied too. */
export const pair: (history: History, contract: Contract) => Pairing = perHistory(pairAfresh);

function pairAfresh(history: History, contract: Contract): Pairing {
  const identity = identityOf(contract);
  const [inputs, outputs] = [messagesOf(history, 'sent'), messagesOf(history, 'received')];
  const hasTombstones = contract.tombstones?.input || contract.tombstones?.output;
  const values = (messages: Message[]): Message[] =>
    hasTombstones ? messages.filter((message) => !isDeletion(message)) : messages;
  const usesId = identity.isIdFixed || keepsIds(identity, values(inputs), values(outputs));
  const pairer = new Pairer<Input>(identity, usesId);
  // Where nothing tells any messages apart, they all share one outcome, and so do the tombstones.
  const goesByKey = (message: Message): boolean =>
    Boolean(hasTombstones) && (usesId || !leavesNothing(contract)) && isDeletion(message);
  const held = inputs
    .filter((message) => !goesByKey(message))
    .map((message): Input => ({ bytes: message.bytes, message }));
  for (const input of held) pairer.sent(input);
  const byGroup = new Map<Candidates<Input> | undefined, Outcome>();
  for (const input of held) {
    const twins = pairer.twinsOf(input);
    if (!byGroup.get(twins)?.inputs.push(input.message))
      byGroup.set(twins, { inputs: [input.message], outputs: [], stored: [] });
  }
  let outcomes = [...byGroup.values()];
  let strays = outputs.filter(
    (output) => goesByKey(output) || !byGroup.get(pairer.sourcesOf(output))?.outputs.push(output),
  );
  if (inputs.some(goesByKey) || strays.some(goesByKey))
    ({ outcomes, strays } = pairTombstones(contract, sentKeys(history), inputs, { outcomes, strays }));
  const meetings = meetingsIn(history, contract);
  const deleted = new Set(inputs.flatMap(deletionSpotter(contract)));
  for (const outcome of meetings.size + deleted.size > 0 ? outcomes : [])
    outcome.unmet = outcome.inputs.filter(
      (each) => deleted.has(each) || meetings.get(each)?.isOwed === false,
    );
  const strayRecords = pairRecords(eventsOf(history, 'stored'), outcomes);

  // Looser keys, tried in turn: a message with a damaged id or a rounded number can still be recognised.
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

/** Whether a stage that may write the id has in fact left it alone. */
function keepsIds({ input, output }: Identity, inputs: Message[], outputs: Message[]): boolean {
  const idsOf = (side: Side, messages: Message[]): (string | undefined)[] =>
    messages.filter(isJsonMessage).map(({ value }) => {
      const id = side.id(value);
      return id === undefined ? undefined : mapKey(canonical(id));
    });
  const [sent, received] = [new Set(idsOf(input, inputs)), idsOf(output, outputs)];
  return received.some(Boolean) && received.every((id) => sent.has(id));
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
    const ownerOf = (stored: Stored): Outcome | undefined =>
      find(key(originalValue(stored))) ??
      find(key(stored.original)) ??
      (stored.original === '' ? find(key(null)) : undefined);
    strays = strays.filter((stored) => !ownerOf(stored)?.stored.push(stored));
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
