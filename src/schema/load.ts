import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type DataFile, readDataFile } from '../files/data-file.ts';
import { displayPath, type Location, SetupError } from '../files/setup-error.ts';
import { type Path, valueAt } from '../json/pointer.ts';
import type { Json } from '../json/value.ts';
import { Library, type SchemaFolders } from './library.ts';
import type { SchemaNode } from './node.ts';
import { normalise } from './normalise.ts';

export interface LoadOptions {
  folders?: SchemaFolders;
  namedAt?: Location;
}

/** Loads `FILE` or `FILE#/pointer`, in JSON or YAML. */
export function loadSchemaFile(address: string, folder: string, options: LoadOptions = {}): SchemaNode {
  const [name = '', fragment = ''] = address.split(/#(.*)/s);
  const file = resolve(folder, name);
  const library = new Library(options.folders ?? {});
  const document = library.add(readDataFile(file, options.namedAt), pathToFileURL(file).href, 'any');
  const site = library.fragment(document, fragment);
  if (site) return normalise(site, library);
  const problem = `${displayPath(file)} has nothing at #${fragment}`;
  throw new SetupError(problem, 'Check the spelling after "#".', options.namedAt);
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
