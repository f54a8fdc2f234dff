import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { Address } from '../../io/transports/address.ts';

/** How Postgres says that a connection is ready for its first statement. */
const READY_FOR_QUERY = Buffer.from('Z\0\0\0\x05I');
/** Its answer to a client that asks for TLS, after which we can see no more. */
const TLS_AGREED = Buffer.from('S');
/** A held connection is read this far, so that we notice a client that has died. */
const MOST_HELD_BYTES = 64 * 1024;

interface Connection {
  client: Socket;
  server: Socket;
  isLoggedIn: boolean;
  held: Buffer[];
}

/** A loopback TCP relay between a stage and Postgres, which can hold the stage's statements or cut it off. */
export class DatabaseRelay {
  /** Counts the server's answers. No row changes without one. */
  answers = 0;
  isHeld = false;
  private isCut = false;
  private readonly connections = new Set<Connection>();
  private readonly listener = createServer({ noDelay: true }, (client) => this.join(client));

  constructor(private readonly address: Pick<Address, 'host' | 'port'>) {}

  /** Gives the address to tell the stage. */
  async open(): Promise<Pick<Address, 'host' | 'port'>> {
    await once(this.listener.listen(0, '127.0.0.1').unref(), 'listening');
    return { host: '127.0.0.1', port: (this.listener.address() as AddressInfo).port };
  }

  /** A held statement does not reach the server, and is dropped if its client dies. Clients can still log in. */
  hold(isHeld: boolean): void {
    this.isHeld = isHeld;
    if (isHeld) return;
    for (const { client, server, held } of this.connections) {
      for (const chunk of held.splice(0)) server.write(chunk);
      client.resume();
    }
  }

  /** Resets every connection, and each new one until `restore`. Returns how many were open. */
  cut(): number {
    const { size } = this.connections;
    this.isCut = true;
    for (const { client } of this.connections) client.resetAndDestroy();
    this.connections.clear();
    return size;
  }

  restore(): void {
    this.isCut = false;
  }

  /** Ends what a run has left: its connections, and any hold or cut. */
  clear(): void {
    this.cut();
    this.restore();
    this.hold(false);
  }

  close(): void {
    this.clear();
    this.listener.close();
  }

  private join(client: Socket): void {
    client.on('error', () => {});
    if (this.isCut) {
      client.resetAndDestroy();
      return;
    }
    const server = connect({ host: this.address.host, port: this.address.port, noDelay: true });
    const connection: Connection = { client, server, isLoggedIn: false, held: [] };
    this.connections.add(connection);
    client.on('data', (chunk) => this.forward(connection, chunk));
    client.on('close', () => {
      this.connections.delete(connection);
      server.destroySoon();
    });
    server.on('error', () => client.destroy());
    server.on('drain', () => client.resume());
    server.on('data', (chunk) => {
      this.answers++;
      connection.isLoggedIn ||= chunk.includes(READY_FOR_QUERY) || chunk.equals(TLS_AGREED);
    });
    server.pipe(client);
  }

  private forward({ client, server, isLoggedIn, held }: Connection, chunk: Buffer): void {
    const isHeld = this.isHeld && isLoggedIn;
    if (isHeld) held.push(chunk);
    const heldBytes = held.reduce((sum, { length }) => sum + length, 0);
    if (isHeld ? heldBytes > MOST_HELD_BYTES : !server.write(chunk)) client.pause();
  }
}
