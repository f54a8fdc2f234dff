import type { DescFile, DescMessage } from '@bufbuild/protobuf';
import type { DescriptorProto } from '@bufbuild/protobuf/wkt';
import { nativesOf } from '../../../contract/schema/native/native.ts';
import { describedFile, messagesIn, type ProtoFile } from '../../../contract/schema/protobuf/compile.ts';
import { protobufIncompatibilities } from '../../../contract/schema/protobuf/evolution.ts';
import { memo, memoByPair } from '../../../core/json/memo.ts';
import { formatPointer } from '../../../core/json/pointer.ts';
import { Cursor, long } from '../avro/binary.ts';
import type { Format, SchemaContext } from '../format.ts';
import { FormatError } from '../format-error.ts';
import { lengthPrefixIn } from '../framing.ts';
import { misframed, PREFIX_BYTES, withId, withoutId } from '../registry/framing.ts';
import { registerProtobuf } from '../registry/schemas.ts';
import { readProtobuf } from './read.ts';
import { writeProtobuf } from './write.ts';

/** Field 1000, which says that it has 20 bytes and has two. A message that is merely cut may well be valid. */
const CUT_FIELD = Buffer.of(0xc2, 0x3e, 20, 0x61, 0x62);
/** No field has the wire type 7. */
const NO_FIELD = Buffer.of(0x0f, 0x01);

export const protobuf: Format = {
  name: 'protobuf',
  title: 'Protobuf',
  about: `
    The contract's schemas are messages of \`.proto\` files, in proto2, proto3 or an edition. On stdio and
    in files, each message follows its length as a varint, or with \`protobuf:uint32\` in four bytes. A
    delimited file named \`.pb\`, \`.binpb\` or \`.bin\` serves as examples or traffic for any stage.

    - Fields have the names in the file. Integers keep every digit, \`bytes\` are base64, and well-known
      types are as in Protobuf's JSON.
    - A plain field is always present, as \`0\`, \`""\` or \`[]\`. A message, an \`optional\` field or a
      member of a \`oneof\` is absent until set.
    - An enum value with no name is its number, and must pass through.
    - A field that the schema lacks, or an extension, is under its number: \`"#99": "text"\`. It must pass
      through if its message comes out as the same type.

    For \`diff\` and \`fits\`, adding, removing or renaming a field is compatible, as is a wider type with
    the same encoding, or one value becoming \`repeated\`. These are breaking: another number or encoding, a
    narrower type, \`repeated\` becoming one value, two fields moved into a \`oneof\`, a new \`required\`
    field, fewer values in a closed enum, and using a reserved number. Removing a field without reserving
    its number is breaking under \`--strict\`.`,
  binary: true,
  framing: 'varint',
  contentType: 'application/x-protobuf',
  schemaFile: 'FILE.proto#package.Message',
  parseArgument: lengthPrefixIn,
  meaninglessAsInput: { escapes: 'Protobuf has no escapes' },

  encode(value, context) {
    const { message, file } = nativeIn(context) ?? noSchema();
    const bytes = writeProtobuf(message, value);
    return context.hasRegistry ? withId(registerProtobuf(file), indexesOf(message), bytes) : bytes;
  },

  decode(bytes, context) {
    const reader = nativeIn(context)?.message;
    if (!context.hasRegistry) return readProtobuf(reader ?? noSchema(), bytes);
    const [schema, rest] = withoutId(bytes, 'PROTOBUF');
    const cursor = new Cursor(rest);
    const writer = messageAt(cursor, schema.protobuf as ProtoFile);
    const problem = writer && reader && whyUnreadable(writer, reader);
    if (problem) throw new FormatError(problem);
    // Numbers decide what a consumer gets, so the contract's names are the ones to use.
    return readProtobuf(reader ?? writer ?? noSchema(), cursor.take(cursor.left));
  },

  spoil(message, context) {
    const damaged = [CUT_FIELD, NO_FIELD].map((end) => Buffer.concat([message, end]));
    const { message: type } = nativeIn(context) ?? noSchema();
    return context.hasRegistry
      ? [...misframed(message, PREFIX_BYTES + indexesOf(type).length), ...damaged]
      : damaged;
  },
};

function nativeIn({ schema }: SchemaContext): { message: DescMessage; file: ProtoFile } | undefined {
  return nativesOf(schema).find((native) => native.format === 'protobuf');
}

function noSchema(): never {
  throw new FormatError('there is no Protobuf schema for it');
}

/** Confluent's way to say which message of a file this is: a count and an index for each level, or just 0 for the first. */
const indexesOf = memo((message: DescMessage): Buffer => {
  const indexes: number[] = [];
  for (let at: DescMessage | undefined = message; at; at = at.parent)
    indexes.unshift((at.parent?.proto.nestedType ?? at.file.proto.messageType).indexOf(at.proto));
  return String(indexes) === '0' ? long(0) : Buffer.concat([indexes.length, ...indexes].map(long));
});

/** Undefined if the file cannot be compiled, for lack of an import that its client did not register. */
function messageAt(cursor: Cursor, file: ProtoFile): DescMessage | undefined {
  const count = cursor.count();
  let found: DescriptorProto | undefined = count === 0 ? file.descriptor.messageType[0] : undefined;
  for (let level = 0; level < count && (found || level === 0); level++)
    found = (found?.nestedType ?? file.descriptor.messageType)[cursor.count()];
  if (!found) throw new FormatError('the indexes after its schema id name no message of that schema');
  return messagesOf(file).find(({ proto }) => proto === found);
}

const messagesOf = memo((file: ProtoFile): DescMessage[] => {
  try {
    return messagesIn(describedFile(file));
  } catch {
    return [];
  }
});

const whyUnreadable = memoByPair((writer: DescMessage, reader: DescMessage): string | undefined => {
  const hasReaders = (file: DescFile): boolean =>
    messagesIn(file).some(({ typeName }) => typeName === reader.typeName);
  if (writer.typeName !== reader.typeName && hasReaders(writer.file))
    return `its indexes name the message ${writer.typeName}, and not ${reader.typeName}`;
  const [first] = protobufIncompatibilities(writer, reader, { from: 'its schema', to: 'the contract' });
  return (
    first &&
    `its schema does not fit at ${formatPointer(first.path) || 'the top'}. ${first.words.replace(/\.$/, '')}`
  );
});
