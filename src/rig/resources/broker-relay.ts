import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { finished, Transform } from 'node:stream';
import type { HostAndPort, Traits, Wiretap } from '../../io/transports/transport.ts';

/** One connection of the stage, and the relay's own to the broker. */
interface Link {
  client: Socket;
  broker: Socket;
  /** What the stage has sent, and the relay keeps from the broker. */
  withheld: Buffer[];
}

/** A loopback TCP relay between a stage and its broker, which can be cut and restored, or withhold outputs. */
export class BrokerRelay {
  private readonly links = new Set<Link>();
  private readonly taps: Wiretap[] = [];
  private readonly server = createServer({ noDelay: true, allowHalfOpen: true }, (client) =>
    this.join(client),
  );
  private isCut = false;
  private withholding?: { onWithheld(): void; links: Set<Link> };

  constructor(
    private readonly broker: HostAndPort,
    private readonly wiretap?: Traits['wiretap'],
  ) {}

  /** How many deliveries the stage has acknowledged, where a wiretap counts them. */
  get acknowledged(): number {
    return this.taps.reduce((sum, { acknowledged = 0 }) => sum + acknowledged, 0);
  }

  private get address(): HostAndPort {
    return { host: '127.0.0.1', port: (this.server.address() as AddressInfo).port };
  }

  /** Gives the address to tell the stage. */
  async open(): Promise<HostAndPort> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this.address;
  }

  /** Resets every connection, and each new one until `restore`. Returns how many were open. */
  cut(): number {
    const { size } = this.links;
    this.isCut = true;
    for (const { client } of this.links) client.resetAndDestroy();
    return size;
  }

  restore(): void {
    this.isCut = false;
  }

  /** Keeps back what the stage sends from now on, except on connections that a wiretap knows to carry no outputs. */
  withhold(onWithheld: () => void): void {
    this.withholding = { onWithheld, links: new Set() };
  }

  /** Ends the connections that were withheld. What they had sent reaches the broker late, or never. */
  stopWithholding(fate: 'deliver' | 'discard'): void {
    for (const { client, broker, withheld } of this.withholding?.links ?? []) {
      if (fate === 'deliver') broker.write(Buffer.concat(withheld));
      client.destroy();
    }
    this.withholding = undefined;
  }

  close(): void {
    for (const { client } of this.links) client.destroy();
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
    const link: Link = { client, broker, withheld: [] };
    const tap = this.wiretap?.(this.broker, this.address);
    if (tap) this.taps.push(tap);
    this.links.add(link);
    const toBroker = mapping((bytes) => this.unlessWithheld(link, tap?.fromClient(bytes) ?? bytes, tap));
    const toClient = mapping((bytes) => tap?.fromBroker(bytes) ?? bytes);
    for (const stream of [broker, toBroker, toClient]) stream.on('error', () => client.destroy());
    client.on('close', () => {
      this.links.delete(link);
      // What the stage sent last may still be on its way through.
      finished(toBroker.end(), () => broker.destroySoon());
    });
    client.pipe(toBroker).pipe(broker).pipe(toClient).pipe(client);
  }

  private unlessWithheld(link: Link, bytes: Buffer, tap: Wiretap | undefined): Buffer | undefined {
    const { withholding } = this;
    // After a gap, the rest of a connection would make no sense to the broker.
    if (!withholding) return link.withheld.length > 0 ? undefined : bytes;
    if (tap?.hasPublished === false) return bytes;
    if (withholding.links.size === 0) withholding.onWithheld();
    withholding.links.add(link);
    link.withheld.push(bytes);
    return undefined;
  }
}

function mapping(map: (bytes: Buffer) => Buffer | undefined): Transform {
  return new Transform({
    transform(bytes: Buffer, _, done) {
      try {
        done(null, map(bytes));
      } catch (error) {
        done(error as Error);
      }
    },
  });
}
