import { type Contract, isControl, waiverOf } from '../../contract/contract.ts';
import { whyUncarried } from '../../contract/ports/encodings.ts';
import { isValidInput } from '../../contract/validity.ts';
import { survives } from '../../core/json/delimiter.ts';
import { memoByKey } from '../../core/json/memo.ts';
import { type Message, messageFrom } from '../../core/message.ts';
import type { Codec } from '../../io/formats/codec.ts';
import { isFormatError } from '../../io/formats/format-error.ts';
import { decoded } from '../../io/formats/wire-form.ts';
import { corpusOf } from './corpus.ts';
import { invalidMessages } from './invalid.ts';
import { badTombstone } from './tombstones.ts';
import { withUnknownSymbols } from './typed-messages.ts';

/** Lenient parsers take comments, NaN or trailing commas, so these are lines that no parser takes. */
const NOT_JSON = [
  'not json',
  '{"id": ',
  '{"text": "never closed',
  '}{',
  '[1, 2',
  'say "100%s" \\ it\'s\ta <b>bad</b> $line, café ☃',
  `not json ${'and long '.repeat(600)}to the end`,
];
const NOT_UTF8 = Buffer.from([0xff, 0xc3, 0x28, 0x20, 0x6e, 0x6f, 0x74, 0x20, 0x74, 0x65, 0x78, 0x74, 0x80]);
const OTHER_TYPES = ['null', '42', '"just text"', 'false', '[]', '[{"a":1}]', '{}'];

/** Lines that are not in the format, messages of another type, and messages that break `input` in one place. */
export const badLines = memoByKey((contract: Contract, seed: number): Message[] => {
  const codec = contract.codecs?.input;
  const { messages: valid } = corpusOf(contract, seed);
  const lines = codec?.format.spoil
    ? spoilt(codec, valid)
    : (codec?.format.malformed ?? NOT_JSON).map((text): Buffer => Buffer.from(text));
  lines.push(...(codec ? otherTypesIn(codec) : OTHER_TYPES.map((text) => Buffer.from(text))));
  if (!codec?.format.spoil && !waiverOf(contract, 'invalid-utf8')) lines.push(NOT_UTF8);
  const raw = lines
    // Bytes that do not form one whole frame would corrupt the messages after them.
    .filter((bytes) => !codec || survives(codec.delimiter, bytes))
    .map((bytes) => ({ ...messageFrom(decoded(codec, bytes)), generated: true }));
  const wrong = contract.tombstones?.input
    ? [...raw.filter(({ value }) => value !== null), ...badTombstone(contract, valid)]
    : raw;
  return [...wrong, ...withUnknownSymbols(contract, seed, valid), ...invalidMessages(contract, seed)]
    .filter(({ value }) => value === undefined || !whyUncarried(contract, value))
    .filter(({ bytes }) => bytes.length <= (contract.maxBytes ?? Infinity))
    .filter((message) => !isValidInput(contract, message) && !isControl(contract, message.value));
});

/** Lenient readers make something of any bytes, so these are only damage that every reader notices. */
function spoilt(codec: Codec, valid: Message[]): Buffer[] {
  // Bad lines are sent among the first messages, and one that is read all the same should not look like a repeat of those.
  const { value } = valid.findLast((message) => message.value !== null && !message.hazard) ?? {};
  return value === undefined ? [] : (codec.format.spoil?.(codec.write(value), codec.context) ?? []);
}

function otherTypesIn(codec: Codec): Buffer[] {
  return [{}, 'just text'].flatMap((value) => {
    try {
      return [codec.write(value)];
    } catch (error) {
      if (isFormatError(error)) return [];
      throw error;
    }
  });
}
