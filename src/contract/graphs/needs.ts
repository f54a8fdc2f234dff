import { dirname, resolve } from 'node:path';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { members } from '../../core/json/value.ts';
import type { Contract } from '../contract.ts';
import { type ContractOrSchema, limitsNothing, loadContractOrSchema } from '../contract-or-schema.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { ADDRESS_FORM, isAddressAt, isUrl, readAddress } from '../git/address.ts';
import { readAt } from '../git/other-repository.ts';
import type { SchemaFolders } from '../schema/library.ts';
import { loadSchemaAt } from '../schema/load.ts';
import type { Keywords, SchemaNode } from '../schema/node.ts';

/** JSON Schema ignores these keys, so a misspelt address would be a schema that everything fits. */
const ADDRESS_KEY = /^(repo(sitory)?|remote|url|ref|rev(ision)?|tag|branch|commit|path|file|contract)$/i;

/** Kept beside the schemas, since all but `fits` know a consumer by its schema alone. */
const contracts = new WeakMap<Keywords, Contract>();

/** What a pipeline's consumer, sink or edge needs. A contract needs its `input`. */
export function loadNeedsAt(source: DataFile, at: Path, folders: SchemaFolders): SchemaNode {
  return needsOf(loadNamedAt(source, at, folders));
}

/** What a pipeline's source sends. A contract sends its `output`. */
export function loadSendsAt(source: DataFile, at: Path, folders: SchemaFolders): SchemaNode {
  const loaded = loadNamedAt(source, at, folders);
  return loaded.contract ? loaded.contract.output : loaded.schema;
}

/** A schema written in place, or a schema file or contract, here or in another repository. */
function loadNamedAt(source: DataFile, at: Path, folders: SchemaFolders): ContractOrSchema {
  if (isAddressAt(source, at)) return readAt(readAddress(source, at), loadContractOrSchema);
  const written = valueAt(source.value, at);
  if (typeof written === 'string') {
    refuseUrl(source, at);
    const [name = '', fragment = ''] = written.split(/(#.*)/s);
    const options = { folders, namedAt: source.locate(at) };
    return loadContractOrSchema(resolve(dirname(source.file), name), fragment, options);
  }
  const schema = loadSchemaAt(source, at, folders);
  const [key] = members(written).find(([each]) => ADDRESS_KEY.test(each)) ?? [];
  if (!key || !limitsNothing(schema)) return { schema };
  throw new SetupError(
    `"${key}" is no keyword of JSON Schema, so this would accept every message`,
    `Give a schema or a file's name. For a file in another repository, write ${ADDRESS_FORM}.`,
    source.locate([...at, key]),
  );
}

export function refuseUrl(source: DataFile, at: Path): void {
  if (!isUrl(String(valueAt(source.value, at)))) return;
  throw new SetupError(
    'a URL alone is not fetched',
    `For a file in another repository, write ${ADDRESS_FORM}.`,
    source.locate(at),
  );
}

/** The contract of a consumer or a sink that was named by one. It may need a key and headers too. */
export function contractNeeding(needs: SchemaNode | undefined): Contract | undefined {
  return typeof needs === 'object' ? contracts.get(needs) : undefined;
}

function needsOf(loaded: ContractOrSchema): SchemaNode {
  if (!loaded.contract) return loaded.schema;
  const { input } = loaded.contract;
  const needs = typeof input === 'object' ? input : { allOf: [input] };
  contracts.set(needs, loaded.contract);
  return needs;
}
