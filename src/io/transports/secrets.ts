// Remembers the secrets that this process has seen, and redacts them from text.
import { charactersOf, escapesIn } from '../../core/redact/escapes.ts';
import {
  credentialsIn,
  credentialVariables,
  partsOfCredential,
  SHORTEST_GUESS,
  STOCK,
  type Stretch,
  withoutCredentials,
  withoutStretches,
} from './credentials.ts';

/** A stage that signs each call makes endless secrets. Past this limit they are redacted only by their shape. */
const MOST_FROM_CALLS = 400;
const SHORTEST_PART = 4;

const secrets = new Set<string>();
/** Each secret as it reads in a text that has been through `unescaped`. */
const unescapedSecrets = new Set<string>();
let hasReadEnvironment = false;
const commands = new Map<string, string>();

export function keepSecret(secret: string | undefined): void {
  if (!secret || secrets.has(secret) || STOCK.test(secret)) return;
  const [inForm, inShell] = [secret.replaceAll(' ', '+'), secret.replaceAll("'", "'\\''")];
  for (const spelling of [secret, inForm, inShell, Buffer.from(secret).toString('latin1')]) {
    secrets.add(spelling);
    // A backslash or a percent sign in a secret may itself be read as the start of an escape.
    const inUrl = spelling.replace(/[%\\]/g, encodeURIComponent);
    for (const reading of [spelling.replaceAll('\\', ''), unescaped(spelling), unescaped(inUrl)])
      if (reading) unescapedSecrets.add(reading);
  }
}

/** For a command or a URL. */
export function keepSecretsIn(text: string): void {
  credentialsIn(text).forEach(keepGuess);
}

/** For variables or headers. */
export function keepSecretsAmong(named: Record<string, unknown>): void {
  for (const value of Object.values(named)) if (typeof value === 'string') keepSecretsIn(value);
  for (const [, value] of credentialVariables(named)) partsOfCredential(value).forEach(keepGuess);
}

export function keepSecretsOfCall(target: string, headers: Record<string, unknown> = {}): void {
  if (secrets.size < MOST_FROM_CALLS) keepSecretsAmong({ ...headers, target });
}

function keepGuess(text: string): void {
  if (text.length >= SHORTEST_GUESS) keepSecret(text);
}

/** For a message, in which only what is known to be a secret may change. */
export function withoutKnownSecrets(text: string): string {
  if (!hasReadEnvironment) keepSecretsAmong(process.env);
  hasReadEnvironment = true;
  const literal = withoutStretches(
    text,
    [...secrets].flatMap((secret) => stretchesOf(secret, text)),
  );
  if (secrets.size === 0 || !/[\\%&]/.test(literal)) return literal;
  const plain = unescaped(literal);
  const stretches = [...unescapedSecrets].flatMap((secret) => stretchesOf(secret, plain));
  const spellings = stretches.length > 0 ? spellingsIn(literal) : [];
  return withoutStretches(
    literal,
    stretches.map(([start, end]) => [spellings[start]?.[0], spellings[end - 1]?.[1]] as Stretch),
  );
}

/** For text that others wrote and that we print: a stage's log, a client's error, a command. */
export function withoutSecrets(text: string): string {
  return withoutCredentials(withoutKnownSecrets(text));
}

/** A command as a feature may show it. `commandShownAs` gives it back, within this process. */
export function showCommand(command: string): string {
  keepSecretsIn(command);
  let shown = withoutSecrets(command);
  if (shown === command) return command;
  while ((commands.get(shown) ?? command) !== command) shown += ' #';
  commands.set(shown, command);
  return shown;
}

export function commandShownAs(shown: string): string {
  return commands.get(shown) ?? shown;
}

/** The text with its escapes read and its backslashes dropped. */
function unescaped(text: string): string {
  let [plain, done] = ['', 0];
  for (const { start, end, character } of escapesIn(text)) {
    plain += text.slice(done, start) + character;
    done = end;
  }
  return (plain + text.slice(done)).replaceAll('\\', '');
}

/** For each code unit of `unescaped(text)`, where it is spelt in the text. */
function spellingsIn(text: string): Stretch[] {
  const spellings: Stretch[] = [];
  for (const { end, character } of charactersOf(text)) {
    const start = spellings.at(-1)?.[1] ?? 0;
    if (character !== '\\') spellings.push(...character.split('').map((): Stretch => [start, end]));
  }
  return spellings;
}

/** Where the secret stands, whole or cut short by an ellipsis. */
function stretchesOf(secret: string, text: string): Stretch[] {
  // A broker's password may be short enough to stand within ordinary words and numbers.
  const mustBeWord = secret.length < SHORTEST_GUESS && /^\w+$/.test(secret);
  const beginning = secret.slice(0, SHORTEST_PART);
  const stretches: Stretch[] = [];
  for (let start = text.indexOf(beginning); start >= 0; start = text.indexOf(beginning, start + 1)) {
    let end = start + beginning.length;
    while (end - start < secret.length && text[end] === secret[end - start]) end++;
    const isWithinWord = mustBeWord && /[^\W_]/.test(text.charAt(start - 1) + text.charAt(end));
    if (end - start === secret.length ? !isWithinWord : text[end] === '…') stretches.push([start, end]);
  }
  return stretches;
}
