import { setTimeout as sleep } from 'node:timers/promises';
import type { Pull, Push, Subscriber, XPublisher } from 'zeromq';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { loadClient } from '../client.ts';
import type { Delivery, OpenChannel } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { bodyOf } from '../wire-message.ts';
import { WatchedSocket } from './socket.ts';

const SPACE = Buffer.from(' ');

/** Push/pull and pub/sub. The socket is made on first use, which shows whether we are producer or consumer. */
export const open: OpenChannel = async (endpoint, broke) => {
  const zmq = await loadClient(['zeromq'], () => import('zeromq'));
  const isPubSub = endpoint.transport === 'zeromq-pubsub';
  const { bind = isPubSub ? 'producer' : 'consumer', topic } = endpoint.options;
  if (bind !== 'producer' && bind !== 'consumer')
    throw new SetupError(`"${bind}" is no end that could bind`, 'Give "producer" or "consumer".');
  if (endpoint.tls || endpoint.user || endpoint.password)
    throw new SetupError('ZeroMQ takes no TLS and no credentials', 'Remove them from the URL.');
  let producer: WatchedSocket<Push | XPublisher> | undefined;
  let consumer: WatchedSocket<Pull | Subscriber> | undefined;
  let joined: Promise<void> | undefined;
  let window: SendWindow | undefined;
  let subscriptions = 0;
  let isInHand = false;
  let isRemoved = false;

  function fail(error: Error): void {
    if (!(producer ?? consumer)?.isClosed) broke(error);
  }
  async function producing(): Promise<WatchedSocket<Push | XPublisher>> {
    if (!producer) {
      const socket = isPubSub
        ? new zmq.XPublisher({ noDrop: true, verbosity: 'allSubsUnsubs' })
        : new zmq.Push({ immediate: true });
      producer = new WatchedSocket(socket, fail);
      joined = producer.join(endpoint, bind === 'producer');
      if (socket instanceof zmq.XPublisher)
        joined.then(
          () => countSubscriptions(socket).catch(fail),
          () => {},
        );
    }
    await joined;
    return producer;
  }
  async function countSubscriptions(socket: XPublisher): Promise<void> {
    for await (const [frame = SPACE] of socket)
      if (topic?.startsWith(frame.toString('utf8', 1)) ?? true) subscriptions += frame[0] === 1 ? 1 : -1;
  }
  const consumersOf = ({ peers }: WatchedSocket<Push | XPublisher>): number =>
    isPubSub ? Math.min(peers, subscriptions) : peers;

  /** A publisher never blocks: with no subscriber it drops the message, and with a full one it fails. */
  async function sendOne(end: WatchedSocket<Push | XPublisher>, bytes: Buffer): Promise<void> {
    for (; !end.isClosed; await sleep(1)) {
      if (isPubSub && consumersOf(end) === 0) continue;
      try {
        return await end.socket.send(topic === undefined ? bytes : [topic, bytes]);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      }
    }
    throw new Error('It has been closed.');
  }
  async function consume(
    socket: Pull | Subscriber,
    room: SendWindow,
    take: (each: Delivery) => void,
  ): Promise<void> {
    const acknowledge = (): void => room.free();
    for await (const frames of socket) {
      isInHand = true;
      await room.admit([{ bytes: joinedFrames(frames, topic), acknowledge }], take);
      isInHand = false;
    }
  }

  return {
    create: async () => {},
    async remove() {
      isRemoved = true;
    },
    async send(messages) {
      const end = await producing();
      for (const message of messages) await sendOne(end, bodyOf(message));
    },
    async receive(take, size) {
      // A publisher drops what a full subscriber does not take, so ours is never full.
      const socket = isPubSub ? new zmq.Subscriber({ receiveHighWaterMark: 0 }) : new zmq.Pull();
      if (socket instanceof zmq.Subscriber) socket.subscribe(topic ?? '');
      consumer = new WatchedSocket(socket, fail);
      await consumer.join(endpoint, bind === 'consumer');
      consume(socket, (window = new SendWindow(size)), take).catch(fail);
    },
    async drain() {
      await consumer?.deserted();
      while (consumer && !consumer.isClosed && (isInHand || consumer.socket.readable)) await sleep(1);
    },
    async facts() {
      if (!consumer) return { consumers: consumersOf(await producing()) };
      return { producers: consumer.peers };
    },
    async close() {
      window?.close();
      await Promise.all([producer?.close(!isRemoved), consumer?.close(false)]);
    },
  };
};

/** Frames that were not expected are shown too, so that they are blamed and not overlooked. */
function joinedFrames(frames: Buffer[], topic: string | undefined): Buffer {
  const [body = SPACE, ...more] = topic !== undefined && frames.length > 1 ? frames.slice(1) : frames;
  return more.length === 0 ? body : Buffer.concat([body, ...more.flatMap((frame) => [SPACE, frame])]);
}
