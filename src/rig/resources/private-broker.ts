import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../contract/files/setup-error.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import type { Resource } from '../../contract/resources.ts';
import { type Stage, wiresOf } from '../../contract/stage.ts';
import { type Address, hostAndPort, parseAddress, variableFor } from '../../io/transports/address.ts';
import type { Broker } from '../../io/transports/broker.ts';
import { withKnownRecipe } from '../../io/transports/catalogue.ts';
import type { Workspace } from '../../plugins/workspace.ts';
import { startInContainer } from '../containers/broker-container.ts';
import { findOnPath } from '../platform/programs.ts';
import { LiveResource } from './live-resource.ts';

/** An image may have to be pulled first. */
const START_MS = 30 * 60_000;
/** Enough to find ports and launch a server's program, which then starts while this process is busy. */
const LAUNCH_MS = 30;

interface Server {
  address: Address;
  restart?(): Promise<void>;
  stop?(): Promise<void> | undefined;
}

const started = new Map<string, LiveResource>();
const restartable = new Map<string, LiveResource>();

/**
 * The user's own server if the environment names one, or else a private one that serves every run of this process.
 * `instance` chooses among private servers, for stages whose fixed names would clash on one.
 */
export async function findBroker(broker: Broker, instance = 0): Promise<Address> {
  const variable = variableFor(broker, 'URL');
  const given = process.env[variable];
  if (given) return parseAddress(given, broker, variable);
  const key = `${broker.name} ${instance}`;
  const live =
    started.get(key) ??
    new LiveResource(
      { definition: asResource(withKnownRecipe(broker)) as Resource, options: {} },
      '.',
      'a private broker',
    );
  started.set(key, live);
  const { address, restart } = (await live.started) as Server;
  if (restart) restartable.set(hostAndPort(address), live);
  return address;
}

/** Sets the stages' private brokers going, and does not wait for them. The first run reports any that fails. */
export async function launchBrokers(stages: readonly Stage[]): Promise<void> {
  const wires = stages.flatMap(wiresOf).filter(({ address }) => address === undefined);
  const brokers = wires.flatMap((wire) => traitsOf(wire)?.broker ?? []);
  await Promise.race([
    Promise.allSettled(brokers.map((broker) => findBroker(broker))),
    sleep(LAUNCH_MS, undefined, { ref: false }),
  ]);
}

/** Only a server that this process started can be restarted: through our own child, and never through the address. */
export function restartableAt(address: Address): LiveResource | undefined {
  return restartable.get(hostAndPort(address));
}

function asResource(broker: Broker): Resource<Server> {
  return {
    name: broker.name,
    timeoutMs: START_MS,
    start: (workspace) => startPrivately(broker, workspace),
    // Each run has channels of its own, and removes them.
    reset() {},
    stop: broker.recipe?.stop && ((server) => server.stop?.()),
    faults: { restarted: (server) => server.restart?.() },
  };
}

async function startPrivately(broker: Broker, workspace: Workspace): Promise<Server> {
  const { recipe } = broker;
  if (!recipe) throw noServer(broker, []);
  const address = { host: '127.0.0.1', port: workspace.port, tls: false, options: {} };
  const program = recipe.programs.map(findOnPath).find(Boolean);
  const chosenImage = recipe.contain && process.env[variableFor(broker, 'IMAGE')];
  if (program && !chosenImage) {
    const restart = async (): Promise<void> => {
      await workspace.kill();
      await recipe.start(program, workspace);
    };
    return {
      address: { ...address, ...(await recipe.start(program, workspace)) },
      restart: recipe.isRestartable ? restart : undefined,
      stop: () => recipe.stop?.(program, workspace),
    };
  }
  const noProgram = program
    ? `A program: ${program} is passed over, since an image is named.`
    : `A program: there is no ${recipe.programs.join(' or ')} on the PATH.`;
  const image = chosenImage || recipe.image;
  if (!image || !recipe.contain) throw noServer(broker, [noProgram]);
  try {
    return { address: { ...address, ...(await startInContainer(recipe.contain, image, address.port)) } };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    throw noServer(broker, [
      noProgram,
      `A container of ${image} (${variableFor(broker, 'IMAGE')} names another): ${error.problem}`,
      `  ${error.remedy}`,
    ]);
  }
}

function noServer(broker: Broker, otherWays: string[]): SetupError {
  const address = `An address, as in ${broker.scheme}://HOST:PORT: ${variableFor(broker, 'URL')} is not set.`;
  return new SetupError(
    `there is no ${broker.name} server to use`,
    ['Any one of these will do:', address, ...otherWays].join('\n    '),
  );
}
