// From the text of one .proto file to its descriptor, in the JSON form of descriptor.proto.
import type { JsonObject, JsonValue } from '@bufbuild/protobuf';
import type { FileDescriptorProto } from '@bufbuild/protobuf/wkt';
import type { Enum, Field, MapField, NamespaceBase, ReflectionObject, Type } from 'protobufjs';
import { lineAt, withoutComments } from '../../files/read.ts';
import { type Location, SetupError } from '../../files/setup-error.ts';
import { parser, runtime, wellKnown } from './libraries.ts';

export interface ParsedProto {
  /** The types of its fields are still as they were written. */
  descriptor: FileDescriptorProto;
  /** By the full name of a message or a field. */
  comments: Map<string, string>;
}

export function parseProto(name: string, text: string, file: string): ParsedProto {
  const library = parser();
  const { root, package: namespace, imports = [], weakImports = [] } = parseText(text, file);
  const [, keyword, version] = /^\s*(syntax|edition)\s*=\s*["'](\w+)/m.exec(withoutComments(text)) ?? [];
  const comments = new Map<string, string>();

  function noteComment({ fullName, comment }: ReflectionObject): void {
    if (comment) comments.set(fullName.slice(1), comment);
  }

  const messagesOf = ({ nestedArray }: NamespaceBase): JsonObject[] =>
    nestedArray.filter((each) => each instanceof library.Type).map(messageOf);
  const enumsOf = ({ nestedArray }: NamespaceBase): JsonObject[] =>
    nestedArray.filter((each) => each instanceof library.Enum).map(enumOf);

  function messageOf(type: Type): JsonObject {
    noteComment(type);
    const fields = type.fieldsArray.filter((field) => !field.declaringField);
    const isSynthetic = ({ fieldsArray }: Type['oneofsArray'][number]): number =>
      Number(Boolean(fieldsArray[0]?.options?.proto3_optional));
    // The oneofs that stand for `optional` must come last.
    const oneofs = type.oneofsArray.toSorted((a, b) => isSynthetic(a) - isSynthetic(b));
    const maps = fields.filter(({ map }) => map) as unknown as MapField[];
    return {
      name: type.name,
      field: fields.map((field) => {
        noteComment(field);
        return { ...fieldOf(field), ...(field.partOf && { oneofIndex: oneofs.indexOf(field.partOf) }) };
      }),
      // Entries come last, so that a nested message has the same index for clients that do not count them.
      nestedType: [...messagesOf(type), ...maps.map(entryOf)],
      enumType: enumsOf(type),
      oneofDecl: oneofs.map((oneof) => ({ name: oneof.name })),
      reservedRange: rangesIn(type.reserved, 1),
      extensionRange: rangesIn(type.extensions, 1),
      ...optionsOf(type),
    };
  }

  const scope = namespace ? root.define(namespace) : root;
  const json = {
    name,
    ...(namespace && { package: namespace }),
    dependency: [...imports, ...weakImports],
    messageType: messagesOf(scope),
    enumType: enumsOf(scope),
    ...(keyword === 'edition'
      ? { syntax: 'editions', edition: `EDITION_${version}` }
      : { syntax: version ?? 'proto2' }),
    ...optionsOf(scope),
  };
  const descriptor = runtime().fromJson(wellKnown().FileDescriptorProtoSchema, json, {
    ignoreUnknownFields: true,
  });
  return { descriptor, comments };
}

function fieldOf(field: Field): JsonObject {
  const { name, id, options = {}, parent } = field;
  const { rule } = field as { rule?: string };
  const isGroup = (parent?.get(field.type) as { group?: boolean } | null)?.group;
  return {
    name,
    number: id,
    jsonName: options.json_name ?? camelCase(name),
    label: `LABEL_${field.map ? 'REPEATED' : (rule ?? 'optional').toUpperCase()}`,
    ...typeOf(field.map ? entryName(field) : field.type),
    ...(isGroup && { type: 'TYPE_GROUP' }),
    ...(options.default !== undefined && {
      defaultValue: String(options.default).replace('Infinity', 'inf').replace('NaN', 'nan'),
    }),
    ...(options.proto3_optional && { proto3Optional: true }),
    ...optionsOf(field),
  };
}

function typeOf(name: string): JsonObject {
  return Object.hasOwn(parser().types.basic, name)
    ? { type: `TYPE_${name.toUpperCase()}` }
    : { typeName: name };
}

function entryOf(map: MapField): JsonObject {
  return {
    name: entryName(map),
    field: [
      { name: 'key', number: 1, label: 'LABEL_OPTIONAL', ...typeOf(map.keyType) },
      { name: 'value', number: 2, label: 'LABEL_OPTIONAL', ...typeOf(map.type) },
    ],
    options: { mapEntry: true },
  };
}

function entryName({ name }: ReflectionObject): string {
  return `${camelCase(`_${name}`)}Entry`;
}

function camelCase(name: string): string {
  return name.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase());
}

function enumOf(type: Enum): JsonObject {
  const value = Object.entries(type.values).map(([name, number]) => ({ name, number }));
  return { name: type.name, value, reservedRange: rangesIn(type.reserved, 0), ...optionsOf(type) };
}

/** A message's ranges end after their last number, and an enum's end on it. */
function rangesIn(written: (number[] | string)[] | undefined, past: number): JsonValue[] {
  return (written ?? []).flatMap((range) =>
    typeof range === 'string' ? [] : [{ start: range[0] as number, end: (range[1] as number) + past }],
  );
}

/** Only the options that bear on the wire. */
function optionsOf({ options = {} }: ReflectionObject): JsonObject {
  const kept = Object.entries(options).filter(([name]) =>
    ['packed', 'allow_alias', 'features'].includes(name),
  );
  return kept.length > 0 ? { options: Object.fromEntries(kept) } : {};
}

function parseText(text: string, file: string): ReturnType<ReturnType<typeof parser>['parse']> {
  try {
    return parser().parse(text, { keepCase: true, alternateCommentMode: true });
  } catch (error) {
    const { message } = error as Error;
    const problem = `this is not valid Protobuf: ${message.replace(/ \(line \d+\)/, '')}`;
    const remedy = /duplicate|reserved/.test(message)
      ? 'Give it a name and a number that nothing else there has, and that are not reserved.'
      : 'Check the syntax here and at the end of the line before.';
    throw new SetupError(problem, remedy, { file, line: lineOfError(text, message) });
  }
}

/** The parser gives no line for a name or a number that is taken, so look for the shortest start of the text that fails alike. */
function lineOfError(text: string, message: string): number {
  const stated = /line (\d+)\)/.exec(message)?.[1];
  if (stated) return Number(stated);
  const lines = withoutComments(text).split('\n');
  const failsAlike = (count: number): boolean => {
    const start = lines.slice(0, count).join('\n');
    const open = start.split('{').length - start.split('}').length;
    try {
      parser().parse(start + '}'.repeat(Math.max(0, open)), { keepCase: true });
      return false;
    } catch (error) {
      return (error as Error).message === message;
    }
  };
  let [low, high] = [1, lines.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (failsAlike(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Where the pattern first matches outside a comment. */
export function locateIn(text: string, file: string, pattern: string): Location {
  return { file, line: lineAt(text, Math.max(0, withoutComments(text).search(new RegExp(pattern)))) };
}
