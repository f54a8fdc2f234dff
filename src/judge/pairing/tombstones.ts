// A tombstone holds nothing but its key, so that is all there is to pair it by.
import type { Contract } from '../../contract/contract.ts';
import { coversAll } from '../../core/json/places.ts';
import type { Message } from '../../core/message.ts';
import { isSpeltNull } from '../../core/tombstone.ts';
import type { Outcome } from './pair.ts';

type KeyOf = (message: Message) => string | undefined;

/** A tombstone, or what a stage has made of one by spelling it out. */
export function isDeletion(message: Message): boolean {
  return message.value === null || isSpeltNull(message);
}

/**
 * Adds the tombstones that went in to `outcomes`, which are those of the other inputs, and ties to them the `strays`
 * outputs that their keys account for. Where a key leaves several inputs in doubt, those share one outcome.
 */
export function pairTombstones(
  contract: Contract,
  sentKeys: ReadonlyMap<Message, string | undefined>,
  inputs: readonly Message[],
  paired: { outcomes: Outcome[]; strays: Message[] },
): { outcomes: Outcome[]; strays: Message[] } {
  // Only a stage that may write the whole message may give a value for a tombstone, or the reverse.
  const mayConvert = coversAll(contract.writes);
  const known = new Set(sentKeys.values());
  const areKeysKept = paired.strays
    .filter((output) => isDeletion(output) || mayConvert)
    .every(({ envelope }) => envelope?.key !== undefined && known.has(envelope.key));
  const inputKey: KeyOf = (input) => (areKeysKept ? sentKeys.get(input) : undefined);
  const outputKey: KeyOf = ({ envelope }) => (areKeysKept ? envelope?.key : undefined);

  const deleted = groupedBy(inputs.filter(isDeletion), inputKey);
  const owners = new Map<Message, Outcome>();
  const own = (outcome: Outcome): void => {
    for (const input of outcome.inputs) owners.set(input, outcome);
  };
  paired.outcomes.forEach(own);
  for (const tombstones of deleted.values()) own({ inputs: tombstones, outputs: [], stored: [] });

  const isClaimed = (output: Message): boolean =>
    isDeletion(output) || (mayConvert && output.value !== undefined && deleted.has(outputKey(output)));
  const [sent, claimed] = [
    groupedBy(inputs, inputKey),
    groupedBy(paired.strays.filter(isClaimed), outputKey),
  ];
  const strays = paired.strays.filter((output) => !isClaimed(output));
  for (const key of new Set([...deleted.keys(), ...claimed.keys()])) {
    const [tombstones = [], outputs = []] = [deleted.get(key), claimed.get(key)];
    const all = [...new Set(sent.get(key)?.map((input) => owners.get(input) as Outcome))];
    const isEnough = !mayConvert && outputs.length <= tombstones.length;
    const doubtful = all.filter(
      (each) => each.inputs.some(isDeletion) || (!isEnough && each.outputs.length !== each.inputs.length),
    );
    const sources = doubtful.length > 0 ? doubtful : all;
    if (sources.length === 0) strays.push(...outputs);
    else own(merged(sources, outputs));
  }
  return { outcomes: [...new Set(inputs.map((input) => owners.get(input) as Outcome))], strays };
}

function merged(outcomes: Outcome[], more: Message[]): Outcome {
  return {
    inputs: outcomes.flatMap(({ inputs }) => inputs) as Outcome['inputs'],
    outputs: [...outcomes.flatMap(({ outputs }) => outputs), ...more],
    stored: outcomes.flatMap(({ stored }) => stored),
  };
}

function groupedBy(messages: readonly Message[], keyOf: KeyOf): Map<string | undefined, Outcome['inputs']> {
  const groups = new Map<string | undefined, Outcome['inputs']>();
  for (const message of messages)
    if (!groups.get(keyOf(message))?.push(message)) groups.set(keyOf(message), [message]);
  return groups;
}
