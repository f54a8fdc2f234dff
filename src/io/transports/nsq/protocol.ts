import type { Address } from '../address.ts';
import { Conversation } from '../conversation.ts';
import { type Measure, uint32 } from '../frames.ts';
import { Unsendable } from '../refusal.ts';

const [ERROR, MESSAGE] = [1, 2];
/** A frame has its size and its type. A message then has a time, a count of attempts, its id and its body. */
const AT = { type: 4, data: 8, id: 18, body: 34 };
/** The message had timed out, and is delivered again. The connection goes on. */
const TOO_LATE = /^E_(FIN|REQ|TOUCH)_FAILED/;
const TOO_LARGE = /^E_BAD_(MESSAGE|BODY) .*too big/;
/** The shortest output buffer timeout that nsqd allows by default. Its own default is 250 ms. */
const BUFFER_MS = 25;

export interface Negotiated {
  max_rdy_count: number;
  msg_timeout: number;
  tls_v1: boolean;
  auth_required: boolean;
}

export const measure: Measure = (bytes) => {
  if (bytes.length < AT.data) return AT.data;
  if (bytes.readUInt32BE(AT.type) > MESSAGE || bytes.readUInt32BE(0) < 4)
    throw new Error('What answers there is not the TCP port of nsqd.');
  return 4 + bytes.readUInt32BE(0);
};

export function command(line: string, body?: Buffer): Buffer[] {
  return [Buffer.from(`${line}\n`), ...(body ? [uint32(body.length), body] : [])];
}

export function publication(topic: string, bodies: readonly Buffer[]): Buffer[] {
  const parts = [uint32(bodies.length), ...bodies.flatMap((body) => [uint32(body.length), body])];
  return command(`MPUB ${topic}`, Buffer.concat(parts));
}

/**
 * nsqd hangs up when it reads a size over its limit, and its reason is lost if we are still writing the message. This
 * tells it the size alone, which publishes nothing, and throws its refusal if there is one.
 */
export async function requireSizeAllowed(address: Address, topic: string, size: number): Promise<void> {
  const [nsqd] = await greet(address, () => {});
  const [answer] = await Promise.allSettled([
    nsqd.ask([...command(`PUB ${topic}`), uint32(size)], textOf),
    nsqd.close(),
  ]);
  if (answer.status === 'rejected' && answer.reason instanceof Unsendable) throw answer.reason;
}

export function textOf(frame: Buffer): string {
  return frame.toString('utf8', AT.data);
}

/** Connects and authenticates. Returns the connection and the settings that the server negotiated. */
export async function greet(
  address: Address,
  broke: (error: Error) => void,
  came?: (id: string, body: Buffer) => void,
): Promise<[Conversation, Negotiated]> {
  function overhear(frame: Buffer): boolean {
    const type = frame.readUInt32BE(AT.type);
    if (type === MESSAGE) came?.(frame.toString('latin1', AT.id, AT.body), frame.subarray(AT.body));
    else if (textOf(frame) === '_heartbeat_') nsqd.tell(command('NOP'));
    else if (type !== ERROR) return false;
    else if (TOO_LARGE.test(textOf(frame))) throw new Unsendable(textOf(frame));
    else if (!TOO_LATE.test(textOf(frame))) throw new Error(textOf(frame));
    return true;
  }
  const nsqd = new Conversation(address, { measure, overhear }, broke);
  const identity = {
    user_agent: 'stagecheck',
    feature_negotiation: true,
    tls_v1: address.tls,
    output_buffer_timeout: BUFFER_MS,
  };
  const hello = command('  V2IDENTIFY', Buffer.from(JSON.stringify(identity)));
  const negotiated = await nsqd.ask(hello, (frame) => JSON.parse(textOf(frame)) as Negotiated);
  const secret = address.password ?? address.user;
  if ((address.tls && !negotiated.tls_v1) || (negotiated.auth_required && !secret)) {
    await nsqd.close();
    throw new Error(
      address.tls && !negotiated.tls_v1 ? 'It has no TLS.' : 'It wants a secret, as the password.',
    );
  }
  if (address.tls) {
    await nsqd.secure();
    await nsqd.ask([], textOf);
  }
  if (negotiated.auth_required && secret) await nsqd.ask(command('AUTH', Buffer.from(secret)), textOf);
  return [nsqd, negotiated];
}
