import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { unescape as unescaped } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { globSync } from 'tinyglobby';
import { formatPointer, type Path, parsePointer } from '../../core/json/pointer.ts';
import { isObject, type Json, member, members } from '../../core/json/value.ts';
import { confinedTo, refuseOutside } from '../files/confinement.ts';
import { type DataFile, readDataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { type Draft, draftOf, idOf } from './draft.ts';

/** A schema where it stands in its file. */
export interface LocatedSchema {
  source: DataFile;
  path: Path;
  value: Json;
  draft: Draft;
  resource: Resource;
}

/** The scope of one `$id`, or of one file. */
export interface Resource {
  uri: string;
  /** The scope around this one, in the same file. */
  outer?: Resource;
  anchors: Map<string, LocatedSchema>;
  /** `$recursiveAnchor` stands here under the empty name. */
  dynamicAnchors: Map<string, LocatedSchema>;
}

/** The folder that stands for each URL prefix. Nothing is ever fetched. */
export type SchemaFolders = Readonly<Record<string, string>>;

const MOST_HOPS = 50;
const HOLDS_DATA = new Set(['enum', 'const', 'default', 'examples', 'example']);
const HOLDS_NAMES = new Set([
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
  'schemas',
]);
const META_SCHEMA = /^https?:\/\/json-schema\.org\/(?:draft-0([467])\/schema|draft\/([\d-]+)\/([\w/-]+))$/;

/** Finds what a `$ref` names: in the same file, in a file beside it, by `$id`, or in a mapped folder. */
export class Library {
  private readonly byUri = new Map<string, LocatedSchema>();
  private readonly byValue = new WeakMap<object, LocatedSchema>();

  constructor(readonly folders: SchemaFolders) {}

  /** Takes in the schema at `path` of a file, as a document of its own. */
  add(source: DataFile, uri: string, draft: Draft, path: Path = []): LocatedSchema {
    const value = path.reduce<Json>((parent, key) => member(parent, key) ?? null, source.value);
    const site = this.index({ source, path, value, draft, resource: newResource(uri) }, false);
    this.byUri.set(uri, site);
    return site;
  }

  child(parent: LocatedSchema, ...keys: string[]): LocatedSchema | undefined {
    let site = parent;
    for (const key of keys) {
      const value = member(site.value, key);
      if (value === undefined) return undefined;
      site = (isObject(value) && this.byValue.get(value)) || { ...site, path: [...site.path, key], value };
    }
    return site;
  }

  /** The object that a chain of `$ref`s ends on. */
  dereferenced(site: LocatedSchema, hops = 0): LocatedSchema {
    const ref = member(site.value, '$ref');
    return typeof ref === 'string' && hops < MOST_HOPS
      ? this.dereferenced(this.resolve(ref, site), hops + 1)
      : site;
  }

  resolve(ref: string, from: LocatedSchema): LocatedSchema {
    const [address = '', fragment = ''] = ref.split(/#(.*)/s);
    const location = () => from.source.locate([...from.path, '$ref']);
    const document = this.document(address, from);
    if (!document) {
      const remote = /^https?:\/\/[^/]+\//.exec(absolute(address, from.resource.uri))?.[0];
      const remedy = remote
        ? `Nothing is fetched. Save a copy, and map its address to the folder in the contract: schemas: { "${remote}": FOLDER }`
        : 'Check the path, which is relative to this file, or the $id of the schema beside it.';
      throw new SetupError(`$ref "${ref}" names no schema that is here`, remedy, location());
    }
    const site = address ? this.fragment(document, fragment) : this.nearest(from.resource, fragment);
    if (site) return site;
    throw new SetupError(`$ref "${ref}" points at nothing`, 'Check the spelling after "#".', location());
  }

  fragment(document: LocatedSchema, encoded: string): LocatedSchema | undefined {
    const fragment = encoded.replace(/(%[\da-f]{2})+/gi, (bytes) =>
      Buffer.from(bytes.replaceAll('%', ''), 'hex').toString(),
    );
    const isPointer = fragment === '' || fragment.startsWith('/');
    return isPointer
      ? this.child(document, ...parsePointer(fragment))
      : document.resource.anchors.get(fragment);
  }

  /** Authors put an `id` or `$id` on a part as a mere name, and still write its references from the top of the file. */
  private nearest({ uri, outer }: Resource, fragment: string): LocatedSchema | undefined {
    return (
      this.fragment(this.byUri.get(uri) as LocatedSchema, fragment) ??
      (outer && this.nearest(outer, fragment))
    );
  }

  private document(address: string, from: LocatedSchema): LocatedSchema | undefined {
    const uri = absolute(address, from.resource.uri);
    const known = this.byUri.get(uri);
    if (known) return known;
    const beside = absolute(address, pathToFileURL(from.source.file).href);
    const besideFile = beside.startsWith('file:///') ? unescaped(new URL(beside).pathname) : undefined;
    const mapped = existingFile(this.mapped(uri));
    const metaSchema = mapped ? undefined : existingFile(metaSchemaFile(uri));
    if (metaSchema)
      return this.add(
        confinedTo(undefined, () => readDataFile(metaSchema)),
        uri,
        from.draft,
      );
    const file = mapped ?? existingFile(besideFile);
    if (file) {
      refuseOutside(file, () => from.source.locate([...from.path, '$ref']));
      return this.add(readDataFile(file), uri, from.draft);
    }
    return this.findById(uri, from);
  }

  private mapped(uri: string): string | undefined {
    const [prefix, folder] = Object.entries(this.folders).find(([start]) => uri.startsWith(start)) ?? [];
    return prefix && folder && join(folder, unescaped(uri.slice(prefix.length)));
  }

  private findById(uri: string, from: LocatedSchema): LocatedSchema | undefined {
    const options = { cwd: dirname(from.source.file), absolute: true, deep: 4, ignore: ['**/node_modules'] };
    for (const file of globSync('**/*.{json,yaml,yml}', options).sort()) {
      let source: DataFile;
      try {
        source = readDataFile(file);
      } catch {
        continue; // An unreadable file nearby cannot be the schema that we are looking for.
      }
      const id = idOf(source.value, draftOf(source.value, from.draft));
      if (id && absolute(id, pathToFileURL(file).href) === uri) return this.add(source, uri, from.draft);
    }
    return undefined;
  }

  private index(given: LocatedSchema, holdsNames: boolean): LocatedSchema {
    const site = isObject(given.value) && !holdsNames ? this.identify(given) : given;
    for (const [key, value] of members(site.value)) {
      if (typeof value !== 'object' || (!holdsNames && HOLDS_DATA.has(key))) continue;
      this.index({ ...site, path: [...site.path, key], value }, !holdsNames && HOLDS_NAMES.has(key));
    }
    return site;
  }

  private identify(given: LocatedSchema): LocatedSchema {
    const site = { ...given, draft: draftOf(given.value, given.draft) };
    const id = idOf(site.value, site.draft) ?? '';
    const [address = '', legacyAnchor] = id.split('#');
    if (address) {
      const uri = absolute(address, site.resource.uri);
      // Tools that inline a schema copy its $id too: the outermost keeps the name.
      const isTaken = this.byUri.has(uri);
      site.resource = newResource(isTaken ? `${uri}?${formatPointer(site.path)}` : uri, site.resource);
      this.byUri.set(site.resource.uri, site);
    }
    const { anchors, dynamicAnchors } = site.resource;
    const dynamicAnchor = member(site.value, '$dynamicAnchor');
    for (const name of [legacyAnchor, member(site.value, '$anchor'), dynamicAnchor]) {
      if (name && typeof name === 'string') anchors.set(name, site);
    }
    if (typeof dynamicAnchor === 'string') dynamicAnchors.set(dynamicAnchor, site);
    if (member(site.value, '$recursiveAnchor') === true && (address || site.path.length === 0)) {
      dynamicAnchors.set('', site);
    }
    this.byValue.set(site.value as object, site);
    return site;
  }
}

/** A reference may leave the extension out. */
function existingFile(path: string | undefined): string | undefined {
  const spellings = path ? [path, `${path}.json`, `${path}.yaml`] : [];
  return spellings.find((each) => existsSync(each) && statSync(each).isFile());
}

function newResource(uri: string, outer?: Resource): Resource {
  return { uri, outer, anchors: new Map(), dynamicAnchors: new Map() };
}

function absolute(address: string, base: string): string {
  if (address === '') return base;
  return (URL.canParse(address, base) ? new URL(address, base).href : address).replace(/#$/, '');
}

function metaSchemaFile(uri: string): string | undefined {
  const [matched, old, year, part] = META_SCHEMA.exec(uri) ?? [];
  if (!matched) return undefined;
  const folderOf = (name: string): string =>
    dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  if (old === '4') return join(folderOf('ajv-draft-04'), 'dist/refs/json-schema-draft-04');
  return join(
    folderOf('ajv'),
    'dist/refs',
    old ? `json-schema-draft-0${old}` : `json-schema-${year}/${part}`,
  );
}
