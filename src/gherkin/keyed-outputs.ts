import type { Message } from '../core/message.ts';
import { tombstoneKey } from '../core/tombstone.ts';
import type { Expected } from '../judge/checks/expectations/matching.ts';
import { checkOrder } from '../judge/checks/order.ts';
import { failUnshrunk, isRepeatable } from './failure.ts';
import type { Scenario } from './scenario.ts';
import { received } from './turn.ts';

/** The outputs of this turn, for a step that lists them. It need not list a tombstone that has a step of its own. */
export async function receivedBesideTombstones(scenario: Scenario, listed: Expected[]): Promise<Message[]> {
  const keys = scenario.text.turn.flatMap(({ deletedKey }) => deletedKey ?? []);
  const isListing = listed.some(({ value }) => value === null) || !scenario.contract.tombstones?.output;
  const unlisted: (string | undefined)[] = isListing ? [] : keys;
  const outputs = await received(scenario, listed.length + unlisted.length);
  return outputs.filter((output) => {
    const at = unlisted.indexOf(tombstoneKey(output));
    return at < 0 || unlisted.splice(at, 1).length === 0;
  });
}

/** For a step whose own words give no order: outputs must still keep that of their inputs, if the contract says so. */
export function requirePromisedOrder(scenario: Scenario): void {
  const { contract, history } = scenario;
  if (contract.promises.includes('ordered') && isRepeatable(scenario))
    failUnshrunk(scenario, checkOrder(history, contract));
}
