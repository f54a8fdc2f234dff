import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import { globSync } from 'tinyglobby';
import { readDataFile } from '../../../contract/files/data-file.ts';
import { partsOfNative } from '../../../contract/schema/native/load.ts';
import { findFiles } from '../../../contract/traffic.ts';
import { walk } from '../../../core/json/pointer.ts';
import { member, members } from '../../../core/json/value.ts';
import { isFile } from './source-files.ts';

const NAMES_SCHEMA =
  /^((in|out)put(Headers)?|when|keeps|control|(inputs|outputs|sources|sinks|consumers)\/[^/]*|edges\/\d+\/schema|services\/.*\/response)$/s;
const OTHER_DOCUMENT = /\$(?:ref|dynamicRef)["']?\s*:\s*(?:"([^"#]+)|'([^'#]+)|([^\s"'#,{}]+))/g;
const DATA_FILES = '**/*.{json,yaml,yml}';

/** A contract's file, schemas and examples. Schemas are searched and not parsed, since they may run to megabytes. */
export function contractFiles(file: string): string[] {
  const { value } = readDataFile(file);
  const folder = dirname(file);
  const schemas = new Set([file]);
  for (const [path, name] of walk(value)) {
    if (typeof name === 'string' && NAMES_SCHEMA.test(path.join('/')))
      schemas.add(resolve(folder, name.replace(/#.*/s, '')));
  }
  // A pipeline's consumer may be a contract, which has files of its own.
  const ofConsumers = [...schemas]
    .filter((each) => each !== file && /\.contract\.\w+$/.test(each))
    .flatMap(contractFiles);
  const folders = Object.fromEntries(
    members(member(value, 'schemas')).map(([prefix, copy]) => [prefix, resolve(folder, String(copy))]),
  );
  for (const each of Object.values(folders).flatMap(dataFilesIn)) schemas.add(each);

  const searched = new Set<string>();
  for (const schema of schemas) {
    for (const part of partsOfNative(schema, folders)) schemas.add(part);
    for (const [, ...spellings] of readFileSync(schema, 'utf8').matchAll(OTHER_DOCUMENT)) {
      const path = resolve(dirname(schema), decoded(spellings.join('')));
      const target = [path, `${path}.json`, `${path}.yaml`].find(isFile);
      if (target) schemas.add(target);
      if (target || searched.has(dirname(schema))) continue;
      // The reference must be to an $id, which any file near this schema might declare.
      searched.add(dirname(schema));
      for (const each of dataFilesIn(dirname(schema)).filter(hasId)) schemas.add(each);
    }
  }

  const messages = ['examples', 'preamble']
    .flatMap((key) => member(value, key) ?? [])
    .concat(members(member(value, 'joins')).flatMap(([, join]) => member(join, 'examples') ?? []))
    .flatMap((pattern) => findFiles(String(pattern), [folder]));
  return [...schemas, ...ofConsumers, ...messages];
}

function dataFilesIn(cwd: string): string[] {
  return globSync(DATA_FILES, { cwd, absolute: true, deep: 4, ignore: ['**/node_modules', 'reports'] });
}

function hasId(file: string): boolean {
  return /(\$id|"id"|^id)["']?\s*:\s*["']?[^\s{]/m.test(readFileSync(file, 'utf8'));
}
