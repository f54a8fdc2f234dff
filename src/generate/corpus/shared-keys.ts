import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { keyFor } from '../../contract/ports/envelope.ts';
import { fitsInput } from '../../contract/validity.ts';
import { valueAt, withValueAt } from '../../core/json/pointer.ts';
import { copyOf, type Message, messageFromValue } from '../../core/message.ts';

/** So many neighbours share a key, since it is a neighbour that a message overtakes. */
const IN_A_ROW = 8;

/**
 * The same messages under only `count` keys, so that their order within a key can be seen. A key that the contract takes
 * from a field is changed there, since a stage may read it from either place.
 */
export function withSharedKeys(contract: Contract, messages: readonly Message[], count: number): Message[] {
  const { key: place } = contract.envelope;
  const keyOf = (message: Message): string | undefined => keyFor(contract.envelope, message);
  const turnOf = (at: number): number => Math.floor(at / IN_A_ROW) % count;
  if (!place) return messages.map((message, at) => ({ ...copyOf(message), key: String(turnOf(at) + 1) }));

  const keyed = messages.filter(({ value }) => value !== null && valueAt(value, place) !== undefined);
  const plainFirst = keyed.toSorted(
    (a, b) => Number(Boolean(a.hazard)) - Number(Boolean(b.hazard)) || a.bytes.length - b.bytes.length,
  );
  const donors = [...new Set(plainFirst.map(keyOf))]
    .slice(0, count)
    .map((key) => plainFirst.find((each) => keyOf(each) === key) as Message);
  return messages.map((message, at) => {
    const donor = donors[turnOf(at) % donors.length];
    if (!donor) return message;
    if (message.value === null) return { ...copyOf(message), key: keyOf(donor) };
    if (message.value === undefined || valueAt(message.value, place) === undefined) return message;
    const { origin, hazard, generated } = message;
    const value = withValueAt(message.value, place, valueAt(donor.value, place) ?? null);
    const rekeyed = { ...messageFromValue(value, origin), hazard, generated };
    const isAlike = String(allowedOutputs(contract, rekeyed)) === String(allowedOutputs(contract, message));
    return isAlike && fitsInput(contract, rekeyed) ? rekeyed : message;
  });
}
