import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';

/** Below the range from which the system gives ports to outgoing connections, one of which could take it meanwhile. */
const RANGE = [15_000, 32_000] as const;
const given = new Set<number>();
const MOST_REMEMBERED = 1000;

/** A port on loopback for another program to listen on. */
export async function freePort(pick = (): number => randomInt(...RANGE)): Promise<number> {
  if (given.size > MOST_REMEMBERED) given.clear();
  const sockets = socketTable();
  for (;;) {
    const port = pick();
    if (given.has(port) || sockets.includes(`:${port.toString(16).toUpperCase().padStart(4, '0')} `))
      continue;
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

/** A connection holds its port for a minute after it closes. Node can listen there, but a server without SO_REUSEADDR cannot. */
function socketTable(): string {
  return ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(existsSync)
    .map((file) => readFileSync(file, 'latin1'))
    .join('');
}
