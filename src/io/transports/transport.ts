import type { Address } from './address.ts';
import type { Broker } from './broker.ts';
import type { Endpoint } from './endpoint.ts';
import type { WireMessage } from './wire-message.ts';

/** What a transport can do. These traits decide which laws apply: nothing goes by a transport's name. */
export interface Traits {
  /** As in "a Redis list". */
  title: string;
  /** The server between the two ends. Without one or a path, the stage itself is the other end. */
  broker?: Broker;
  /** There is no server: a channel's name is a path on this machine. */
  isPath?: boolean;
  /** Consumers share the messages under a group's name, and only then is anything known of their progress. */
  groups?: boolean;
  /** Consumers share the messages even without a group. */
  sharesWithoutGroup?: boolean;
  /** What a consumer took and did not acknowledge is delivered again. */
  acknowledges?: boolean;
  /** How long clients put off acknowledging by default. */
  acknowledgesWithinMs?: number;
  /** How long frameworks keep outputs in a cache by default, until they flush them and acknowledge. */
  flushesWithinMs?: number;
  /** An acknowledgement also covers all earlier messages, so a client may skip one and never acknowledge it by itself. */
  acknowledgesCumulatively?: boolean;
  /** By default the broker refuses a timestamp in the future, and frameworks stamp messages with their event time. */
  refusesFutureTimes?: boolean;
  /** The broker knows what a consumer has finished with, but not what it has been given. */
  hidesDeliveries?: boolean;
  /** A stalled consumer stalls the producer, once the buffers between them hold up to so many messages and bytes more. */
  pushesBack?: { messages: number; bytes: number };
  /** How long the broker waits by default before it gives out what a dead consumer held. */
  redeliversWithinMs?: number;
  /** The number of partitions, which the members of a group divide among themselves. */
  partitions?: number;
  /** The broker tells clients where to connect, whatever address they were given. */
  redirects?: boolean;
  /** Reads one connection of a stage, for a relay that stands between the stage and its broker. */
  wiretap?(broker: HostAndPort, relay: HostAndPort): Wiretap;
  /** What is sent before a consumer is there never reaches it. */
  needsConsumer?: boolean;
  /** A producer drops messages until it has connected to the consumer, as `Facts.producers` then shows. */
  joinsSlowly?: boolean;
  /** One consumer may get messages in another order than they were sent. */
  reorders?: boolean;
  /** The consumer can answer each message. */
  replies?: boolean;
  /** It carries bytes, which line ends cut into messages. */
  isStream?: boolean;
  keys?: boolean;
  headers?: boolean;
  /** A header may be a number, a boolean, a list or a table, and not only text. */
  typedHeaders?: boolean;
  ignoresHeaderCase?: boolean;
  /** The values of a header that arrive as they were sent. Default: all. */
  headerValues?: RegExp;
  /** A header that comes several times stands for all its values, with commas between. Otherwise the last counts. */
  joinsRepeatedHeaders?: boolean;
  /** Headers that the broker takes as orders about one publication, or writes about one delivery. */
  reservedHeaders?: RegExp;
  /** Senders authenticate themselves with headers, among those of the message. */
  hasCredentialsInHeaders?: boolean;
  properties?: boolean;
  /** A message may have no body at all, which deletes its key. */
  tombstones?: boolean;
  /** The longest message that a server takes as it is set up by default. */
  maxBytes?: number;
  /** The settings that its endpoints take, each with what it does. */
  options?: Record<string, string>;
  /** The traits that these options change. */
  given?(options: Record<string, string>): Partial<Traits>;
}

export type HostAndPort = Pick<Address, 'host' | 'port'>;

/** Each function is given the bytes as they come, and returns those to pass on. */
export interface Wiretap {
  fromClient(bytes: Buffer): Buffer;
  fromBroker(bytes: Buffer): Buffer;
  /** Whether the client has sent a message. Only for a protocol whose clients acknowledge on other connections. */
  hasPublished?: boolean;
  /** How many deliveries the client has acknowledged. Only where `Facts` cannot tell. */
  readonly acknowledged?: number;
}

/** The most that one call of `send` is given, unless a single message is longer. */
export const BATCH = { messages: 500, bytes: 1024 * 1024 };

/** All that stagecheck knows of a transport. The built-in ones are declared as a user's is. */
export interface Transport extends Traits {
  /** In stage files, and as the scheme of its URLs. */
  name: string;
  /** How to use it, in Markdown. */
  about?: string;
  /** Default: `NAME+tls`. */
  tlsScheme?: string;
  /** The options that a stage's wire has unless its file gives them. `contentType` is that of its input, if not JSON. */
  defaults?(wire: { isInput: boolean; contentType?: string }): Record<string, string> | undefined;
  /** `${input.url}`, where there is no broker: what a program that knows nothing of stagecheck would connect to. */
  url?(endpoint: Endpoint): string;
  open: OpenChannel;
}

/** Puts off loading a channel's code, and its client, until one is opened. */
export function lazily(load: () => Promise<{ open: OpenChannel }>): OpenChannel {
  return async (endpoint, broke) => (await load()).open(endpoint, broke);
}

/** Call `broke` with any failure that happens outside a call. An error is exit 2, and no fault of the stage. */
export type OpenChannel = (endpoint: Endpoint, broke: (error: Error) => void) => Promise<Channel>;

/** One queue, topic, file or socket. Nothing that is done through it touches any other. */
export interface Channel {
  /** Creates the channel and its group, so that messages sent from now on wait for a consumer that joins later. */
  create(): Promise<void>;
  /** Takes away all that `create` made, and the messages in it. */
  remove(): Promise<void>;
  /**
   * Sends in order, and resolves once the messages are as safe as the transport can make them. Calls do not overlap.
   * With `replied`, it need not wait for the replies: until then the messages count in `facts`.
   * It throws `Unsendable` if the transport will never take one of them.
   */
  send(messages: readonly WireMessage[], replied?: (reply: Reply) => void): Promise<void>;
  /** On a stream, bytes as they are. */
  write?(bytes: Buffer): Promise<void>;
  /** Starts to consume, and resolves once nothing can be missed. At most `window` deliveries await their `acknowledge`. */
  receive(take: (delivery: Delivery) => void, window: number): Promise<void>;
  /** Resolves once `take` has had all that was sent, by producers that have since finished. */
  drain(): Promise<void>;
  facts(): Promise<Facts>;
  /** The stage has been killed. Ends at once whatever the broker would keep open for it until a timeout. */
  expireClients?(): Promise<void>;
  /** Passes on the acknowledgements that were made, hands back the other deliveries, and leaves nothing open. */
  close(): Promise<void>;
}

export interface Delivery extends WireMessage {
  /** In any order. Where the transport has replies, `reply` goes to the sender. */
  acknowledge(reply?: Reply): void;
}

export interface Reply extends WireMessage {
  bytes: Buffer;
  /** Why the consumer refused the message, as in "status 422". */
  failure?: string;
  /** The connection ended before the reply did. */
  isMissing?: boolean;
}

/** What the broker knows of the channel. What it cannot tell is left out, and never guessed. */
export interface Facts {
  consumers?: number;
  producers?: number;
  /** How long a stream has grown. */
  bytes?: number;
  /** Not yet delivered. It is read before `unacknowledged`, so that a message on its way is not missed by both. */
  waiting?: number;
  /** Delivered, and not yet acknowledged. Where a broker knows only the sum, that is `waiting`, and this is 0. */
  unacknowledged?: number;
}
