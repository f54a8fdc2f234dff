import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Path, parsePointer, valueAt } from '../../core/json/pointer.ts';
import { type Json, member } from '../../core/json/value.ts';
import { type DataFile, readDataFile } from '../files/data-file.ts';
import { displayPath, type Location, SetupError } from '../files/setup-error.ts';
import { payloadsAt } from './asyncapi.ts';
import { headersOfMessage } from './asyncapi-headers.ts';
import { payloadSchemaOf } from './header-schemas.ts';
import { Library, type LocatedSchema, type SchemaFolders } from './library.ts';
import { avroPayload, isNativeFile, loadNative } from './native/load.ts';
import type { SchemaNode } from './node.ts';
import { normalise } from './normalise.ts';
import { isPact, pactMessages } from './pact.ts';

export interface LoadOptions {
  folders?: SchemaFolders;
  namedAt?: Location;
}

/** Loads `FILE` or `FILE#/pointer`, in JSON or YAML, or `FILE#Name` in Avro or Protobuf. */
export function loadSchemaFile(address: string, folder: string, options: LoadOptions = {}): SchemaNode {
  const [name = '', fragment = ''] = address.split(/#(.*)/s);
  const file = resolve(folder, name);
  if (isNativeFile(file)) return loadNative(file, fragment, options.folders ?? {}, options.namedAt);
  const source = readDataFile(file, options.namedAt);
  if (isPact(source.value)) return anyOf(pactMessages(source).map(({ schema }) => schema));
  const library = new Library(options.folders ?? {});
  const document = library.add(source, pathToFileURL(file).href, 'any');
  // In an API's description, the way to a schema often leads through a $ref.
  const step = (site: LocatedSchema | undefined, key: string): LocatedSchema | undefined =>
    site && (library.child(site, key) ?? library.child(library.dereferenced(site), key));
  const site =
    library.fragment(document, fragment) ??
    (fragment.startsWith('/') ? parsePointer(fragment).reduce(step, document) : undefined);
  if (!site)
    throw new SetupError(
      `${displayPath(file)} has nothing at #${fragment}`,
      'Check the spelling after "#". A "/" inside a key is written ~1.',
      options.namedAt,
    );
  const isKind = (key: string): boolean => typeof member(source.value, key) === 'string';
  if (isKind('asyncapi'))
    return payloadSchemaOf(
      payloadsAt(site, fragment, library).map(({ message, ...payload }) => ({
        payload: (message && avroPayload(message, payload, library)) ?? normalise(payload, library),
        headers: message
          ? headersOfMessage(message, library, String(member(source.value, 'asyncapi')))
          : true,
      })),
    );
  if (
    (isKind('openapi') || isKind('swagger')) &&
    !/\/(schemas?|definitions)(\/.|$)/.test(fragment.replace(/^\/components\/schemas$/, ''))
  ) {
    throw new SetupError(
      `#${fragment} of ${displayPath(file)} is not a schema`,
      'Point at one, as in #/components/schemas/Order.',
      options.namedAt,
    );
  }
  return normalise(site, library);
}

function anyOf(schemas: SchemaNode[]): SchemaNode {
  return schemas.length === 1 ? (schemas[0] as SchemaNode) : { anyOf: schemas };
}

/** Loads what stands at `path` in a file: the name of a schema file, or a schema written in place. */
export function loadSchemaAt(source: DataFile, path: Path, folders: SchemaFolders = {}): SchemaNode {
  const value = valueAt(source.value, path);
  if (typeof value === 'string') {
    return loadSchemaFile(value, dirname(source.file), { folders, namedAt: source.locate(path) });
  }
  const library = new Library(folders);
  return normalise(library.add(source, pathToFileURL(source.file).href, 'any', path), library);
}

/** Loads a schema that is no file of its own, such as a doc string. */
export function loadSchemaValue(value: Json, at: Location, folders: SchemaFolders = {}): SchemaNode {
  return loadSchemaAt({ file: at.file, value, locate: () => at }, [], folders);
}
