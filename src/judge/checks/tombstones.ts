import type { Contract } from '../../contract/contract.ts';
import type { Finding } from '../../core/finding.ts';
import { coversAll } from '../../core/json/places.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import { describeTombstone, isSpeltNull } from '../../core/tombstone.ts';
import type { Outcome } from '../pairing/pair.ts';
import { sentKeys } from '../pairing/sent-keys.ts';

const SERIALISED = 'The absent value goes through the serializer. Publish it as it is: null, nil or None.';

/** `conforms`: what was meant for a tombstone deletes nothing. `inputs` are those that the output may have come from. */
export function checkDeletes(output: Message, inputs: Message[], contract: Contract): Finding | undefined {
  const base = { law: 'conforms', facts: [], suspects: inputs };
  if (isSpeltNull(output)) {
    const summary = 'A value that reads null came out. It is no tombstone, and deletes nothing.';
    return { ...base, kind: 'not-json', summary, cause: SERIALISED };
  }
  const { isTombstone, key } = output.envelope ?? {};
  if (!isTombstone || key !== undefined || !contract.tombstones?.input) return undefined;
  const summary = 'A tombstone came out with no key, so it deletes nothing.';
  return { ...base, kind: 'keyless-tombstone', summary, cause: 'Copy the key from the input.' };
}

export function refusedTombstone(suspects: Message[]): Finding {
  const summary = 'A tombstone came out, and the output schema does not allow null.';
  const cause = 'If the stage is meant to delete keys, add "null" to the types of "output".';
  return { law: 'conforms', kind: 'tombstone', summary, facts: [], cause, suspects };
}

/** `passthrough`: a tombstone comes out as one, for the same key if other messages keep theirs. */
export function checkTombstonesPass(history: History, outcomes: Outcome[], contract: Contract): Finding[] {
  const deleted = outcomes.filter(({ inputs }) => inputs.every(({ value }) => value === null));
  if (deleted.length === 0 || !contract.tombstones?.input || coversAll(contract.writes)) return [];
  const keys = sentKeys(history);
  const hasOtherKey = ({ inputs }: Outcome, { envelope }: Message): boolean =>
    !inputs.some((input) => keys.get(input) === envelope?.key);
  const others = outcomes.filter((each) => !deleted.includes(each) && each.outputs.length > 0);
  const witness = others.find(({ inputs }) => keys.get(inputs[0]) !== undefined);
  const mustKeepKey =
    witness &&
    !contract.envelope.passesKey &&
    others.every((each) => !each.outputs.some((output) => hasOtherKey(each, output)));
  return deleted.flatMap((outcome): Finding[] => {
    const base = { law: 'passthrough', suspects: outcome.inputs };
    if (outcome.outputs.some(isSpeltNull)) {
      const summary = 'A tombstone came out as a value that reads null.';
      return [{ ...base, kind: 'spelt-null', summary, facts: [], cause: SERIALISED }];
    }
    const moved = outcome.outputs.find(
      (each) => each.envelope?.key !== undefined && hasOtherKey(outcome, each),
    );
    if (!mustKeepKey || !moved) return [];
    const facts: Finding['facts'] = [
      ['sent', describeTombstone(keys.get(outcome.inputs[0]))],
      ['received', describeTombstone(moved.envelope?.key)],
    ];
    const summary = 'A tombstone came out for another key, though other messages keep theirs.';
    return [
      { ...base, kind: 'tombstone-key', summary, facts, suspects: [...outcome.inputs, witness.inputs[0]] },
    ];
  });
}

/** The wording of `passthrough` where a whole message has become a tombstone, or the reverse. */
export function describeConversion(input: Message): Pick<Finding, 'kind' | 'summary' | 'cause'> {
  const cause = 'If the stage is meant to do that, put this in the contract: writes: [""]';
  return input.value === null
    ? { kind: 'undeleted', summary: 'A tombstone came out as a message with a value.', cause }
    : { kind: 'deleted', summary: 'A message came out as a tombstone, which deletes its key.', cause };
}
