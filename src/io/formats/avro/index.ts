import { type AvroType, avroDocument } from '../../../contract/schema/avro/types.ts';
import { nativesOf } from '../../../contract/schema/native/native.ts';
import { memo, memoByPair } from '../../../core/json/memo.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import type { Format, SchemaContext } from '../format.ts';
import { FormatError } from '../format-error.ts';
import { lengthPrefixIn } from '../framing.ts';
import { misframed, PREFIX_BYTES, schemaOf, withId, withUnknownId } from '../registry/framing.ts';
import { registerAvro } from '../registry/schemas.ts';
import { avroAsJson } from './as-json.ts';
import { Cursor } from './binary.ts';
import { READING_CONTAINER, writingContainer } from './container.ts';
import { writeAsAnyWriter } from './newer-writer.ts';
import { readAvro } from './read.ts';
import { writeAvro } from './write.ts';

export const avro: Format = {
  name: 'avro',
  title: 'Avro',
  about: `
    The contract's schemas are \`.avsc\` files. On stdio and in files, messages are in an object container
    file; \`deflate\` and \`snappy\` are read too. With \`avro:uint32\` or \`avro:varint\`, each message
    follows its length instead. A container file named \`.avro\` serves as examples or traffic for any
    stage.

    - A \`long\` or a \`decimal\` is a number with every digit, and may be written as a string. With a
      \`decimal\` in the input, \`numbers\` is \`exact\`.
    - A \`float\` is compared as a float. \`"NaN"\`, \`"Infinity"\` and \`"-Infinity"\` are strings.
    - \`bytes\` and \`fixed\` are base64. Dates and times are ISO 8601 text, or the number on the wire.
    - A union is its plain value, or \`{"string": "a"}\`. Records that have the same fields need that form.
    - You may leave out a field that has a default, and rules then see the default.

    With a registry, some messages come from a newer writer. The extra field must be kept only if the
    contract has no \`output\` and the stage changes nothing; such a stage should forward the bytes. An
    unknown enum symbol is a bad line. If your writers are never newer, waive \`unknown-fields\` or
    \`unknown-enum\`.

    For \`diff\` and \`fits\`, Avro's own rules of resolution decide. Another unit of time, or another scale
    of a decimal, is breaking too.`,
  binary: true,
  framing: 'uint32',
  contentType: 'avro/binary',
  schemaFile: 'FILE.avsc',
  parseArgument: lengthPrefixIn,
  meaninglessAsInput: { escapes: 'Avro has no escapes' },

  delimiter(context) {
    if (!isContainer(context)) return undefined;
    return context.isInput && typeIn(context) ? writingContainer(ownType(context)) : READING_CONTAINER;
  },

  spelling(context) {
    const type = typeIn(context);
    // What comes from a container file may have any writer's schema, so it is written anew.
    if (context.isFile || (isContainer(context) && !context.isInput)) return 'from a container';
    return context.hasRegistry || !type ? '' : `${registerAvro(type).id} ${isContainer(context)}`;
  },

  encode(value, context) {
    const type = ownType(context);
    if (context.hasRegistry) {
      const [writer, bytes] = writeAsAnyWriter(type, value);
      return withId(registerAvro(writer), bytes);
    }
    const bytes = writeAvro(type, value, ({ kind }) => kind === 'record' && Boolean(context.dropsUnknown));
    return isContainer(context) ? withId(registerAvro(type), bytes) : bytes;
  },

  decode(bytes, context) {
    const cursor = new Cursor(bytes);
    const value = readAvro(cursor, readWriter(cursor, context), typeIn(context), context.isFile);
    if (cursor.left > 0) throw new FormatError('it goes on after the end of the message');
    return value;
  },

  asJson(bytes, context) {
    const reader = typeIn(context);
    const cursor = new Cursor(bytes);
    return reader && avroAsJson(cursor, readWriter(cursor, context), reader, context.isFile);
  },

  forward(bytes, from, to) {
    const type = ownType(to);
    const cursor = new Cursor(bytes);
    if (!isWrittenAlike(readWriter(cursor, from), type)) return undefined;
    // A container leaves the id of each message out.
    if (isContainer(from) && isContainer(to)) return bytes;
    const body = cursor.take(cursor.left);
    return to.hasRegistry || isContainer(to) ? withId(registerAvro(type), body) : body;
  },

  spoil(message, context) {
    // No reader of a container file can find its way past a damaged block.
    if (isContainer(context)) return [];
    const cut = message.length > 1 ? [message.subarray(0, -1)] : [];
    return context.hasRegistry ? [...misframed(message), withUnknownId(message), ...cut] : cut;
  },
};

function isContainer({ isStream, hasRegistry, argument }: SchemaContext): boolean {
  return Boolean(isStream && !hasRegistry && argument === undefined);
}

/** Moves past the id of the writer's schema, if the message has one. */
function readWriter(cursor: Cursor, context: SchemaContext): AvroType {
  if (!context.hasRegistry && !isContainer(context)) return ownType(context);
  const schema = schemaOf(cursor.bytes, 'AVRO');
  cursor.skip(PREFIX_BYTES);
  return schema.avro ?? ownType(context);
}

/** Writers often leave the logical types out of a file's schema. A file that names other ones cannot be read at all. */
const isWrittenAlike = memoByPair(
  (one: AvroType, other: AvroType) =>
    stringifyJson(avroDocument(one, true)) === stringifyJson(avroDocument(other, true)),
);

const typeIn = memo(({ schema }: SchemaContext): AvroType | undefined => {
  const [native] = nativesOf(schema);
  return native?.format === 'avro' ? native.type : undefined;
});

function ownType(context: SchemaContext): AvroType {
  const type = typeIn(context);
  if (type) return type;
  throw new FormatError('there is no Avro schema for it');
}
