// A stage whose source names its own queue, topic or consumer group, where others are told ours.
import { variableFor } from '../../io/transports/address.ts';
import { transportNamed } from '../../io/transports/catalogue.ts';
import { type Location, SetupError } from '../files/setup-error.ts';
import type { Wire } from './wiring.ts';

export function isFixed({ name, group }: Wire): boolean {
  return name !== undefined || group !== undefined;
}

export function requireFixable(wire: Wire, isInput: boolean, locate: (key: string) => Location): void {
  const traits = transportNamed(wire.transport);
  for (const key of ['name', 'group'] as const) {
    if (wire[key] === undefined) continue;
    if (!traits?.broker || (key === 'group' && !traits.groups))
      throw new SetupError(`${wire.transport} takes no "${key}"`, 'Remove it.', locate(key));
    if (key === 'group' && !isInput)
      throw new SetupError('only an input has a consumer group', 'Remove "group".', locate(key));
    if (!/^[^\s]+$/.test(wire[key]) || wire[key].includes('${'))
      throw new SetupError(
        `the "${key}" of a wire cannot be "${wire[key]}"`,
        "Write it as it stands in the stage's source, with no space or variable.",
        locate(key),
      );
    if (wire.address !== undefined) throw ownBrokerRefusal(wire, '"address"', locate(key));
  }
}

export function isOnOwnBroker({ transport, address }: Wire): boolean {
  const broker = transportNamed(transport)?.broker;
  return Boolean(broker && (address ?? process.env[variableFor(broker, 'URL')]));
}

/** `setting` is what names the user's broker. */
export function ownBrokerRefusal({ name, group }: Wire, setting: string, at?: Location): SetupError {
  const [key, fixed] = name === undefined ? ['group', group] : ['name', name];
  return new SetupError(
    `the fixed ${key} "${fixed}" needs a private broker: each run empties it, and on your own broker it may be in real use`,
    `Leave out ${setting}, so that stagecheck starts a broker. Or remove "${key}", and tell the stage its ${key} through "env".`,
    at,
  );
}

/** With one name for two wires, the stage would read what it writes, or outputs would be taken for error records. */
export function refuseSharedName(wires: readonly Wire[], at: Location): void {
  const named = wires.filter(({ name }) => name !== undefined);
  const brokerOf = ({ transport }: Wire): string | undefined => transportNamed(transport)?.broker?.name;
  const second = named.find((wire, index) =>
    named.slice(0, index).some((other) => other.name === wire.name && brokerOf(other) === brokerOf(wire)),
  );
  if (!second) return;
  throw new SetupError(
    `two wires have the name "${second.name}"`,
    'Give each its own. If error records go where outputs do, write "errors: output".',
    at,
  );
}
