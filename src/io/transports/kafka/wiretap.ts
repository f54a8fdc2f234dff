import { FrameSplitter, uint32 } from '../frames.ts';
import type { HostAndPort, Wiretap } from '../transport.ts';

const PRODUCE = 0;
/** Metadata, FindCoordinator and DescribeCluster, whose answers tell a client where to connect. */
const ASKS_FOR_ADDRESSES = [3, 10, 60];
const LOOPBACK = ['127.0.0.1', 'localhost'];
/** Each frame starts with its size. A request goes on with its API key, version and id, and an answer with that id. */
const OFFSETS = { apiKey: 4, requestId: 8, answerId: 4, afterId: 12 };

const frames = (): FrameSplitter =>
  new FrameSplitter((bytes) => (bytes.length < 4 ? 4 : 4 + bytes.readUInt32BE(0)));

/** Keeps a client on the relay, by putting the relay's address wherever the broker gives its own. */
export function wiretap(broker: HostAndPort, relay: HostAndPort): Wiretap {
  const [requests, answers] = [frames(), frames()];
  const hosts = LOOPBACK.includes(broker.host) ? LOOPBACK : [broker.host];
  const toReaddress = new Set<number>();
  const readdressed = (answer: Buffer): Buffer =>
    answer.length >= OFFSETS.requestId && toReaddress.delete(answer.readInt32BE(OFFSETS.answerId))
      ? hosts.reduce((frame, host) => withAddress(frame, { host, port: broker.port }, relay), answer)
      : answer;
  const tap: Wiretap = {
    hasPublished: false,
    fromClient(bytes) {
      const whole = [...requests.push(bytes)];
      for (const request of whole.filter(({ length }) => length >= OFFSETS.afterId)) {
        const apiKey = request.readInt16BE(OFFSETS.apiKey);
        tap.hasPublished ||= apiKey === PRODUCE;
        if (ASKS_FOR_ADDRESSES.includes(apiKey)) toReaddress.add(request.readInt32BE(OFFSETS.requestId));
      }
      return Buffer.concat(whole);
    },
    fromBroker: (bytes) => Buffer.concat([...answers.push(bytes)].map(readdressed)),
  };
  return tap;
}

/** Every version of these answers writes an address alike: the host's length, the host, and the port in 4 bytes. */
function withAddress(frame: Buffer, from: HostAndPort, to: HostAndPort): Buffer {
  const [old, fresh] = [from, to].map(({ host, port }) =>
    Buffer.concat([Buffer.from(host), uint32(port)]),
  ) as [Buffer, Buffer];
  const parts: Buffer[] = [];
  let rest = frame.subarray(4);
  for (let at = rest.indexOf(old); at > 0; at = rest.indexOf(old)) {
    const length = Buffer.of(rest.readUInt8(at - 1) + fresh.length - old.length);
    parts.push(rest.subarray(0, at - 1), length, fresh);
    rest = rest.subarray(at + old.length);
  }
  const body = Buffer.concat([...parts, rest]);
  return Buffer.concat([uint32(body.length), body]);
}
