// What the laws on kills, restarts and lost connections need to know about a stage.
import type { Traits } from '../../io/transports/transport.ts';
import type { Contract } from '../contract.ts';
import { ROLES, traitsOf } from '../ports/wiring.ts';
import { parseDuration, type Stage } from '../stage.ts';
import { paramsOf } from './promises.ts';

/** How long the stage may take to exit after SIGTERM, if its contract says. */
export function stopsWithinMs(contract: Contract): number | undefined {
  const { within } = paramsOf<{ within: string | number }>(contract, 'graceful-stop');
  return within === undefined ? undefined : parseDuration(String(within));
}

/** How long it may take for the messages that a dead copy held to be given out again, if the contract says. */
export function statedRedeliveryMs(contract: Contract): number | undefined {
  const { redelivery } = paramsOf<{ redelivery: string | number }>(contract, 'at-least-once');
  return redelivery === undefined ? undefined : parseDuration(String(redelivery));
}

/** The same, or else the broker's default. */
export function redeliveryMs({ contract, wiring }: Stage): number {
  return statedRedeliveryMs(contract) ?? traitsOf(wiring.input)?.redeliversWithinMs ?? 0;
}

export function mayRepeatAfterKill({ promises }: Contract): boolean {
  return promises.includes('at-least-once') || promises.includes('scales-out');
}

/** Why a restart could not go on where the stage left off, if it could not. */
export function whyNoRestart({ contract, wiring, command }: Stage): string | undefined {
  const traits = traitsOf(wiring.input);
  if ('person' in command) return 'the stage is a person';
  if (!traits) return undefined;
  if (!traits.acknowledges && !traits.isStream)
    return `${traits.title} keeps nothing for a stage that is down`;
  return contract.preamble.length > 0 ? `a restart would find no preamble on ${traits.title}` : undefined;
}

/** Why the stage cannot be cut off from any of its brokers by a relay (a TCP proxy). `undefined` if it can. */
export function whyNoCut({ wiring }: Stage): string | undefined {
  const brokered = ROLES.flatMap((role) => traitsOf(wiring[role]) ?? []).filter(({ broker }) => broker);
  if (brokered.some(({ redirects }) => !redirects)) return undefined;
  const [direct] = brokered;
  return direct
    ? `the broker of ${direct.title} tells clients its own address, so they would go round a relay`
    : 'the stage has no broker';
}

/** Whether a relay can keep outputs from their consumer, and the stage can tell that they have not arrived. */
export function canWithhold(output: Traits | undefined): boolean {
  return Boolean(output?.broker ?? output?.replies);
}
