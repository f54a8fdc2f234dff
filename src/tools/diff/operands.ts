import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Contract } from '../../contract/contract.ts';
import { readDataFile } from '../../contract/files/data-file.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { loadContract } from '../../contract/load-contract.ts';
import { loadSchemaFile } from '../../contract/schema/load.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { parsePointer, valueAt } from '../../core/json/pointer.ts';
import { type Json, member, members } from '../../core/json/value.ts';
import { atRevision, treeOf } from './revision.ts';
import { saysNothing } from './schemas/same-schema.ts';

export type Operands =
  { kind: 'schema'; old: SchemaNode; next: SchemaNode } | { kind: 'contract'; old: Contract; next: Contract };

type Operand = { schema: SchemaNode; contract?: undefined } | { contract: Contract };

interface Address {
  path: string;
  /** With its `#`, or empty. */
  fragment: string;
  revision?: { name: string; tree: string };
  /** Whether the path was written after the revision, where git takes it from the top of the repository. */
  isGitPath?: boolean;
}

const ANNOTATION =
  /^(\$schema|\$?id|\$comment|title|description|default|examples?|deprecated|readOnly|writeOnly|nullable|x-.*)$/;

/** Each is `FILE`, `FILE#/pointer` or `REVISION:FILE`. A bare revision as OLD means NEW's file at that revision. */
export function loadOperands(oldText: string, newText: string): Operands {
  const newAddress = addressOf(newText);
  const [old, next] = [load(addressOf(oldText, newAddress)), load(newAddress)];
  if (old.contract && next.contract) return { kind: 'contract', old: old.contract, next: next.contract };
  if (!old.contract && !next.contract) return { kind: 'schema', old: old.schema, next: next.schema };
  const [contract, schema] = old.contract ? [oldText, newText] : [newText, oldText];
  throw new SetupError(
    `${contract} is a contract, and ${schema} is a schema`,
    'Compare two contracts, or two schemas.',
  );
}

function addressOf(text: string, other?: Address): Address {
  // A "#" may be in the name of a folder too.
  const [, path = '', fragment = ''] = existsSync(text) ? ['', text] : (/^(.*?)(#[^#]*)?$/s.exec(text) ?? []);
  if (existsSync(path) && !statSync(path).isDirectory()) return { path, fragment };
  const [matched, name = '', inTree = ''] = /^((?:[^:{]|\{[^}]*\})+):(.+)$/s.exec(path) ?? [];
  if (matched) {
    const tree = treeOf(name, 'here');
    if (tree) return { path: inTree, fragment, revision: { name, tree }, isGitPath: true };
    throw new SetupError(
      `there is no file ${path}, and git knows no revision "${name}" here`,
      'Check the name. A shallow clone may lack the revision: fetch it.',
    );
  }
  if (!other) return { path, fragment };
  const tree = treeOf(path, other.isGitPath ? 'here' : other.path);
  if (tree) return { ...other, fragment: fragment || other.fragment, revision: { name: path, tree } };
  throw new SetupError(
    `cannot read ${path}: there is no such file, and no such git revision`,
    'Check the path or the name. A shallow clone may lack the revision: fetch it.',
  );
}

function load({ path, fragment, revision, isGitPath }: Address): Operand {
  if (!revision) return loadFile(resolve(path), fragment);
  const isFromTop = isGitPath && !/^\.\.?\//.test(path);
  const candidates = (root: string): string[] => (isFromTop ? [join(root, path), path] : [path]);
  return atRevision(revision.name, revision.tree, candidates, isGitPath ? 'here' : path, (file) =>
    loadFile(file, fragment),
  );
}

function loadFile(file: string, fragment: string): Operand {
  if (fragment === '' && /\.contract\.(ya?ml|json)$/.test(file)) return contractIn(file);
  const { value } = readDataFile(file);
  if (fragment === '' && typeof member(value, 'stage') === 'string') return contractIn(file);
  // Pass the folder separately, since a "#" in its name would be read as the start of the pointer.
  const schema = loadSchemaFile(basename(file) + fragment, dirname(file));
  if (saysNothing(schema)) refuseIfNoSchema(valueAt(value, parsePointer(fragment.slice(1))), file, fragment);
  return { schema };
}

function contractIn(file: string): Operand {
  const contract = loadContract(file);
  // Load the examples now: the temporary copy of a revision is deleted before the comparison.
  contract.examples();
  return { contract };
}

/** An object with no schema keywords allows every value, so a file named by mistake would be reported as compatible. */
function refuseIfNoSchema(value: Json | undefined, file: string, fragment: string): void {
  const [unknownKey] = members(value).find(([key]) => !ANNOTATION.test(key)) ?? [];
  if (unknownKey === undefined) return;
  throw new SetupError(
    `${displayPath(file)}${fragment} does not look like a schema: it has "${unknownKey}", and no keyword that limits a value`,
    'Name a contract or a JSON Schema. For a schema inside a file, add a pointer, as in FILE#/components/schemas/Order.',
  );
}
