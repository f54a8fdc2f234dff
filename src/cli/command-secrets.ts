import { existsSync } from 'node:fs';
import { shellWords } from '../contract/stage.ts';
import {
  credentialStretchesIn,
  credentialVariables,
  merged,
  SHORTEST_GUESS,
  STOCK,
  type Stretch,
} from '../io/transports/credentials.ts';

export interface SafeCommand {
  /** For a shell. It reads each credential from a variable. */
  command: string;
  variables: Record<string, string>;
}

export const ASSIGNMENT = /^([A-Za-z_]\w*)=/;

/** Moves the credentials in a command's words to variables. A credential already in `env` keeps its variable's name. */
export function withSecretsInVariables(words: string[], stage: string, env: NodeJS.ProcessEnv): SafeCommand {
  const known = credentialVariables(env).filter(
    ([, value]) => value.length >= SHORTEST_GUESS && !STOCK.test(value),
  );
  const variables: Record<string, string> = {};
  const prefix = stage.toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&');

  function variableFor(secret: string, assignedTo?: string): string {
    const isFree = (name: string): boolean => (variables[name] ?? env[name] ?? secret) === secret;
    let name = assignedTo ?? known.find(([, value]) => value === secret)?.[0] ?? `${prefix}_SECRET`;
    for (let count = 2; !isFree(name); count++) name = `${prefix}_${count}_SECRET`;
    variables[name] = secret;
    return `"\${${name}:?}"`;
  }

  const written = words.map((word, index) => {
    // The name stays outside the quotes, or the shell would not take the word for an assignment.
    const [assignment = '', name = ''] = ASSIGNMENT.exec(word) ?? [];
    const value = word.slice(assignment.length);
    if (holdsSecret(name, value)) return assignment + variableFor(value, name);
    let [text, done] = [assignment, 0];
    for (const [start, end] of secretsIn(value, words[index - 1] ?? '', known)) {
      text += quoted(value.slice(done, start)) + variableFor(value.slice(start, end));
      done = end;
    }
    return text + quoted(value.slice(done)) || "''";
  });
  return { command: written.join(' '), variables };
}

/** The previous word may be an option that marks this word as secret, as in `--password x` and `-u user:password`. */
function secretsIn(word: string, before: string, known: [string, string][]): Stretch[] {
  const [joined = '', option] = /^--?([\w.-]+)=(?=.)/.exec(word) ?? [];
  const separate = word.startsWith('-') ? undefined : /^--?([\w-]+)$/.exec(before)?.[1];
  if (holdsSecret(option ?? separate ?? '', word.slice(joined.length))) return [[joined.length, word.length]];
  const lead = separate ? `${before} ` : '';
  const stretches = credentialStretchesIn(lead + word).map(
    (each) => each.map((at) => at - lead.length) as Stretch,
  );
  for (const [, secret] of known)
    for (let at = word.indexOf(secret); at >= 0; at = word.indexOf(secret, at + 1))
      stretches.push([at, at + secret.length]);
  return merged(stretches).filter((stretch) => !isSetting(word.slice(...stretch)));
}

function holdsSecret(name: string, value: string): boolean {
  return credentialVariables({ [name]: value }).length > 0 && !isSetting(value);
}

/** Whether a value is harmless despite its name, as in `USE_AUTH=true` and `--credentials key.json`. */
function isSetting(value: string): boolean {
  return /^(true|false|\d{0,3})$/i.test(value) || existsSync(value);
}

function quoted(text: string): string {
  return text && shellWords([text]);
}
