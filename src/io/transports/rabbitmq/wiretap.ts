import { FrameSplitter } from '../frames.ts';
import type { Wiretap } from '../transport.ts';

/** A client opens with "AMQP" and a version. Then come frames: type, channel, size, payload and an end byte. */
const GREETING = { firstByte: 0x41, length: 8 };
const FRAME = { channel: 1, size: 3, payload: 7, ofMethod: 1 };
/** Class 60 and method 80, which go on with a delivery tag and the flag "multiple". */
const BASIC_ACK = { id: 0x003c_0050, tag: 11, multiple: 19 };

function measure(bytes: Buffer): number {
  if (bytes[0] === GREETING.firstByte) return GREETING.length;
  return bytes.length < FRAME.payload ? FRAME.payload : FRAME.payload + bytes.readUInt32BE(FRAME.size) + 1;
}

/** Counts a client's acknowledgements, which AMQP has no way to ask the broker about. */
export function wiretap(): Wiretap {
  const frames = new FrameSplitter(measure);
  const countByChannel = new Map<number, number>();
  return {
    get acknowledged() {
      return [...countByChannel.values()].reduce((sum, count) => sum + count, 0);
    },
    fromClient(bytes) {
      for (const frame of frames.push(bytes)) {
        const isMethod = frame[0] === FRAME.ofMethod && frame.length > BASIC_ACK.multiple;
        if (!isMethod || frame.readUInt32BE(FRAME.payload) !== BASIC_ACK.id) continue;
        const channel = frame.readUInt16BE(FRAME.channel);
        const count = countByChannel.get(channel) ?? 0;
        // Deliveries are numbered from 1 on each channel, and "multiple" covers all up to the tag.
        const covered = frame[BASIC_ACK.multiple] ? Number(frame.readBigUInt64BE(BASIC_ACK.tag)) : 0;
        countByChannel.set(channel, Math.max(count + 1, covered));
      }
      return bytes;
    },
    fromBroker: (bytes) => bytes,
  };
}
