import { type Delimiter, LINES, type Splitter, WHOLE } from '../../core/json/delimiter.ts';
import { ROWS } from '../../core/json/rows.ts';
import type { Format, Framing, SchemaContext } from './format.ts';
import { FormatError, isFormatError } from './format-error.ts';

const LONGEST_QUOTED = 1000;
/** Put before bytes that make no whole frame, so that they are reported, and never decoded by luck. */
export const BROKEN_FRAME = Buffer.from('(no whole frame) ');

export function brokenFrame(bytes: Buffer, problem: string): Buffer {
  return Buffer.concat([BROKEN_FRAME, Buffer.from(`(${problem}) \0`), bytes.subarray(0, LONGEST_QUOTED)]);
}

/** Undefined for a whole frame. */
export function whyBroken(bytes: Buffer): string | undefined {
  if (bytes[0] !== BROKEN_FRAME[0] || !BROKEN_FRAME.equals(bytes.subarray(0, BROKEN_FRAME.length)))
    return undefined;
  return (
    /^\(([^\0]*)\) \0/.exec(bytes.subarray(BROKEN_FRAME.length).toString())?.[1] ?? 'it is not a whole frame'
  );
}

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

export const FRAMING_WORDS = ['lines', 'rows', ...Object.keys(PREFIXES)];

/** The argument of a binary format, which names a length prefix to use on streams in place of the format's own framing. */
export function lengthPrefixIn(argument: string | undefined): string | undefined {
  if (argument === undefined || Object.hasOwn(PREFIXES, argument)) return argument;
  throw new FormatError(`"${argument}" is not a framing: use ${Object.keys(PREFIXES).join(' or ')}`);
}

/** How messages are delimited on a wire with this context, if it is a stream. */
export function delimiterOn(format: Format, context: SchemaContext): Delimiter {
  const chosen = format.parseArgument === lengthPrefixIn ? PREFIXES[context.argument ?? ''] : undefined;
  return format.delimiter?.(context) ?? delimiterOf({ ...format, framing: chosen ?? format.framing });
}

/** A binary format that names no framing can only travel whole. */
export function delimiterOf({ binary, framing }: Pick<Format, 'binary' | 'framing'>): Delimiter {
  if (framing === undefined || framing === 'lines') return binary ? WHOLE : LINES;
  if (framing === 'rows') return ROWS;
  const rules = typeof framing === 'string' ? (PREFIXES[framing] as Framing) : framing;
  return {
    join: (messages) => Buffer.concat(messages.map((message) => rules.frame(message))),
    splitter: (longestBytes) => new FrameSplitter(rules, longestBytes),
  };
}

function afterPrefix(bytes: Buffer, width: number, size: number): ReturnType<Framing['split']> {
  const length = width + size;
  return bytes.length < length ? undefined : { message: bytes.subarray(width, length), length };
}

class FrameSplitter implements Splitter {
  /** A buffer with room to grow. The bytes from `start` to `end` are the unfinished frame. */
  private store = Buffer.alloc(0);
  private start = 0;
  private end = 0;
  private hasOverflowed = false;

  /** A frame longer than `mostBytes` is reported as broken. Nothing tells where the next one starts, so the rest is dropped. */
  constructor(
    private readonly framing: Framing,
    private readonly mostBytes = Infinity,
  ) {}

  push(chunk: Buffer): Buffer[] {
    if (this.hasOverflowed) return [];
    const messages: Buffer[] = [];
    this.hold(chunk);
    try {
      while (this.start < this.end) {
        const frame = this.framing.split(this.held);
        if (!frame) break;
        messages.push(Buffer.from(frame.message));
        this.start += frame.length;
      }
    } catch (error) {
      if (!isFormatError(error)) throw error;
      messages.push(...this.flush());
    }
    this.hasOverflowed = this.end - this.start > this.mostBytes;
    return this.hasOverflowed ? [...messages, ...this.flush()] : messages;
  }

  flush(): Buffer[] {
    const rest = this.held;
    [this.store, this.start, this.end] = [Buffer.alloc(0), 0, 0];
    return rest.length > 0 ? [Buffer.concat([BROKEN_FRAME, rest])] : [];
  }

  private get held(): Buffer {
    return this.store.subarray(this.start, this.end);
  }

  /** Doubling keeps the copying linear in the size of a frame, however many chunks it comes in. */
  private hold(chunk: Buffer): void {
    if (this.end + chunk.length > this.store.length) {
      const { held } = this;
      this.store = Buffer.allocUnsafe(2 * held.length + chunk.length);
      [this.start, this.end] = [0, held.copy(this.store)];
    }
    this.end += chunk.copy(this.store, this.end);
  }
}
