import { allowedOutputs } from '../../../contract/allowed-outputs.ts';
import type { Contract } from '../../../contract/contract.ts';
import { outside } from '../../../core/json/places.ts';
import { canonical } from '../../../core/json/stringify.ts';
import type { Message } from '../../../core/message.ts';
import { emittedBy, eventsOf, type History, messagesOf, withRepeats } from '../../../core/script/history.ts';
import { pair } from '../../pairing/pair.ts';

/** What became of the inputs of a run that was disturbed. */
export interface Tally {
  lost: Message[];
  repeated: Message[];
  /** The repeated inputs whose outputs all came out twice, so that they were not merely redelivered half done. */
  redone: Message[];
  /** In the error store, in place of their outputs. */
  stored: Message[];
}

/**
 * Compares a disturbed run with an undisturbed one of the same messages. Where the stage `remembers`, a restart may
 * rightly change what a message yields, so only the contract says what is due.
 */
export function tallyOf(usual: History, disturbed: History, contract: Contract, remembers: boolean): Tally {
  const all = withRepeats(disturbed);
  const [before, after] = [pair(usual, contract), pair(all, contract)];
  const outcomeOf = new Map(
    after.outcomes.flatMap((outcome) => outcome.inputs.map((input) => [input, outcome])),
  );
  const shares = before.outcomes.map(({ inputs, outputs: due }): Share => {
    const { outputs = [], stored = [] } = outcomeOf.get(inputs[0]) ?? {};
    return { inputs, due, outputs, stored: stored.length, isMany: contract.kind === 'expand' };
  });
  // Outputs that cannot be paired are counted together, and attributed to the last message.
  const whole = (due: Message[], outputs: Message[]): Share => ({
    inputs: messagesOf(usual, 'sent').slice(-1),
    due,
    outputs,
    stored: eventsOf(all, 'stored').length - eventsOf(usual, 'stored').length,
    isMany: true,
  });
  const names = new Set(eventsOf(usual, 'emitted').map(({ output }) => output));
  const wholes = [
    whole(before.strays, after.strays),
    ...[...names].map((name) => whole(emittedBy(usual, name), emittedBy(all, name))),
  ].filter(({ due }) => due.length > 0 && !remembers);
  const tallies = [...shares, ...wholes].map((share) => tallyOfShare(share, contract, remembers));
  const joined = (part: keyof Tally): Message[] => [...new Set(tallies.flatMap((tally) => tally[part]))];
  return {
    lost: joined('lost'),
    repeated: joined('repeated'),
    redone: joined('redone'),
    stored: joined('stored'),
  };
}

/** Some inputs, with their outputs in the undisturbed run (`due`) and in the disturbed one. */
interface Share {
  inputs: Message[];
  due: Message[];
  outputs: Message[];
  stored: number;
  /** One input may have any number of outputs. */
  isMany: boolean;
}

function tallyOfShare(
  { inputs, due, outputs, stored, isMany }: Share,
  contract: Contract,
  remembers: boolean,
): Tally {
  const allowed = (end: 0 | 1): number =>
    inputs.reduce((sum, input) => sum + allowedOutputs(contract, input)[end], 0);
  const [fewest, most] = remembers ? [allowed(0), allowed(1)] : [due.length, due.length];
  const variety = (some: Message[]): number =>
    new Set(some.map(({ value = null }) => canonical(outside(value, contract.volatile) ?? null))).size;
  const last = (count: number): Message[] => (count > 0 ? inputs.slice(isMany ? -1 : -count) : []);
  // Among many outputs, the repeat of one could hide the loss of another.
  const hidden = isMany && !remembers ? variety(due) - variety(outputs) : 0;
  const missing = last(Math.max(fewest - outputs.length, hidden));
  const repeated = last(outputs.length - most);
  return {
    lost: missing.slice(Math.max(0, stored)),
    stored: missing.slice(0, Math.max(0, stored)),
    repeated,
    redone: !isMany || outputs.length >= 2 * most ? repeated : [],
  };
}
