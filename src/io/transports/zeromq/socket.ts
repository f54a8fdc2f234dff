import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Socket } from 'zeromq';
import { hostAndPort } from '../address.ts';
import type { Endpoint } from '../endpoint.ts';

const RECONNECT_MS = 10;
/** Below the time that `close` is given. */
const LINGER_MS = 25_000;

/** A socket, and what its events tell of its peers. */
export class WatchedSocket<S extends Socket> {
  /** Peers that have completed the handshake. */
  peers = 0;
  connections = 0;
  isClosed = false;
  private readonly changes = new EventEmitter();
  private readonly watching: Promise<void>;

  constructor(
    readonly socket: S,
    broke: (error: Error) => void,
  ) {
    socket.reconnectInterval = RECONNECT_MS;
    this.watching = this.watch().catch(broke);
  }

  async join(endpoint: Endpoint, binds: boolean): Promise<void> {
    const address = `tcp://${hostAndPort(endpoint)}`;
    this.socket.ipv6 = endpoint.host.includes(':');
    // ZeroMQ binds to addresses and interfaces, and to no names.
    if (binds) await this.socket.bind(address.replace('//localhost:', '//127.0.0.1:'));
    else this.socket.connect(address);
  }

  /** Resolves once every connection has been read to its end. */
  async deserted(): Promise<void> {
    // A peer sends nothing before it has been greeted, so its event is already there to be polled for.
    await nextTurn();
    await nextTurn();
    while (this.connections > 0 && !this.isClosed) await once(this.changes, 'change');
  }

  /** Resolves once the port is free, and with `flushes` once all that was queued has left. */
  async close(flushes: boolean): Promise<void> {
    const started = performance.now();
    this.isClosed = true;
    this.socket.linger = flushes ? LINGER_MS : 0;
    this.socket.close();
    await this.watching;
    if (flushes && performance.now() - started >= LINGER_MS)
      throw new Error(`Messages were still queued after ${LINGER_MS / 1000} s, and are lost.`);
  }

  private async watch(): Promise<void> {
    for await (const { type } of this.socket.events) {
      if (type === 'accept' || type === 'connect') this.connections++;
      else if (type === 'disconnect') this.connections--;
      else if (type === 'handshake') this.peers++;
      this.peers = Math.min(this.peers, this.connections);
      this.changes.emit('change');
    }
  }
}
