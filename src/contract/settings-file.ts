import { createRequire } from 'node:module';
import { join } from 'node:path';
import { type Path, valueAt } from '../core/json/pointer.ts';
import { stringifyJson } from '../core/json/stringify.ts';
import { isNumber, type Json, members } from '../core/json/value.ts';
import { confinedTo } from './files/confinement.ts';
import { booleanRemedy, type DataFile, readDataFile, textAt } from './files/data-file.ts';
import { PACKAGE_ROOT } from './files/package-root.ts';
import { type Location, SetupError } from './files/setup-error.ts';
import { lookalikeRemedy, suggest } from './files/suggest.ts';
import { withDoubles } from './schema/exact-keyword.ts';
import { loadSchemaFile } from './schema/load.ts';
import type { Keywords, SchemaNode } from './schema/node.ts';
import { type Violation, violation } from './schema/validator.ts';

type Format = 'contract' | 'stage' | 'pipeline';

type Precompiled = Record<Format, (value: Json) => boolean>;

const load = createRequire(import.meta.url);

/** Reads a contract, stage or pipeline file, and validates it against its published schema. */
export function readSettingsFile(file: string, format: Format, namedAt?: Location): DataFile {
  const source = readDataFile(file, namedAt);
  // The build precompiles the validators. The schema itself is slow to load, and is needed only to explain an error.
  const fits = (load(join(PACKAGE_ROOT, 'dist', 'settings-validators.cjs')) as Precompiled)[format];
  if (fits(withDoubles(source.value))) return source;
  const schema = confinedTo(undefined, () =>
    loadSchemaFile(`${format}.schema.json`, join(PACKAGE_ROOT, 'schemas')),
  );
  // A misspelt key also leaves a required one missing, and the spelling is the better clue.
  const misspelt = members(source.value).find(
    ([key]) => !Object.hasOwn(nodeAt(schema, []).properties ?? {}, key),
  );
  const broken = misspelt
    ? { path: [misspelt[0]], keyword: 'additionalProperties', message: '' }
    : violation(schema, source.value);
  if (!broken) return source;
  const [problem, remedy] = explain(broken, source, schema, format);
  throw new SetupError(problem, remedy, source.locate(broken.path));
}

function explain(broken: Violation, source: DataFile, schema: SchemaNode, format: Format): [string, string] {
  const { path, keyword, message } = broken;
  if (path.length === 0) return [`this is not a ${format} file`, 'It must hold "key: value" pairs.'];
  const name = path.join('.');
  const value = valueAt(source.value, path) ?? null;
  const node = nodeAt(schema, path);
  if (keyword === 'additionalProperties') {
    const known = Object.keys(nodeAt(schema, path.slice(0, -1)).properties ?? {}).filter(
      (key) => key !== '$schema',
    );
    return [`unknown key "${name}"`, lookalikeRemedy(name) ?? suggest(path.at(-1) ?? '', known)];
  }
  if (keyword === 'required') return [`"${name}" is missing`, `Add it. ${summaryOf(node) ?? ''}`];
  if (keyword === 'enum') {
    return [`"${name}" cannot be ${stringifyJson(value)}`, suggest(String(value), node.enum as string[])];
  }
  if (keyword === 'pattern' && message.includes('~[01]')) {
    return [
      `"${name}" is not a JSON Pointer`,
      'A pointer starts with "/" and has "/" between keys, as in /user/id.',
    ];
  }
  const asBoolean = keyword === 'type' && message.includes('boolean') && booleanRemedy(value);
  if (asBoolean) return [`"${name}" must be true or false`, asBoolean];
  if (keyword === 'type' && value === null)
    return [
      `"${name}" has no value`,
      'Give it one, or remove it. In YAML, "#" starts a comment unless it is quoted.',
    ];
  if (keyword === 'type' && message.includes('string') && (isNumber(value) || typeof value === 'boolean'))
    return [`"${name}" must be text`, `Quote it: "${textAt(source, path)}".`];
  const problem =
    keyword === 'pattern' ? `cannot be ${stringifyJson(value)}` : message.replace('array', 'a list');
  return [
    `"${name}" ${problem}`,
    summaryOf(node) ?? summaryOf(nodeAt(schema, path.slice(0, -1))) ?? 'Fix it.',
  ];
}

/** The first paragraph of a key's description, in plain text. The rest is too long for an error. */
function summaryOf({ description }: Keywords): string | undefined {
  return description?.split('\n\n')[0]?.replaceAll('`""`', '""').replaceAll('`', '"');
}

function nodeAt(schema: SchemaNode, path: Path): Keywords {
  const keywords = (node: SchemaNode | undefined): Keywords => (typeof node === 'object' ? node : {});
  return path.reduce(
    (node, key) => keywords(node.properties?.[key] ?? node.additionalProperties ?? node.items),
    keywords(schema),
  );
}
