import type { OpenChannel } from '../transport.ts';
import { HttpReceiver } from './receiver.ts';
import { HttpSender } from './sender.ts';

/** One message per request. The consumer is the server. */
export const open: OpenChannel = async (endpoint, broke) => {
  const sender = new HttpSender(endpoint);
  let receiver: HttpReceiver | undefined;

  return {
    create: async () => {},
    remove: async () => {},
    send: (parcels, replied) => sender.send(parcels, replied),
    async receive(take, window) {
      receiver = new HttpReceiver(endpoint, take, window);
      await receiver.listen(broke);
    },
    drain: async () => void (await Promise.all([sender.drain(), receiver?.drain()])),
    facts: () => sender.facts(),
    async close() {
      sender.close();
      await receiver?.close();
    },
  };
};
