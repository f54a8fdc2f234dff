import { type Delimiter, LINES, type Splitter, WHOLE } from '../../core/json/delimiter.ts';
import type { Format, Framing } from './format.ts';
import { isFormatError } from './format-error.ts';

/** Put before bytes that make no whole frame, so that they are reported, and never decoded by luck. */
export const BROKEN_FRAME = Buffer.from('(no whole frame) ');

const PREFIXES: Record<string, Framing> = {
  uint32: {
    frame(message) {
      const prefix = Buffer.alloc(4);
      prefix.writeUInt32BE(message.length);
      return Buffer.concat([prefix, message]);
    },
    split: (bytes) => (bytes.length < 4 ? undefined : afterPrefix(bytes, 4, bytes.readUInt32BE())),
  },
  varint: {
    frame(message) {
      const prefix: number[] = [];
      let rest = message.length;
      for (; rest >= 0x80; rest >>>= 7) prefix.push((rest & 0x7f) | 0x80);
      return Buffer.concat([Buffer.of(...prefix, rest), message]);
    },
    split(bytes) {
      const width = bytes.subarray(0, 5).findIndex((byte) => byte < 0x80) + 1;
      const size = bytes.subarray(0, width).reduceRight((sum, byte) => sum * 0x80 + (byte & 0x7f), 0);
      return width === 0 ? undefined : afterPrefix(bytes, width, size);
    },
  },
};

export const FRAMING_WORDS = ['lines', ...Object.keys(PREFIXES)];

/** A binary format that names no framing can only travel whole. */
export function delimiterOf({ binary, framing }: Pick<Format, 'binary' | 'framing'>): Delimiter {
  if (framing === undefined || framing === 'lines') return binary ? WHOLE : LINES;
  const rules = typeof framing === 'string' ? (PREFIXES[framing] as Framing) : framing;
  return {
    join: (messages) => Buffer.concat(messages.map((message) => rules.frame(message))),
    splitter: () => new FrameSplitter(rules),
  };
}

function afterPrefix(bytes: Buffer, width: number, size: number): ReturnType<Framing['split']> {
  const length = width + size;
  return bytes.length < length ? undefined : { message: bytes.subarray(width, length), length };
}

class FrameSplitter implements Splitter {
  private held = Buffer.alloc(0);

  constructor(private readonly framing: Framing) {}

  push(chunk: Buffer): Buffer[] {
    const messages: Buffer[] = [];
    this.held = Buffer.concat([this.held, chunk]);
    try {
      while (this.held.length > 0) {
        const frame = this.framing.split(this.held);
        if (!frame) break;
        messages.push(Buffer.from(frame.message));
        this.held = this.held.subarray(frame.length);
      }
    } catch (error) {
      if (!isFormatError(error)) throw error;
      messages.push(...this.flush());
    }
    return messages;
  }

  flush(): Buffer[] {
    const rest = this.held;
    this.held = Buffer.alloc(0);
    return rest.length > 0 ? [Buffer.concat([BROKEN_FRAME, rest])] : [];
  }
}
