import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { forward } from './forward.ts';

const RETRY_MS = 20;
/** How long a connection must stay open: longer than the engine's proxy has been seen to take to drop one. */
const HELD = { leastMs: 300, timesSlowestDrop: 5, mostMs: 3000 };

/** The engine's settings that map these ports to loopback only. A host port of '' is for the engine to choose. */
export function publishing(ports: readonly number[], hostPort: (port: number) => string) {
  const byPort = <T>(value: (port: number) => T): Record<string, T> =>
    Object.fromEntries(ports.map((port) => [`${port}/tcp`, value(port)]));
  return {
    ExposedPorts: byPort(() => ({})),
    PortBindings: byPort((port) => [{ HostIp: '127.0.0.1', HostPort: hostPort(port) }]),
  };
}

/**
 * The engine's proxy accepts connections to a `mapped` port before the stage listens, and then drops them, which
 * would lose messages. So `port`, where we send, is opened only once a connection has stayed open.
 */
export async function openOnceListening(port: number, mapped: number, ended: AbortSignal): Promise<void> {
  for (let heldMs = HELD.leastMs; ; await sleep(RETRY_MS)) {
    if (ended.aborted) return;
    const began = performance.now();
    if (await staysOpen(mapped, heldMs)) break;
    heldMs = Math.min(HELD.mostMs, Math.max(heldMs, HELD.timesSlowestDrop * (performance.now() - began)));
  }
  if (ended.aborted) return;
  const server = await forward({ host: '127.0.0.1', port }, mapped);
  if (ended.aborted) server.close();
  else ended.addEventListener('abort', () => server.close());
}

async function staysOpen(port: number, ms: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return await new Promise((resolve) => {
      socket.once('data', () => resolve(true));
      for (const event of ['error', 'close']) socket.once(event, () => resolve(false));
      // If this process was busy, a drop that has happened meanwhile must be heard of first.
      socket.setTimeout(ms, () => setImmediate(resolve, true));
    });
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
