import { dirname } from 'node:path';
import { member } from '../../../core/json/value.ts';
import { type DataFile, readDataFile } from '../../files/data-file.ts';
import { readText } from '../../files/read.ts';
import { displayPath, type Location, SetupError } from '../../files/setup-error.ts';
import { suggest } from '../../files/suggest.ts';
import { avroFilesNear, declaresName } from '../avro/files.ts';
import { avroAsJsonSchema } from '../avro/json-schema.ts';
import { type AvroNames, parseAvro } from '../avro/parse.ts';
import { shortName } from '../avro/types.ts';
import type { Library, LocatedSchema, SchemaFolders } from '../library.ts';
import type { Keywords } from '../node.ts';
import { compileProtoFile, describedFile, messagesIn } from '../protobuf/compile.ts';
import { protobufAsJsonSchema } from '../protobuf/json-schema.ts';
import { withNative } from './native.ts';

export function isNativeFile(file: string): boolean {
  return /\.(avsc|proto)$/i.test(file);
}

/** The other files that an Avro or Protobuf file may take types from. None for any other file. */
export function partsOfNative(file: string, folders: SchemaFolders): string[] {
  if (/\.avsc$/i.test(file)) return avroFilesNear(dirname(file));
  return isNativeFile(file) ? (compileProtoFile(file, readText(file), folders).paths ?? []) : [];
}

/** A payload of an AsyncAPI file that is in Avro. Undefined for any other, and for a `$ref` to a `.avsc` file. */
export function avroPayload(
  holder: LocatedSchema,
  payload: LocatedSchema,
  library: Library,
): Keywords | undefined {
  const [address = ''] = String(member(payload.value, '$ref')).split('#');
  if (!/avro/.test(String(member(holder.value, 'schemaFormat'))) || isNativeFile(address)) return undefined;
  const { source, path } = library.dereferenced(payload);
  return loadAvro(source, path);
}

/** `name` is what follows the `#`: one of the types that the file declares. */
export function loadNative(file: string, name: string, folders: SchemaFolders, namedAt?: Location): Keywords {
  return /\.avsc$/i.test(file)
    ? loadAvro(readDataFile(file, namedAt), [], name, namedAt)
    : loadProtobuf(file, name, folders, namedAt);
}

/** A name that the schema does not declare is looked for in the `.avsc` files near it. */
function loadAvro(source: DataFile, path: readonly string[], name = '', namedAt?: Location): Keywords {
  const names: AvroNames = new Map();
  const parsed = new Set([source.file]);
  const declareNearby = (wanted: string): void => {
    const file = avroFilesNear(dirname(source.file)).find(
      (each) => !parsed.has(each) && declaresName(each, wanted),
    );
    if (!file) return;
    parsed.add(file);
    parseAvro(readDataFile(file), [], names, declareNearby);
  };
  const whole = parseAvro(source, path, names, declareNearby);
  const type = name ? chosen(names, name, source.file, namedAt) : whole;
  return withNative({ format: 'avro', type }, (how) => avroAsJsonSchema(type, how));
}

function loadProtobuf(path: string, name: string, folders: SchemaFolders, namedAt?: Location): Keywords {
  const file = compileProtoFile(path, readText(path, namedAt), folders);
  const described = describedFile(file);
  const all = new Map(messagesIn(described).map((each) => [each.typeName, each]));
  const [first, second] = described.messages;
  if (!first || (!name && second))
    throw new SetupError(
      `${displayPath(path)} has ${first ? 'several messages' : 'no message'}`,
      first
        ? `Name one after "#". ${suggest('', [...all.keys()])}`
        : 'Name the file that declares the message.',
      namedAt,
    );
  const message = name ? chosen(all, name, path, namedAt) : first;
  return withNative({ format: 'protobuf', message, file }, (how) => protobufAsJsonSchema(message, file, how));
}

/** By its full name, or by a short name that only one type has. */
function chosen<Type>(all: Map<string, Type>, name: string, file: string, namedAt?: Location): Type {
  const alike = [...all].filter(([each]) => shortName(each) === name);
  const type = all.get(name.replace(/^\./, '')) ?? (alike.length === 1 ? alike[0]?.[1] : undefined);
  if (type) return type;
  throw new SetupError(`${displayPath(file)} has no type "${name}"`, suggest(name, [...all.keys()]), namedAt);
}
