import { numberFrom } from '../../core/json/number.ts';
import type { JsonNumber } from '../../core/json/value.ts';
import { hostsIn } from '../../generate/values/neighbours.ts';

export interface Literal {
  value: string | JsonNumber;
  /** It stands on a line that tests something, so it is likelier to be special. */
  isTested: boolean;
}

export const SECRET_NAME =
  /passw|passphrase|pwd|(?<![a-z])(pass|pw|pin|salt|dsn|key)\W{0,3}[:=](?!=)|secret|token|credential|auth(?!ors?(?![a-z]))|bearer|private|api.?key|[_-]key|[a-z]key\b/i;

const IDLE_LINE = /^\s*(#(?!define)|\/\/|\/?\*|-- |import\b|from \S+ import\b|package\b|use\b)/;
const TEST =
  /[=!]=|[<>]=|\s[<>]\s|\b(if|elif|case|when|in|match|select|where|includes|contains|starts_?with|ends_?with)\b/i;
/** Each kind of quote is sought on its own, since a command holds a program in quotes of the other kind. */
const QUOTED = [/"((?:\\.|[^"\\])*)"/g, /'((?:\\.|[^'\\])*)'/g];
const NUMBER = /(?<![\w.])-?\d+(?:_\d{3})*(?:\.\d+)?(?:e\d)?(?![\w.])/g;
/** The keys, values and list items of a configuration file, which need no quotes. */
const BETWEEN_BARE_WORDS = /^\s*- |:\s|:$|[=,[\]{}]|\s#.*/;
const WORD = /^[\p{L}\p{N}_@$#][\p{L}\p{N}_@$#:.+/ -]{0,39}$/u;
/** Long, with both letters and digits, or a long run of letters in both cases. */
const RANDOM_LOOKING = /(?=[\w+/-]*\d)(?=[\w+/-]*[a-z]{2})[\w+/-]{12}|([a-z]+[A-Z]+){4}|[A-Z\d]{16}|\d{12}/;
const LONGEST_LINE = 2000;

/** The strings and numbers that a program or its configuration spells out, except any that may be a secret or an address. */
export function literalsIn(text: string, hasBareWords = false): Literal[] {
  const lines = text.split('\n');
  return lines.flatMap((line, index) => {
    if (line.length > LONGEST_LINE || IDLE_LINE.test(line) || mayHoldSecret(line, lines[index - 1]))
      return [];
    const quoted = QUOTED.flatMap((pattern) => [...line.matchAll(pattern)].map(([, inner = '']) => inner));
    const bare = hasBareWords ? line.split(BETWEEN_BARE_WORDS).map((word) => word.trim()) : [];
    const numbers = (line.match(NUMBER) ?? []).map((digits) =>
      numberFrom(String(Number(digits.replaceAll('_', '')))),
    );
    // Every field gets -1, 0 and 1 anyway.
    const values = [...[...quoted, ...bare].filter(isPlainWord), ...numbers.filter(isOfNote)];
    return values.map((value) => ({ value, isTested: TEST.test(line) }));
  });
}

/** A secret may stand beside its name, on the line after it, or in a URL. */
function mayHoldSecret(line: string, before = ''): boolean {
  const isNamedBefore = SECRET_NAME.test(before) && /[:=([|>]\s*$|\bname\b/.test(before);
  return SECRET_NAME.test(line) || isNamedBefore || /:\/\/\S*@/.test(line);
}

function isPlainWord(word: string): boolean {
  return (
    WORD.test(word) && word.split(' ').length <= 3 && !RANDOM_LOOKING.test(word) && hostsIn(word).length === 0
  );
}

function isOfNote(number: JsonNumber): boolean {
  return typeof number === 'number' && ![-1, 0, 1].includes(number) && Math.abs(number) < 1e11;
}
