import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { BUILT_IN_TRANSPORTS, transportOf } from '../../src/io/transports/catalogue.ts';
import { freePort } from '../../src/rig/platform/free-port.ts';
import { findBroker } from '../../src/rig/resources/private-broker.ts';
import { project } from './cli.ts';

/** A new endpoint, as the rig would make it. */
export async function endpointOn(transport, options = {}) {
  const { broker, isStream, groups } = transportOf(transport);
  const address = broker
    ? await findBroker(broker)
    : { host: '127.0.0.1', port: await freePort(), tls: false, options: {} };
  const name = `test-${randomUUID().slice(-12)}`;
  return {
    ...address,
    transport,
    name: isStream ? join(project(), name) : broker ? name : '',
    group: groups ? `${name}-group` : undefined,
    options: { ...address.options, ...options },
  };
}

export const brokerNamed = (name) => BUILT_IN_TRANSPORTS.find(({ broker }) => broker?.name === name).broker;
