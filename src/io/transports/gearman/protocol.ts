import type { Address } from '../address.ts';
import { Conversation } from '../conversation.ts';
import { type Measure, uint32 } from '../frames.ts';

export const PACKET = {
  CAN_DO: 1,
  CANT_DO: 2,
  PRE_SLEEP: 4,
  NOOP: 6,
  SUBMIT_JOB: 7,
  NO_JOB: 10,
  WORK_STATUS: 12,
  WORK_COMPLETE: 13,
  WORK_FAIL: 14,
  ECHO_REQ: 16,
  SUBMIT_JOB_BG: 18,
  ERROR: 19,
  WORK_EXCEPTION: 25,
  OPTION_REQ: 26,
  WORK_DATA: 28,
  WORK_WARNING: 29,
  GRAB_JOB_UNIQ: 30,
} as const;

/** A packet has a magic word, its type, the size of its arguments, and those. */
const AT = { type: 4, size: 8, data: 12 };
const LONGEST_LINE = 2 ** 20;
const NOT_GEARMAN = 'What answers there is not a Gearman job server.';
const [REQUEST, NUL, LF] = [Buffer.from('\0REQ'), Buffer.alloc(1), 0x0a];

/** The answers to administrative commands come among the packets, as lines of text. */
export const measure: Measure = (bytes) => {
  if (bytes[0] !== 0) {
    const length = bytes.indexOf(LF) + 1 || bytes.length + 1;
    if (length > LONGEST_LINE) throw new Error(NOT_GEARMAN);
    return length;
  }
  return bytes.length < AT.data ? AT.data : AT.data + bytes.readUInt32BE(AT.size);
};

export function packet(type: number, ...values: (string | Buffer)[]): Buffer[] {
  const parts = values
    .flatMap((value) => [NUL, typeof value === 'string' ? Buffer.from(value) : value])
    .slice(1);
  return [REQUEST, uint32(type), uint32(parts.reduce((sum, { length }) => sum + length, 0)), ...parts];
}

/** Undefined for a line of text. */
export function typeOf(frame: Buffer): number | undefined {
  return frame[0] === 0 ? frame.readUInt32BE(AT.type) : undefined;
}

/** The first `count` arguments as text, and the last, which may hold any bytes. */
export function argumentsOf(frame: Buffer, count: number): [texts: string[], last: Buffer] {
  const texts: string[] = [];
  let at = AT.data;
  while (texts.length < count) {
    const end = frame.indexOf(0, at);
    texts.push(frame.toString('utf8', at, end < 0 ? frame.length : end));
    at = end < 0 ? frame.length : end + 1;
  }
  return [texts, frame.subarray(at)];
}

export async function greet(
  address: Address,
  broke: (error: Error) => void,
  overhear: (frame: Buffer) => boolean,
): Promise<Conversation> {
  function overhearErrors(frame: Buffer): boolean {
    if (typeOf(frame) === PACKET.ERROR) throw new Error(argumentsOf(frame, 2)[0].join(': '));
    return overhear(frame);
  }
  // Import TLS first, so that the connection cannot fail before there is a request to reject.
  if (address.tls) await import('node:tls');
  const server = new Conversation(address, { measure, overhear: overhearErrors }, broke);
  if (address.tls) await server.secure();
  // Without this, a worker's exception would come as a bare failure.
  await server.ask(packet(PACKET.OPTION_REQ, 'exceptions'), (frame) => {
    if (typeOf(frame) === undefined) throw new Error(NOT_GEARMAN);
    return true;
  });
  return server;
}

/** A round trip: once it resolves, both sides have handled everything sent before it. */
export function catchUp(server: Conversation): Promise<unknown> {
  return server.ask(packet(PACKET.ECHO_REQ, '.'), () => true);
}
