import { isFixed, ownBrokerRefusal, refuseSharedName } from '../../contract/ports/fixed-names.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import { type Stage, wiresOf } from '../../contract/stage.ts';
import { variableFor } from '../../io/transports/address.ts';
import { connect } from '../../io/transports/connect.ts';
import type { Endpoint } from '../../io/transports/endpoint.ts';

/** The fixed names in use on the private servers of this process, each as `INSTANCE BROKER name|group TEXT`. */
const inUse = new Set<string>();

/**
 * Reserves a stage's fixed names for one run, and gives the private server to use for each broker: the first on which
 * they are all free. Two stages of a pipeline often name one topic, and we must stand between them.
 */
export function leaseNames(stage: Stage, atEnd: (release: () => void) => void): Map<string, number> {
  const at = { file: stage.file ?? stage.folder };
  refuseSharedName(wiresOf(stage), at);
  const byBroker = new Map<string, string[]>();
  for (const wire of wiresOf(stage).filter(isFixed)) {
    const broker = traitsOf(wire)?.broker;
    if (!broker) continue;
    const variable = variableFor(broker, 'URL');
    if (process.env[variable]) throw ownBrokerRefusal(wire, variable, at);
    const own = (['name', 'group'] as const).flatMap((key) => (wire[key] ? `${key} ${wire[key]}` : []));
    byBroker.set(broker.name, [...(byBroker.get(broker.name) ?? []), ...own]);
  }
  const instances = new Map<string, number>();
  for (const [broker, names] of byBroker) {
    const leasesOn = (instance: number): string[] => names.map((name) => `${instance} ${broker} ${name}`);
    let instance = 0;
    while (leasesOn(instance).some((lease) => inUse.has(lease))) instance++;
    for (const lease of leasesOn(instance)) {
      inUse.add(lease);
      atEnd(() => inUse.delete(lease));
    }
    instances.set(broker, instance);
  }
  return instances;
}

/** Removes what an earlier stage made under this name for itself. Usually there is nothing, which some brokers call an error. */
export async function clearName(endpoint: Endpoint): Promise<void> {
  const ignore = (): void => {};
  const channel = await connect(endpoint, ignore);
  await channel.remove().catch(ignore);
  await channel.close().catch(ignore);
}
