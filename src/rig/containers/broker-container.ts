import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { GenericContainer } from 'testcontainers';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Reached, Recipe } from '../../io/transports/broker.ts';
import { freePort } from '../platform/free-port.ts';
import { quoteLog } from '../process/shell-step.ts';
import { START_MS } from '../resources/programs.ts';
import { attach, demultiplexer } from './attach.ts';
import { causeOf, type Engine, findEngine, inTime } from './engine.ts';
import { fetchImage } from './images.ts';
import { outOfReach, ownNetwork } from './network.ts';
import { claimName, making } from './owned.ts';
import { publishing } from './published-port.ts';

/** Starts a server that lives as long as this process, and does not keep it alive. */
export async function startInContainer(
  contain: NonNullable<Recipe['contain']>,
  image: string,
  port: number,
): Promise<Reached> {
  const engine = await findEngine();
  if (engine.isElsewhere) throw outOfReach();
  await fetchImage(engine, image);
  const {
    command,
    env = {},
    files = {},
    otherPorts = [],
    ready,
    ...reached
  } = await contain({ port, freePort });
  let output: Socket | undefined;
  let logged = '';
  let settle: (failure?: Error) => void = () => {};
  const isReady = new Promise<void>((resolve, reject) => {
    settle = (failure) => (failure ? reject(failure) : resolve());
  });
  // Testcontainers' own wait reads one line at a time, and loses the log of a server that exits at once.
  const followLog = async (id: string): Promise<void> => {
    output = await attach(engine.docker.getContainer(id), ['stdout', 'stderr']);
    const take = demultiplexer((_, bytes) => ready.test((logged += bytes)) && settle());
    output.on('data', take).on('error', settle);
    output.once('end', () => settle(new Error('it exited')));
  };
  try {
    const described = onLoopback(engine, image, [port, ...otherPorts], followLog)
      .withName(claimName('container').name)
      // Or testcontainers would start Ryuk, which publishes a port on every interface.
      .withAutoCleanup(false)
      .withNetworkMode((await ownNetwork(engine)).name)
      .withEnvironment(env)
      .withCopyContentToContainer(Object.entries(files).map(([target, content]) => ({ target, content })))
      .withWaitStrategy(engine.library.Wait.forAll([]));
    if (command) described.withCommand(command);
    await Promise.all([
      making(() => inTime(described.start())),
      inTime(isReady, START_MS, 'it logged no sign of that'),
    ]);
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').finally(() => socket.destroy());
    return reached;
  } catch (error) {
    throw new SetupError(`${image} did not become ready: ${causeOf(error)}`, quoteLog(logged.split('\n')));
  } finally {
    settle();
    output?.destroy();
  }
}

/**
 * `withExposedPorts` would map the ports on every interface. Each keeps its number, so the address that the server
 * advertises is right on this machine too.
 */
function onLoopback(
  { library }: Engine,
  image: string,
  ports: number[],
  beforeStart: (id: string) => Promise<void>,
): GenericContainer {
  const { ExposedPorts, PortBindings } = publishing(ports, String);
  return new (class extends library.GenericContainer {
    constructor() {
      super(image);
      this.createOpts.ExposedPorts = ExposedPorts;
      this.hostConfig.PortBindings = PortBindings;
    }

    protected override containerCreated(id: string): Promise<void> {
      return beforeStart(id);
    }
  })();
}
