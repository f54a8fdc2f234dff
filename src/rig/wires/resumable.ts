import type { Channel } from '../../io/transports/transport.ts';

/** A channel that outlives a restart of its broker. */
export interface Resumable extends Channel {
  /** Disconnects. Calls wait until the returned function has reconnected. */
  suspend(): Promise<() => Promise<void>>;
}

export async function resumable(connect: () => Promise<Channel>): Promise<Resumable> {
  let channel = await connect();
  let resumed: Promise<void> | undefined;
  let consumer: Parameters<Channel['receive']> | undefined;
  const calls = new Set<Promise<unknown>>();

  async function call<T>(work: () => Promise<T>): Promise<T> {
    if (resumed) await resumed;
    const result = work();
    calls.add(result);
    return result.finally(() => calls.delete(result));
  }
  async function reconnect(): Promise<void> {
    channel = await connect();
    await channel.create();
    if (consumer) await channel.receive(...consumer);
    resumed = undefined;
  }

  return {
    create: () => call(() => channel.create()),
    remove: () => call(() => channel.remove()),
    send: (parcels, replied) => call(() => channel.send(parcels, replied)),
    receive: (...given) => call(() => channel.receive(...(consumer = given))),
    drain: () => call(() => channel.drain()),
    facts: () => call(() => channel.facts()),
    close: () => call(() => channel.close()),
    async suspend() {
      let resume = (_: Promise<void>): void => {};
      const suspension = new Promise<void>((resolve) => (resume = resolve));
      resumed = suspension;
      await Promise.allSettled(calls);
      // The server is about to be killed, so a failure to close does not matter.
      await channel.close().catch(() => {});
      return () => {
        resume(reconnect());
        return suspension;
      };
    },
  };
}
