// How a pipeline or a command line names a file of another repository.
import { dirname, resolve } from 'node:path';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { isNumber, member, members } from '../../core/json/value.ts';
import { SHORTEST_GUESS } from '../../io/transports/credentials.ts';
import { withoutSecrets } from '../../io/transports/secrets.ts';
import { type DataFile, textAt } from '../files/data-file.ts';
import { type Location, SetupError } from '../files/setup-error.ts';

export interface GitAddress {
  /** What git is given. It may hold credentials. */
  url: string;
  /** What reports show: the repository as it is written, with no credentials and no variable filled in. */
  repository: string;
  /** The variables that were filled into `url`, by their spelling. */
  variables: ReadonlyMap<string, string>;
  ref: string;
  /** From the top of the repository. A schema's may end in `#/pointer`. */
  path: string;
  locate(key: Key): Location | undefined;
}

type Key = (typeof KEYS)[number];

const KEYS = ['git', 'ref', 'path'] as const;
export const ADDRESS_FORM = '{ git: URL, ref: TAG, path: FILE }';
const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
/** Git's own rule, by which anything else would be an option, a refspec or an expression. */
const NO_REF_NAME = /^[-+]|[\p{Cc} ~^:?*[\\]|\.\.|@\{/u;
/** An option, or a program that git would run as the transport. */
const NO_REPOSITORY = /^-|^[\w+.-]*::|\p{Cc}/u;

export function isAddressAt({ value }: DataFile, at: Path): boolean {
  return member(valueAt(value, at), 'git') !== undefined;
}

/** Reads `{ git, ref, path }`, beside which the keys in `others` may stand. */
export function readAddress(source: DataFile, at: Path, others: string[] = []): GitAddress {
  const written = valueAt(source.value, at);
  const locate = (key: string): Location => source.locate([...at, key]);
  const remedy = `Write it as ${ADDRESS_FORM}. "ref" is a tag, a branch or a commit.`;
  for (const [key] of members(written))
    if (![...KEYS, ...others].includes(key))
      throw new SetupError(`unknown key "${key}"`, remedy, locate(key));
  const [git = '', ref = '', path = ''] = KEYS.map((key) => {
    const value = member(written, key) ?? '';
    if (value === '') throw new SetupError(`"${key}" is missing`, remedy, locate(key));
    if (typeof value === 'string' || isNumber(value)) return textAt(source, [...at, key]);
    throw new SetupError(`"${key}" must be text`, remedy, locate(key));
  });
  return addressOf({ git, ref, path }, dirname(source.file), locate);
}

/** Reads `URL#REF:FILE`, the form in which messages name such a file. */
export function parseAddress(text: string): GitAddress | undefined {
  const [matched, git = '', ref = '', path = ''] = /^([^#]+)#([^/:#][^:#]*):(.+)$/s.exec(text) ?? [];
  return matched ? addressOf({ git, ref, path }, '.', () => undefined) : undefined;
}

/** The same file at another revision. */
export function atRef(address: GitAddress, ref: string): GitAddress {
  return { ...address, ref: plainRef(ref, address.locate) };
}

export function isUrl(text: string): boolean {
  return /^[\w+]+:\/\/|^[\w-]+@[\w.-]+:/.test(text);
}

/** What git said of a repository, as a report may quote it. */
export function withoutUrlSecrets(text: string, { url, repository, variables }: GitAddress): string {
  const longestFirst = [...variables].sort(([, a], [, b]) => b.length - a.length);
  const shown = longestFirst.reduce(
    (rest, [spelling, value]) => (value === '' ? rest : rest.split(value).join(spelling)),
    text.split(url).join(repository),
  );
  const credentials = /^https?:\/\/(.*)@/s.exec(url)?.[1]?.split(':') ?? [];
  // A server may quote the user or the password in its answer.
  const quoted = credentials.filter((each) => each.length >= SHORTEST_GUESS);
  return withoutSecrets(quoted.reduce((rest, each) => rest.replaceAll(each, '***'), withoutLogins(shown)));
}

function addressOf(written: Record<Key, string>, folder: string, locate: GitAddress['locate']): GitAddress {
  const [variables, ofRef] = [
    variablesIn(written.git, () => locate('git')),
    variablesIn(written.ref, () => locate('ref')),
  ];
  const url = written.git.replace(VARIABLE, (spelling) => variables.get(spelling) as string);
  const ref = written.ref.replace(VARIABLE, (spelling) => ofRef.get(spelling) as string);
  if (NO_REPOSITORY.test(url))
    throw new SetupError(
      'this is not the address of a git repository',
      'Give an https:// or ssh:// URL, USER@HOST:PATH, or a folder.',
      locate('git'),
    );
  // As in git, a colon before any slash marks a URL or a host.
  const isFolder = !/^[^/]*:/.test(url);
  return {
    url: isFolder ? resolve(folder, url) : url,
    repository: withoutLogins(written.git).replace(/\?.*/s, ''),
    variables,
    ref: plainRef(ref, locate),
    path: written.path,
    locate,
  };
}

function plainRef(ref: string, locate: GitAddress['locate']): string {
  if (ref !== '' && !NO_REF_NAME.test(ref)) return ref;
  throw new SetupError(
    `"${ref}" is not the name of a tag, a branch or a commit`,
    'Give a plain name, such as production or v1.2.0.',
    locate('ref'),
  );
}

function variablesIn(text: string, locate: () => Location | undefined): Map<string, string> {
  return new Map(
    [...text.matchAll(VARIABLE)].map(([spelling, name = '', fallback]) => {
      // CI gives an empty value for a secret that it does not have.
      const value = process.env[name] || fallback;
      if (value !== undefined) return [spelling, value];
      const remedy = `Set it, or give a default: \${${name}:-VALUE}.`;
      throw new SetupError(`the environment variable ${name} has no value`, remedy, locate());
    }),
  );
}

/** A token may stand as the user, with no password, so both are left out. */
function withoutLogins(text: string): string {
  return text.replace(/(?<=:\/\/)\S*@|^[^\s/:]+:[^\s/]*@/g, '');
}
