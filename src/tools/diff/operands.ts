import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Contract } from '../../contract/contract.ts';
import { type ContractOrSchema, loadContractOrSchema } from '../../contract/contract-or-schema.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { atRef, type GitAddress, isUrl, parseAddress } from '../../contract/git/address.ts';
import { type Revision, readAt, revisionAt } from '../../contract/git/other-repository.ts';
import { addressesByName } from '../../contract/graphs/read-pipeline.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { readSettingsFile } from '../../contract/settings-file.ts';
import { fileAtRevision, treeOf } from './revision.ts';

export type Operands =
  { kind: 'schema'; old: SchemaNode; next: SchemaNode } | { kind: 'contract'; old: Contract; next: Contract };

/** Where an operand was read from. */
export interface Origin {
  /** As it was typed, unless it is in another repository, whose URL may hold credentials. */
  title: string;
  revision?: Revision;
}

type Operand = ContractOrSchema & Origin;

interface Address {
  path: string;
  /** With its `#`, or empty. */
  fragment: string;
  revision?: { name: string; tree: string };
  /** Whether the path was written after the revision, where git takes it from the top of the repository. */
  isGitPath?: boolean;
}

/**
 * Each is `FILE`, `FILE#/pointer`, `REVISION:FILE`, `URL#REF:FILE` or `PIPELINE#NAME`. A bare revision as OLD means
 * NEW's file at that revision.
 */
export function loadOperands(oldText: string, newText: string): Operands & { origins: [Origin, Origin] } {
  const newAddress = elsewhere(newText) ?? addressOf(newText);
  const oldAddress =
    elsewhere(oldText, newAddress) ?? addressOf(oldText, 'url' in newAddress ? undefined : newAddress);
  const [old, next] = [load(oldAddress, oldText), load(newAddress, newText)];
  const origins: [Origin, Origin] = [old, next];
  if (old.contract && next.contract)
    return { kind: 'contract', old: old.contract, next: next.contract, origins };
  if (!old.contract && !next.contract) return { kind: 'schema', old: old.schema, next: next.schema, origins };
  const [contract, schema] = old.contract ? [old, next] : [next, old];
  throw new SetupError(
    `${contract.title} is a contract, and ${schema.title} is a schema`,
    'Compare two contracts, or two schemas.',
  );
}

/** The address, if the text names a file of another repository. */
function elsewhere(text: string, other?: Address | GitAddress): GitAddress | undefined {
  if ([text, text.replace(/#.*/s, '')].some(isFile)) return undefined;
  const address = parseAddress(text);
  if (!address && isUrl(text))
    throw new SetupError('a URL needs a revision and a file', 'Write it as URL#TAG:FILE.');
  return address ?? (other && 'url' in other && !/[:#]/.test(text) ? atRef(other, text) : undefined);
}

function isFile(path: string): boolean {
  return existsSync(path) && !statSync(path).isDirectory();
}

function addressOf(text: string, other?: Address): Address {
  // A "#" may be in the name of a folder too.
  const [, path = '', fragment = ''] = existsSync(text) ? ['', text] : (/^(.*?)(#[^#]*)?$/s.exec(text) ?? []);
  if (isFile(path)) return { path, fragment };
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

function load(address: Address | GitAddress, title: string): Operand {
  if ('url' in address) return loadElsewhere(address);
  const file = fileAt(address);
  if (!/\.pipeline\.(ya?ml|json)$/.test(file) || address.fragment.startsWith('#/'))
    return { ...loadFile(file, address.fragment), title };
  // A repository's folder is relative to the real pipeline file, and not to the copy of a revision.
  const named = addressesByName({ ...readSettingsFile(file, 'pipeline'), file: resolve(address.path) });
  const [name, names] = [address.fragment.slice(1), [...named.keys()]];
  const found = named.get(name);
  if (found) return loadElsewhere(found);
  const remedy =
    names.length > 0
      ? `Name a part of it, as in ${address.path}#${names[0]}.`
      : 'Name a contract or a schema.';
  if (name === '') throw new SetupError(`${displayPath(file)} is a pipeline`, remedy);
  throw new SetupError(
    `${displayPath(file)} names no "${name}" in another repository`,
    names.length > 0 ? suggest(name, names) : remedy,
  );
}

function loadElsewhere(address: GitAddress): Operand {
  const title = `${address.repository}#${address.ref}:${address.path}`;
  return { ...readAt(address, loadFile), title, revision: revisionAt(address) };
}

function fileAt({ path, revision, isGitPath }: Address): string {
  if (!revision) return resolve(path);
  const isFromTop = isGitPath && !/^\.\.?\//.test(path);
  const candidates = (root: string): string[] => (isFromTop ? [join(root, path), path] : [path]);
  return fileAtRevision(revision.name, revision.tree, candidates, isGitPath ? 'here' : path);
}

function loadFile(file: string, fragment: string): ContractOrSchema {
  const loaded = loadContractOrSchema(file, fragment);
  // Load the examples now, while the reads of another repository's file are confined to it.
  loaded.contract?.examples();
  return loaded;
}
