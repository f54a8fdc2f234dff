import { createRequire } from 'node:module';
import type * as Library from '@msgpack/msgpack';
import { bytesIn, INT64, spellFloat, spellInteger, UINT64 } from '../../contract/schema/native/scalars.ts';
import { spellTime } from '../../contract/schema/native/times.ts';
import { MAX_DEPTH } from '../../core/json/limits.ts';
import { isIntegerLiteral, literalOf, toDouble } from '../../core/json/number.ts';
import { isNumber, isObject, type Json } from '../../core/json/value.ts';
import type { Format, Framing } from './format.ts';
import { FormatError } from './format-error.ts';
import { lengthPrefixIn } from './framing.ts';
import type { Hint } from './hint.ts';

let loaded: typeof Library | undefined;
const library = (): typeof Library => (loaded ??= createRequire(import.meta.url)('@msgpack/msgpack'));

let encoder: Library.Encoder | undefined;

const TIMESTAMP = -1;
/** Leaves every extension undecoded, since the library's timestamps are `Date`s, which lose the nanoseconds. */
const RAW_EXTENSIONS: Library.ExtensionCodecType<undefined> = {
  tryToEncode: () => null,
  decode: (data, type) => new (library().ExtData)(type, data),
};
const OPTIONS = { useBigInt64: true, maxDepth: MAX_DEPTH, extensionCodec: RAW_EXTENSIONS };

/** Values follow one another with nothing between them, so a frame is as long as its value. */
const BACK_TO_BACK: Framing = {
  frame: (message) => message,
  split(bytes) {
    let length = 0;
    for (let owed = 1; owed > 0; owed--) {
      const head = headAt(bytes, length);
      if (!head) return undefined;
      length += head.bytes;
      owed += head.values;
    }
    return length > bytes.length ? undefined : { message: bytes.subarray(0, length), length };
  },
};

export const msgpack: Format = {
  name: 'msgpack',
  title: 'MessagePack',
  about: `
    Integers keep all 64 bits. Binary data is shown as base64, and is sent as binary where the schema says
    \`format: byte\`. A timestamp is read as a \`date-time\`, and map keys as strings.

    On stdio and in files, values follow one another directly. With \`msgpack:uint32\` or
    \`msgpack:varint\`, each follows its length.`,
  binary: true,
  framing: BACK_TO_BACK,
  contentType: 'application/msgpack',
  parseArgument: lengthPrefixIn,
  meaninglessAsInput: { escapes: 'MessagePack has no escapes' },
  // A byte that is never used, a map with a key and no value, and a string that is cut short.
  spoil: () => [Buffer.of(0xc1), Buffer.of(0x81, 0xa1, 0x61), Buffer.of(0xa5, 0x61, 0x62)],
  encode: (value, { hint }) =>
    refusing(() => (encoder ??= new (library().Encoder)(OPTIONS)).encode(libraryValue(value, hint))),
  decode: (bytes) => refusing(() => spell(library().decode(bytes, OPTIONS))),
};

function refusing<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new FormatError((error as Error).message);
  }
}

function libraryValue(value: Json, hint: Hint): unknown {
  if (Array.isArray(value)) return value.map((item, index) => libraryValue(item, hint.item(index)));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, part]) => [key, libraryValue(part, hint.member(key))]),
    );
  if (!isNumber(value)) {
    const isBytes = hint.nodes.some((node) => node.format === 'byte');
    return (isBytes && bytesIn(value)) || value;
  }
  // The library would write a number past 32 bits as a float.
  const integer = isIntegerLiteral(value) ? BigInt(literalOf(value)) : 0n;
  const isWide = (integer >= 2 ** 32 || integer < -(2 ** 31)) && integer >= INT64[0] && integer <= UINT64[1];
  return isWide ? integer : toDouble(value);
}

function spell(value: unknown): Json {
  if (typeof value === 'bigint') return spellInteger(value);
  if (typeof value === 'number') return spellFloat(value, 'double');
  if (typeof value !== 'object' || value === null) return value as Json;
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (Array.isArray(value)) return value.map(spell);
  if (value instanceof library().ExtData && value.type === TIMESTAMP) {
    const { sec, nsec } = library().decodeTimestampToTimeSpec(value.data as Uint8Array);
    return spellTime(BigInt(sec) * 10n ** 9n + BigInt(nsec), { shape: 'instant', unit: 1n });
  }
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, spell(part)]));
}

/** The bytes that a value takes without the values inside it, and how many of those follow. Undefined if more must come first. */
function headAt(bytes: Buffer, at: number): { bytes: number; values: number } | undefined {
  const first = bytes[at];
  if (first === undefined) return undefined;
  if (first === 0xc1) throw new FormatError('it holds the byte c1');
  if (first >= 0x80 && first < 0xa0) return { bytes: 1, values: (first & 0xf) * (first < 0x90 ? 2 : 1) };
  if (first >= 0xa0 && first < 0xc0) return { bytes: 1 + (first & 0x1f), values: 0 };
  const [width = 0, fixed = 0] = first < 0xc4 ? [] : (HEADS[first - 0xc4] ?? []);
  if (at + width >= bytes.length) return undefined;
  const count = width === 0 ? 0 : bytes.readUIntBE(at + 1, width);
  if (first >= 0xdc && first <= 0xdf) return { bytes: 1 + width, values: count * (first < 0xde ? 1 : 2) };
  return { bytes: 1 + width + fixed + count, values: 0 };
}

/** For each first byte from c4 to df: the width of the count after it, and how many bytes follow besides those counted. */
const HEADS: [width: number, fixed: number][] = [
  ...[1, 2, 4].map((width) => [width, 0]), // bin
  ...[1, 2, 4].map((width) => [width, 1]), // ext
  ...[4, 8, 1, 2, 4, 8, 1, 2, 4, 8].map((fixed) => [0, fixed]), // float, uint, int
  ...[1, 2, 4, 8, 16].map((size) => [0, 1 + size]), // fixext
  ...[1, 2, 4, 2, 4, 2, 4].map((width) => [width, 0]), // str, array, map
] as [number, number][];
