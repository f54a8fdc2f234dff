// Finds a .proto file's imports, and resolves the names of its types.
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { DescFile, DescMessage } from '@bufbuild/protobuf';
import type { DescriptorProto, EnumDescriptorProto, FileDescriptorProto } from '@bufbuild/protobuf/wkt';
import { memo } from '../../../core/json/memo.ts';
import { readText } from '../../files/read.ts';
import { type Location, SetupError } from '../../files/setup-error.ts';
import { suggest } from '../../files/suggest.ts';
import type { SchemaFolders } from '../library.ts';
import { runtime, wellKnown } from './libraries.ts';
import { locateIn, parseProto } from './parse.ts';

export interface ProtoFile {
  descriptor: FileDescriptorProto;
  imports: ProtoFile[];
  /** Absent for a well-known file, and for one that came as a descriptor. */
  text?: string;
  comments?: Map<string, string>;
  /** The files that it was read from. */
  paths?: string[];
}

type Declaration = DescriptorProto | EnumDescriptorProto;

/** Files that give only options, which do not bear on the wire. A project seldom has its own copy. */
const OPTIONS_ONLY =
  /^(google\/api\/|(buf\/)?validate\/|protoc-gen-|confluent\/meta\.proto)|(^|\/)(gogo|scalapb|nanopb)\.proto$/;
const GREATEST_FIELD_NUMBER = 2 ** 29 - 1;

/** An import is looked for in the folders that the contract maps, then beside the file, and then in each folder above it. */
export function compileProtoFile(root: string, rootText: string, folders: SchemaFolders): ProtoFile {
  const compiled = new Map<string, ProtoFile | 'open'>();

  function compile(name: string, path: string, text: string): ProtoFile {
    compiled.set(path, 'open');
    const file = compileProto(name, text, path, (imported, at) => {
      const found = findImport(imported, dirname(path), folders);
      const known = found && compiled.get(found);
      if (known === 'open')
        throw new SetupError(`"${imported}" imports itself`, 'Break the circle of imports.', at);
      return found ? known || compile(imported, found, readText(found, at)) : undefined;
    });
    compiled.set(path, file);
    return file;
  }
  return Object.assign(compile(basename(root), root, rootText), { paths: [...compiled.keys()] });
}

function findImport(name: string, folder: string, folders: SchemaFolders): string | undefined {
  const candidates = Object.entries(folders)
    .filter(([prefix]) => name.startsWith(prefix))
    .map(([prefix, copy]) => join(copy, name.slice(prefix.length)));
  for (let at = folder; at !== dirname(at); at = dirname(at)) candidates.push(join(at, name));
  return candidates.find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

export function compileProto(
  name: string,
  text: string,
  path: string,
  load: (name: string, at: Location) => ProtoFile | undefined,
): ProtoFile {
  const { descriptor, comments } = parseProto(name, text, path);
  const locate = (pattern: string): Location => locateIn(text, path, pattern);
  const imports = descriptor.dependency.flatMap((imported) => {
    const at = locate(`["']${imported.replace(/\W/g, '.')}["']`);
    const file = wellKnownFile(imported) ?? (OPTIONS_ONLY.test(imported) ? [] : load(imported, at));
    if (file) return file;
    const remedy = `Put it beside this file or in a folder above, or map its folder in the contract: schemas: { "${imported.replace(/[^/]*$/, '')}": FOLDER }`;
    throw new SetupError(`there is no file "${imported}" to import`, remedy, at);
  });
  descriptor.dependency = imports.map((each) => each.descriptor.name);
  const file = { descriptor, imports, text, comments };
  link(file, locate);
  return file;
}

export function wellKnownFile(name: string): ProtoFile | undefined {
  if (!name.startsWith('google/protobuf/')) return undefined;
  const file = (wellKnown() as Record<string, unknown>)[
    `file_${name.replace(/\.proto$/, '').replaceAll('/', '_')}`
  ];
  return file ? fileOfLibrary(file as DescFile) : undefined;
}

const fileOfLibrary: (file: DescFile) => ProtoFile = memo(({ proto, dependencies }) => ({
  descriptor: proto,
  imports: dependencies.map(fileOfLibrary),
}));

/** The file and all that it imports, each once, with a file after its imports. */
export function withImports(file: ProtoFile): ProtoFile[] {
  return [...new Set([...file.imports.flatMap(withImports), file])];
}

export const describedFile = memo((file: ProtoFile): DescFile => {
  const set = runtime().create(wellKnown().FileDescriptorSetSchema, {
    file: withImports(file).map(({ descriptor }) => descriptor),
  });
  return runtime().createFileRegistry(set).getFile(file.descriptor.name) as DescFile;
});

export function messagesIn(parent: DescFile | DescMessage): DescMessage[] {
  return (parent.kind === 'file' ? parent.messages : parent.nestedMessages).flatMap((each) => [
    each,
    ...messagesIn(each),
  ]);
}

/** Each message and enum of a file, under its full name with a dot in front. */
function declarationsOf({ descriptor }: ProtoFile): [string, Declaration][] {
  const under = (scope: string, all: Declaration[]): [string, Declaration][] =>
    all.flatMap((each) => [
      [`${scope}.${each.name}`, each],
      ...('field' in each ? under(`${scope}.${each.name}`, [...each.nestedType, ...each.enumType]) : []),
    ]);
  return under(descriptor.package && `.${descriptor.package}`, [
    ...descriptor.messageType,
    ...descriptor.enumType,
  ]);
}

/** Gives each field the full name of its type, looking from the innermost scope outwards. */
function link(file: ProtoFile, locate: (pattern: string) => Location): void {
  const { MESSAGE, ENUM, GROUP } = wellKnown().FieldDescriptorProto_Type;
  const visible = new Map(withImports(file).flatMap(declarationsOf));
  for (const [scope, declaration] of declarationsOf(file)) {
    if ('value' in declaration && file.descriptor.syntax === 'proto3' && declaration.value[0]?.number !== 0)
      throw new SetupError(
        `the first value of the enum "${declaration.name}" is not 0`,
        'Add one, such as UNSPECIFIED = 0.',
        locate(`\\benum\\s+${declaration.name}\\b`),
      );
    for (const field of 'field' in declaration ? declaration.field : []) {
      const { name, number, typeName } = field;
      if (number < 1 || number > GREATEST_FIELD_NUMBER || (number >= 19_000 && number < 20_000))
        throw new SetupError(
          `a field cannot have the number ${number}`,
          `Use one from 1 to ${GREATEST_FIELD_NUMBER}, outside 19000 to 19999.`,
          locate(`\\b${name}\\s*=\\s*${number}\\b`),
        );
      if (!typeName) continue;
      const scopes = scope
        .split('.')
        .map((_, index, parts) => parts.slice(0, parts.length - index).join('.'));
      const fullName = [typeName, ...scopes.map((each) => `${each}.${typeName}`)].find((each) =>
        visible.has(each),
      );
      if (!fullName) {
        const known = [...visible]
          .filter(([, each]) => !each.name.endsWith('Entry'))
          .map(([each]) => each.slice(1));
        throw new SetupError(
          `there is no type "${typeName}"`,
          `Declare it, or import its file. ${suggest(typeName, [...known, 'string', 'int32', 'int64', 'double', 'bool', 'bytes'])}`,
          locate(`(?<![\\w.])${typeName}(\\s*>\\s*|\\s+)\\w+\\s*=`),
        );
      }
      field.typeName = fullName;
      if (field.type !== GROUP)
        field.type = 'field' in (visible.get(fullName) as Declaration) ? MESSAGE : ENUM;
    }
  }
}

/** Equal for two files whose messages have the same fields on the wire. */
export function messageShapes(file: ProtoFile): string {
  const shapes = declarationsOf(file).map(([name, declaration]) => {
    const fields = 'field' in declaration ? declaration.field : [];
    return `${name} ${fields.map(({ number, label, type }) => [number, label, type]).sort()}`;
  });
  return shapes.sort().join('\n');
}
