import { dirname, resolve } from 'node:path';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { members } from '../../core/json/value.ts';
import { type ContractOrSchema, limitsNothing, loadContractOrSchema } from '../contract-or-schema.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { ADDRESS_FORM, isAddressAt, isUrl, readAddress } from '../git/address.ts';
import { readAt } from '../git/other-repository.ts';
import type { SchemaFolders } from '../schema/library.ts';
import { loadSchemaAt } from '../schema/load.ts';
import type { SchemaNode } from '../schema/node.ts';

/** JSON Schema ignores these keys, so a misspelt address would be a schema that everything fits. */
const ADDRESS_KEY = /^(repo(sitory)?|remote|url|ref|rev(ision)?|tag|branch|commit|path|file|contract)$/i;

/**
 * What a pipeline's consumer, sink or edge needs: a schema written in place, or a schema file or contract, here or in
 * another repository. A contract needs its `input`.
 */
export function loadNeedsAt(source: DataFile, at: Path, folders: SchemaFolders): SchemaNode {
  if (isAddressAt(source, at)) return needsOf(readAt(readAddress(source, at), loadContractOrSchema));
  const written = valueAt(source.value, at);
  if (typeof written === 'string') {
    refuseUrl(source, at);
    const [name = '', fragment = ''] = written.split(/(#.*)/s);
    const options = { folders, namedAt: source.locate(at) };
    return needsOf(loadContractOrSchema(resolve(dirname(source.file), name), fragment, options));
  }
  const schema = loadSchemaAt(source, at, folders);
  const [key] = members(written).find(([each]) => ADDRESS_KEY.test(each)) ?? [];
  if (!key || !limitsNothing(schema)) return schema;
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

function needsOf(loaded: ContractOrSchema): SchemaNode {
  return loaded.contract ? loaded.contract.input : loaded.schema;
}
