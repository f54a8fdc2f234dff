// Contracts, steps and laws speak of a key as text. On a wire with a `keySchema`, that text stands for a typed value.
import { memo } from '../../core/json/memo.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isObject, type Json, member } from '../../core/json/value.ts';
import { codecOf } from '../../io/formats/codec.ts';
import { FormatError, isFormatError } from '../../io/formats/format-error.ts';
import { hintOf } from '../../io/formats/hint.ts';
import { type Location, SetupError } from '../files/setup-error.ts';
import { nativesOf } from '../schema/native/native.ts';
import type { SchemaNode } from '../schema/node.ts';
import { accepts } from '../schema/validator.ts';
import { labelText } from './envelope.ts';

export interface KeySchema {
  schema: SchemaNode;
  hasRegistry: boolean;
  at: Location;
}

export interface KeyCodec extends KeySchema {
  format: string;
  /** A record of one field, such as Debezium's `{"id": 7}`, is spelt as that field alone. */
  textOf(value: Json): string;
  /** The text as it reads after a trip over the wire, or `undefined` if it does not fit. */
  respelt(text: string): string | undefined;
  /** Throws a `SetupError` if the text does not fit. */
  write(text: string): Buffer;
  read(bytes: Buffer): { key: string } | { keyProblem: string };
}

export const keyCodecOf = memo((keySchema: KeySchema): KeyCodec => {
  const { schema, hasRegistry, at } = keySchema;
  const format = nativesOf(schema)[0]?.format ?? 'json';
  const codec = codecOf({ name: format, hasRegistry }, [schema], { isStream: false });
  const fields = [...hintOf([schema]).names];
  const onlyField = fields.length === 1 ? fields[0] : undefined;

  function textOf(value: Json): string {
    return labelText(onlyField !== undefined && isObject(value) ? (member(value, onlyField) ?? null) : value);
  }

  /** `7` is the text "7" where the schema takes that, and otherwise a number. */
  function bytesOf(text: string): Buffer | undefined {
    for (const part of [text, tryParseJson(text) ?? text]) {
      const value = onlyField === undefined ? part : { [onlyField]: part };
      try {
        if (accepts(schema, value)) return codec ? codec.write(value) : Buffer.from(stringifyJson(value));
      } catch (error) {
        if (!isFormatError(error)) throw error;
      }
    }
    return undefined;
  }

  function valueIn(bytes: Buffer): Json {
    const value = codec ? codec.read(bytes) : tryParseJson(bytes.toString());
    if (value === undefined) throw new FormatError('it is not JSON');
    if (!accepts(schema, value)) throw new FormatError(`${stringifyJson(value)} does not fit the schema`);
    return value;
  }

  return {
    ...keySchema,
    format,
    textOf,
    respelt(text) {
      const bytes = bytesOf(text);
      return bytes && textOf(valueIn(bytes));
    },
    write(text) {
      const bytes = bytesOf(text);
      if (bytes) return bytes;
      const remedy =
        fields.length > 1
          ? `A key of several fields is a JSON object with ${fields.join(', ')}. Write it so in steps, and point the contract's "key" at such an object.`
          : 'Give the key and the field that the contract\'s "key" points at the same type.';
      throw new SetupError(`the key ${JSON.stringify(text)} does not fit "keySchema"`, remedy, at);
    },
    read(bytes) {
      try {
        return { key: textOf(valueIn(bytes)) };
      } catch (error) {
        if (!isFormatError(error)) throw error;
        return { keyProblem: error.message };
      }
    },
  };
});
