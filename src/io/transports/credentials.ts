// Recognises credentials in text by their names and shapes.
import { unescape as unescaped } from 'node:querystring';

export type Stretch = [start: number, end: number];

/** A shorter value is more likely a setting than a secret, and redacting it would hide ordinary words. */
export const SHORTEST_GUESS = 6;
/** Default passwords of test set-ups. They are not secret, and these words are common in messages and logs. */
export const STOCK =
  /^(admin|default|example|guest|mongo(db)?|mysql|password|postgres(ql)?|rabbit(mq)?|redis|root|secret|test(ing)?|user)$/i;

const SECRET_NAME =
  '(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd|auth)|secret|token|(?:api|access|private|secret|signing|license)[_.-]?key|credentials?|authorization|cookie|signature)';
const IS_SECRET_NAME = new RegExp(`${SECRET_NAME}$|^(?:pass|auth)$|_key$|secret_key_base`, 'i');
/** Names that end in "key" but hold no secret, such as `PARTITION_KEY`. */
const IS_DATA_KEY =
  /(?:partition|routing|sort|primary|cache|message|id|group|hash|shard|dedup|list|queue|stream|put|redis|public)_key$/i;
const SCHEME = '(?:bearer|basic|token|digest|negotiate) ';
/** Excludes `$NAME`, which refers to a secret but is not one. */
const VALUE = String.raw`[^\s"'\\&;,<>$*][^\s"'\\&;,<>]*`;
/** Under these names even a plain word is a credential. A `token` may as well be a word of a text. */
const CERTAIN =
  '(?:pass(?:word|wd|phrase)|(?:api|access|private|secret)[_.-]?key|(?:access|refresh|auth|api|client|session)[_.-]?(?:token|secret))';
const FIELD = String.raw`(?:${SECRET_NAME}|\bpwd|\bpass)`;
const QUOTE = String.raw`(?:\\{0,15}["']|&quot;)`;
/** From a field's name to its value, in JSON, YAML, TOML, a header, and the dumps of Python, Ruby, PHP and Go. */
const IS = String.raw`(?:${QUOTE}|\])?[ \t]{0,8}(?:=>|[:=])[ \t]{0,8}`;
/** Requires a digit or a symbol, since letters alone are prose, as in "invalid token: unexpected end". */
const NO_WORD = String.raw`(?=[^\s"'\\,;]{0,200}?(?:\d|[!@#%^+=~]\w))(?=[^\s"'\\,;)}\]]{${SHORTEST_GUESS}})`;
const BARE = String.raw`[^\s"'\\,;<>$*&|({[.=](?:(?!&\w+=)[^\s"'\\,;)}\]])*`;

/** A quoted value ends at the quote that has as many backslashes as the one that opened it. */
function quotedAfter(name: string, condition = ''): string {
  return String.raw`(${name}${IS}[bu]?(?<quote>${QUOTE}))(?![\s,}\]]|\$[{A-Z(]|\*\*\*)${condition}(?:(?!(?<!\\)\k<quote>|(?<=[^\\]\\\\)["'])[^\n])+`;
}

/** Each matches a credential and, in its first group, what leads up to it. */
const SHAPES = [
  String.raw`(://[^\s/:@"']{0,200}:)(?!\$)[^\s/"']{1,500}(?=@)`,
  String.raw`(\bcookie\\?["']?: ?\\?["']?)[^\s=;"']+=[^\r\n"'\\]*`,
  String.raw`((?:authorization|x-[\w-]{0,30}(?:key|token|secret)|api-key)\\?["']?: ?\\?["']?(?:${SCHEME})?)(?!${SCHEME})${VALUE}`,
  String.raw`(${SECRET_NAME}=|--[\w-]{0,30}${SECRET_NAME} +(?!-))${VALUE}`,
  String.raw`((?:${SECRET_NAME}=|--[\w-]{0,30}${SECRET_NAME} +)(?:'\\')?["'])(?![$*\s,}\]])[^"'\n]+`,
  String.raw`(\bbearer )[\w.~+/=-]{16,}`,
  String.raw`((?:^|\s)(?:-u|--user)[ =]["']?[^\s:"']{1,200}:)(?!\d+(?:\s|$)|//)${VALUE}`,
  quotedAfter(CERTAIN),
  quotedAfter(FIELD, NO_WORD),
  `(${FIELD}${IS})${NO_WORD}(?!${SCHEME})${BARE}`,
  // A line of YAML or a header that holds nothing else.
  String.raw`(^[ \t-]{0,40}[\w.-]{0,40}${CERTAIN}: )(?!(?:null|none|true|false|required|missing|invalid)$)${BARE}(?=\r?$)`,
  String.raw`(<[\w:-]{0,40}${CERTAIN}>)[^<\n*][^<\n]*(?=</)`,
].map((shape) => new RegExp(shape, 'gim'));
/** Keys whose issuers give them a prefix: GitHub, GitLab, Slack, Stripe, OpenAI and AWS. */
SHAPES.push(
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|sk-(?=[\w-]{32})|AKIA)[\w-]{16,}/g,
);

/** Whether a variable or a header of this name holds a credential. */
export function isTelling(name: string): boolean {
  return (
    IS_SECRET_NAME.test(name) && !IS_DATA_KEY.test(name) && !/^(idempotency|message)[_-]key$/i.test(name)
  );
}

/** Whether the value is a field's name, as in `JOIN_KEY=customer_id`, where only "_KEY" suggests a credential. */
function namesField(name: string, value: string): boolean {
  const isOnlyKey = /_key$/i.test(name) && !new RegExp(`${SECRET_NAME}$|crypt|master|auth`, 'i').test(name);
  return isOnlyKey && /^\/?[a-z]{1,12}(?:[_./][a-z]{1,12}|[A-Z][a-z]{1,11}){0,3}$/.test(value);
}

/** The variables or headers that hold a credential, by their names. */
export function credentialVariables(named: Record<string, unknown>): [name: string, value: string][] {
  return Object.entries(named).filter(
    (entry): entry is [string, string] =>
      typeof entry[1] === 'string' && isTelling(entry[0]) && !namesField(entry[0], entry[1]),
  );
}

/** Where credentials stand, by their shape: in a URL, a header, an assignment, an option or a field. */
export function credentialStretchesIn(text: string): Stretch[] {
  return SHAPES.flatMap((shape) => [...text.matchAll(shape)]).map(({ 0: whole, 1: lead = '', index }) => [
    index + lead.length,
    index + whole.length,
  ]);
}

export function credentialsIn(text: string): string[] {
  return credentialStretchesIn(text)
    .map((stretch) => text.slice(...stretch))
    .flatMap((credential) => [credential, unescaped(credential)]);
}

/** The parts of a header's value that could be quoted on their own. */
export function partsOfCredential(value: string): string[] {
  const [, scheme = '', token = ''] = new RegExp(`^(${SCHEME})?(.*)$`, 'is').exec(value) ?? [];
  const password = /basic/i.test(scheme)
    ? Buffer.from(token, 'base64')
        .toString()
        .replace(/^[^:]*:/, '')
    : '';
  const cookies = [...token.matchAll(/(?:^|; ?)[\w.-]+=([^;=][^;]*)/g)].map(([, cookie = '']) => cookie);
  return [token, password, ...cookies, ...(token.includes('\n') ? token.split(/\r?\n/) : [])];
}

/** Goes by their shape alone, so it gives the same on any machine. */
export function withoutCredentials(text: string): string {
  return withoutStretches(text, credentialStretchesIn(text));
}

/** Stretches that overlap become one. */
export function withoutStretches(text: string, stretches: Stretch[]): string {
  let [shown, done] = ['', 0];
  for (const [start, end] of merged(stretches)) {
    shown += `${text.slice(done, start)}***`;
    done = end;
  }
  return shown + text.slice(done);
}

/** In order, with those that overlap joined. */
export function merged(stretches: Stretch[]): Stretch[] {
  const result: Stretch[] = [];
  for (const [start, end] of stretches.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}
