import { once } from 'node:events';
import { connect } from 'node:net';
import type { Readable } from 'node:stream';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Reached, Recipe } from '../../io/transports/broker.ts';
import { freePort } from '../platform/free-port.ts';
import { quoteLog } from '../process/shell-step.ts';
import { START_MS } from '../resources/programs.ts';
import { causeOf, findEngine, inTime, reaperLabels, requireOurHost } from './engine.ts';
import { fetchImage } from './images.ts';
import { claimContainerName, making } from './owned.ts';

/** Starts a server that lives as long as this process, and does not keep it alive. */
export async function startInContainer(
  contain: NonNullable<Recipe['contain']>,
  name: string,
  port: number,
): Promise<Reached> {
  const engine = await findEngine();
  await requireOurHost(engine, 'a private broker');
  await fetchImage(engine, name);
  const labels = await reaperLabels(engine);
  const { command, env = {}, files = {}, ready, ...reached } = await contain({ port, freePort });
  const { GenericContainer, Wait } = engine.library;
  const described = new GenericContainer(name)
    .withName(claimContainerName().name)
    .withLabels(labels)
    // Or testcontainers would start Ryuk unasked.
    .withAutoCleanup(false)
    .withNetworkMode('host')
    .withEnvironment(env)
    .withCopyContentToContainer(Object.entries(files).map(([target, content]) => ({ target, content })))
    .withWaitStrategy(Wait.forLogMessage(ready))
    .withStartupTimeout(START_MS);
  if (command) described.withCommand(command);

  let log: Readable | undefined;
  let logged = '';
  try {
    let started: Promise<unknown> | undefined;
    // The container can be removed as soon as it has a log, so a signal need not wait for it to be ready.
    await making(
      () =>
        new Promise((resolve, reject) => {
          described.withLogConsumer((stream) => {
            log = stream.on('data', (text) => (logged += text));
            resolve(undefined);
          });
          started = inTime(described.start(), 2 * START_MS);
          started.catch(reject);
        }),
    );
    await started;
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').finally(() => socket.destroy());
    return reached;
  } catch (error) {
    throw new SetupError(`${name} did not become ready: ${causeOf(error)}`, quoteLog(logged.split('\n')));
  } finally {
    log?.removeAllListeners('data').resume();
  }
}
