// The schemas of the registry that we play, by id. The formats and the registry's server share them.
import { createHash } from 'node:crypto';
import { locatingSyntaxErrors } from '../../../contract/files/data-file.ts';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { type AvroNames, parseAvro } from '../../../contract/schema/avro/parse.ts';
import { type AvroType, avroDocument } from '../../../contract/schema/avro/types.ts';
import { asDocument } from '../../../contract/schema/document.ts';
import { nativesOf } from '../../../contract/schema/native/native.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { compileProto, type ProtoFile, wellKnownFile } from '../../../contract/schema/protobuf/compile.ts';
import { runtime, wellKnown } from '../../../contract/schema/protobuf/libraries.ts';
import { memo } from '../../../core/json/memo.ts';
import { parseJson } from '../../../core/json/parse.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';

export const SCHEMA_TYPES = ['AVRO', 'JSON', 'PROTOBUF'] as const;
export type SchemaType = (typeof SCHEMA_TYPES)[number];

export interface Registered {
  id: number;
  type: SchemaType;
  text: string;
  references: SchemaReference[];
  avro?: AvroType;
  /** The Avro types that it declares, for the schemas that refer to it. */
  names?: AvroNames;
  protobuf?: ProtoFile;
}

export interface SchemaReference {
  name: string;
  subject: string;
  schema: Registered;
}

export const UNUSED_ID = 2 ** 31 - 1;
const FILE = 'the schema';
const byId = new Map<number, Registered>();
/** The contracts' Protobuf files by name. Clients take some, such as `google/type/money.proto`, to be known already. */
const contractsFiles = new Map<string, ProtoFile>();

export function schemaWithId(id: number): Registered | undefined {
  return byId.get(id);
}

/** An id is a hash of the schema, so that it is the same in every run and in every process. */
function register(schema: Omit<Registered, 'id'>): Registered {
  const identity = ({ type, text, references }: Omit<Registered, 'id'>): string =>
    JSON.stringify([type, text, references.map((each) => [each.name, each.schema.id])]);
  let id = createHash('sha256').update(identity(schema)).digest().readUInt32BE() % UNUSED_ID;
  while (id === 0 || (byId.has(id) && identity(byId.get(id) as Registered) !== identity(schema)))
    id = (id + 1) % UNUSED_ID;
  if (!byId.has(id)) byId.set(id, { ...schema, id });
  return byId.get(id) as Registered;
}

export const registerAvro = memo(
  (avro: AvroType): Registered =>
    register({ type: 'AVRO', text: stringifyJson(avroDocument(avro)), references: [], avro }),
);

/** Each import is a reference, under the subject that Confluent's clients give it: its name. */
export const registerProtobuf: (file: ProtoFile) => Registered = memo((protobuf) => {
  const references = protobuf.imports
    .filter(({ text }) => text !== undefined)
    .map((file) => {
      const { name } = file.descriptor;
      contractsFiles.set(name, file);
      return { name, subject: name, schema: registerProtobuf(file) };
    });
  return register({ type: 'PROTOBUF', text: protobuf.text ?? '', references, protobuf });
});

const registerKeywords = memo((schema: Keywords) =>
  register({ type: 'JSON', text: stringifyJson(asDocument(schema)), references: [] }),
);
const ANYTHING: Keywords = {};

export function registerJson(schema: SchemaNode | undefined): Registered {
  return registerKeywords(typeof schema === 'object' ? schema : ANYTHING);
}

/** A contract's schema as the registry holds it for a wire in this format, if it can. */
export function registerForWire(format: string, schema: SchemaNode | undefined): Registered | undefined {
  if (format === 'json') return registerJson(schema);
  const native = nativesOf(schema).find((each) => each.format === format);
  return native && (native.format === 'avro' ? registerAvro(native.type) : registerProtobuf(native.file));
}

/** A schema as a client sends it. Throws a `SetupError` if it is not valid. */
export function registerText(type: SchemaType, text: string, references: SchemaReference[]): Registered {
  if (type === 'PROTOBUF')
    return register({ type, text, references, protobuf: protoFileIn(text, references) });
  const value = locatingSyntaxErrors(text, FILE, parseJson);
  if (type === 'JSON') return register({ type, text, references });
  const names: AvroNames = new Map(references.flatMap(({ schema }) => [...(schema.names ?? [])]));
  const avro = parseAvro({ file: FILE, value, locate: () => ({ file: FILE }) }, [], names);
  return Object.assign(register({ type, text: stringifyJson(value), references, avro }), { names });
}

/** Some clients send the text of a file, and others its descriptor in base64. */
function protoFileIn(text: string, references: SchemaReference[]): ProtoFile {
  const importOf = (name: string): ProtoFile | undefined => {
    const file = references.find((each) => each.name === name)?.schema.protobuf;
    if (!file) return wellKnownFile(name) ?? contractsFiles.get(name);
    return { ...file, descriptor: { ...file.descriptor, name } };
  };
  if (!/^[A-Za-z0-9+/]+=*$/.test(text)) return compileProto('default', text, FILE, importOf);
  try {
    const descriptor = runtime().fromBinary(
      wellKnown().FileDescriptorProtoSchema,
      Buffer.from(text, 'base64'),
    );
    return { descriptor, imports: descriptor.dependency.flatMap((name) => importOf(name) ?? []) };
  } catch (error) {
    throw new SetupError(
      `this is no file descriptor: ${(error as Error).message}`,
      'Send the text of the file.',
    );
  }
}
