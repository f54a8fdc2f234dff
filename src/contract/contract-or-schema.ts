// A file that may hold either, as the operands of `diff` and the consumers of a pipeline do.

import { basename, dirname } from 'node:path';
import { parsePointer, valueAt } from '../core/json/pointer.ts';
import { type Json, member, members } from '../core/json/value.ts';
import type { Contract } from './contract.ts';
import { readDataFile } from './files/data-file.ts';
import { displayPath, SetupError } from './files/setup-error.ts';
import { loadContract } from './load-contract.ts';
import { type LoadOptions, loadSchemaAt, loadSchemaFile } from './schema/load.ts';
import { isNativeFile } from './schema/native/load.ts';
import { ANNOTATIONS, type SchemaNode } from './schema/node.ts';

export type ContractOrSchema = { schema: SchemaNode; contract?: undefined } | { contract: Contract };

const ANNOTATION =
  /^(\$schema|\$?id|\$comment|title|description|default|examples?|deprecated|readOnly|writeOnly|nullable|x-.*)$/;

/** `fragment` has its "#", or is empty. */
export function loadContractOrSchema(
  file: string,
  fragment: string,
  options: LoadOptions = {},
): ContractOrSchema {
  const { namedAt } = options;
  const isContract = isContractFile(file, namedAt);
  if (isContract && fragment === '') return { contract: loadContract(file, namedAt) };
  // Pass the folder separately, since a "#" in its name would be read as the start of the pointer.
  const schema =
    (isContract ? schemaNamedIn(file, fragment) : undefined) ??
    loadSchemaFile(basename(file) + fragment, dirname(file), options);
  const isUnmeant = limitsNothing(schema) && !isNativeFile(file) && /^(#\/|#?$)/.test(fragment);
  const key = isUnmeant && strayKeyOf(valueAt(readDataFile(file).value, parsePointer(fragment.slice(1))));
  if (!key) return { schema };
  throw new SetupError(
    `${displayPath(file)}${fragment} does not look like a schema: it has "${key}", and no keyword that limits a value`,
    'Name a contract or a JSON Schema. For a schema inside a file, add a pointer, as in FILE#/components/schemas/Order.',
    namedAt,
  );
}

/** For a pointer into a contract, such as `#/output`, where the name of a schema's file stands. */
function schemaNamedIn(contractFile: string, fragment: string): SchemaNode | undefined {
  const source = readDataFile(contractFile);
  const path = fragment.startsWith('#/') ? parsePointer(fragment.slice(1)) : [];
  if (typeof valueAt(source.value, path) !== 'string') return undefined;
  return loadSchemaAt(source, path, loadContract(contractFile).schemaFolders);
}

function isContractFile(file: string, namedAt: LoadOptions['namedAt']): boolean {
  if (/\.contract\.(ya?ml|json)$/.test(file)) return true;
  return !isNativeFile(file) && typeof member(readDataFile(file, namedAt).value, 'stage') === 'string';
}

/** An object with no schema keywords allows every value, so whatever was named by mistake would seem to fit. */
export function limitsNothing(schema: SchemaNode): boolean {
  if (typeof schema !== 'object') return schema;
  return Object.entries(schema).every(([key, value]) => value === undefined || ANNOTATIONS.includes(key));
}

/** A key that shows that a schema which limits nothing was not meant so. */
function strayKeyOf(written: Json | undefined): string | undefined {
  return members(written).find(([key]) => !ANNOTATION.test(key))?.[0];
}
