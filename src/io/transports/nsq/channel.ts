import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { hostAndPort } from '../address.ts';
import type { Conversation } from '../conversation.ts';
import type { OpenChannel } from '../transport.ts';
import { bodyOf } from '../wire-message.ts';
import { command, greet, publication, requireSizeAllowed, textOf } from './protocol.ts';
import { factsFrom, type Stats } from './stats.ts';

const DEFAULT_GROUP = 'stagecheck';
const NAME = /^(?=.{1,64}$)[\w.-]+(#ephemeral)?$/;
/** With one more message, still well within the 5 MiB that a server takes in one command. */
const BATCH_BYTES = 2 ** 20;

/** The name is the topic, and the group is its channel. */
export const open: OpenChannel = async (endpoint, broke) => {
  const { name: topic, group: channel = DEFAULT_GROUP, host, tls, options } = endpoint;
  for (const name of [topic, channel])
    if (!NAME.test(name))
      throw new SetupError(
        `NSQ allows no topic or channel ${JSON.stringify(name)}`,
        'Use at most 64 letters, digits, dots, hyphens and underscores.',
      );
  const port = Number(options.http);
  if (!(Number.isInteger(port) && port > 0 && port < 2 ** 16))
    throw new SetupError(`the option "http" of NSQ is not a port`, 'Give the number alone, as in 4151.');
  const origin = `${tls ? 'https' : 'http'}://${hostAndPort({ host, port })}`;
  const [producer] = await greet(endpoint, broke);
  const held = new Set<string>();
  let consumer: Conversation | undefined;
  let touching: NodeJS.Timeout | undefined;
  let isClosing = false;

  async function call(method: string, path: string, more = {}): Promise<string> {
    const query = new URLSearchParams({ topic, channel, ...more });
    const response = await fetch(`${origin}/${path}?${query}`, { method }).catch((cause) => {
      throw new Error(`Its option "http" leads to ${origin}`, { cause });
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${origin}/${path} answered ${response.status} ${text.slice(0, 200)}`);
    return text;
  }
  const stats = async (): Promise<Stats> =>
    JSON.parse(await call('GET', 'stats', { format: 'json', include_mem: 'false' }));
  const facts = factsFrom(stats);

  return {
    async create() {
      await call('POST', 'topic/create');
      if (endpoint.group) await call('POST', 'channel/create');
    },
    async remove() {
      // The server hangs up on the consumers of a topic that is deleted.
      await stopConsuming();
      await call('POST', 'topic/delete');
    },
    async send(messages) {
      let [batch, size]: [Buffer[], number] = [[], 0];
      for (const [index, bytes] of messages.map(bodyOf).entries()) {
        batch.push(bytes);
        size += 4 + bytes.length;
        if (size < BATCH_BYTES && index < messages.length - 1) continue;
        await producer.ask(publication(topic, batch), textOf).catch(async (error) => {
          await requireSizeAllowed(endpoint, topic, Math.max(...batch.map(({ length }) => length)));
          throw error;
        });
        [batch, size] = [[], 0];
      }
    },
    async receive(take, window) {
      const [nsqd, negotiated] = await greet(endpoint, broke, (id, bytes) => {
        if (isClosing) return nsqd.tell(command(`REQ ${id} 0`));
        // It was held for longer than the server allows.
        if (held.has(id)) return;
        held.add(id);
        take({ bytes, acknowledge: () => held.delete(id) && nsqd.tell(command(`FIN ${id}`)) });
      });
      await nsqd.ask(command(`SUB ${topic} ${channel}`), textOf);
      [consumer, isClosing] = [nsqd, false];
      nsqd.tell(command(`RDY ${Math.min(window, negotiated.max_rdy_count)}`));
      const touch = (): void => nsqd.tell([...held].flatMap((id) => command(`TOUCH ${id}`)));
      touching = setInterval(touch, negotiated.msg_timeout / 3).unref();
    },
    async drain() {
      for (;;) {
        const { waiting, unacknowledged } = await facts();
        if (waiting === 0 && unacknowledged <= held.size) return;
        await sleep(2);
      }
    },
    facts: async () => (endpoint.group ? facts() : {}),
    close: async () => void (await Promise.all([stopConsuming(), producer.close()])),
  };

  /** Requeues what we hold, which nsqd would otherwise keep in flight until it timed out. */
  async function stopConsuming(): Promise<void> {
    isClosing = true;
    clearInterval(touching);
    if (!consumer?.isOpen) return;
    await consumer.ask(command('CLS'), textOf);
    for (const id of held) consumer.tell(command(`REQ ${id} 0`));
    held.clear();
    await consumer.close();
  }
};
