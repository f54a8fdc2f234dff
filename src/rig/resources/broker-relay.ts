import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { Address } from '../../io/transports/address.ts';

/** A loopback TCP relay between a stage and its broker, which can be cut and restored. */
export class BrokerRelay {
  private readonly clients = new Set<Socket>();
  private readonly server = createServer({ noDelay: true, allowHalfOpen: true }, (client) =>
    this.join(client),
  );
  private isCut = false;

  constructor(private readonly broker: Pick<Address, 'host' | 'port'>) {}

  /** Gives the address to tell the stage. */
  async open(): Promise<Pick<Address, 'host' | 'port'>> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return { host: '127.0.0.1', port: (this.server.address() as AddressInfo).port };
  }

  /** Resets every connection, and each new one until `restore`. Returns how many were open. */
  cut(): number {
    const { size } = this.clients;
    this.isCut = true;
    for (const client of this.clients) client.resetAndDestroy();
    return size;
  }

  restore(): void {
    this.isCut = false;
  }

  close(): void {
    for (const client of this.clients) client.destroy();
    this.server.close();
  }

  private join(client: Socket): void {
    client.on('error', () => {});
    if (this.isCut) {
      client.resetAndDestroy();
      return;
    }
    const { host, port } = this.broker;
    const broker = connect({ host, port, noDelay: true, allowHalfOpen: true });
    this.clients.add(client);
    broker.on('error', () => client.destroy());
    client.on('close', () => {
      this.clients.delete(client);
      broker.destroySoon();
    });
    client.pipe(broker).pipe(client);
  }
}
