import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { system } from './system/current.ts';

/** Below the range from which the system gives ports to outgoing connections, one of which could take it meanwhile. */
const RANGE = [15_000, 32_000] as const;
const given = new Set<number>();
const MOST_REMEMBERED = 1000;

/** A port on loopback for another program to listen on. */
export async function freePort(pick = (): number => randomInt(...RANGE)): Promise<number> {
  if (given.size > MOST_REMEMBERED) given.clear();
  const isLingering = system.lingeringPorts();
  for (;;) {
    const port = pick();
    if (given.has(port) || isLingering(port)) continue;
    given.add(port);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') continue;
      throw error;
    }
    await once(server.close(), 'close');
    return port;
  }
}
