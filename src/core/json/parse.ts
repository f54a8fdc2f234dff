import {
  couldExhaustMemory,
  isNumberTooLong,
  LONGEST_NUMBER,
  MAX_DEPTH,
  MOST_CONTAINERS,
  MOST_DOCUMENTS,
  mayBeTooDeep,
} from './limits.ts';
import { numberFrom } from './number.ts';
import { ExactNumber, type Json, type JsonNumber, type JsonObject, setMember } from './value.ts';

export class JsonSyntaxError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** The text exceeds a limit, though it may be valid JSON. */
export class JsonLimitError extends JsonSyntaxError {}

/** One of several values in a text, and its spelling with the white space between tokens taken out. */
export interface JsonDocument {
  value: Json;
  offset: number;
  compact: string;
}

// A double keeps any number of up to 15 digits whose exponent is below 100.
const MANY_DIGITS = 16;
const LARGE_EXPONENT = /[eE][+-]?\d{3,}\s*(?:[,\]}]|$)/;
const LONG_NUMBER = /([:,[]\s*)(?=-?[\d.]{16})(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)(?=\s*[,\]}])/g;
const MARK = '\\u0000';
const MAY_HAVE_GAPS = /[,:[{]\s|\s(?:[,:\]}]|$)/;
const STRING_OR_GAP = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g;
/** `STRING_OR_GAP` takes stack for each escape. */
const LONGEST_QUICK_LINE = 2 ** 20;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORDS: [string, Json][] = [
  ['true', true],
  ['false', false],
  ['null', null],
];

/** Parses one JSON value, keeping every digit. Throws `JsonSyntaxError`. */
export function parseJson(text: string): Json {
  const quick = parseNatively(text);
  if (quick !== undefined) return quick;
  const reader = new Reader(text);
  const value = reader.value(0);
  if (reader.peek() !== undefined) reader.fail('the end of the text');
  return value;
}

/** Parses valid JSON, with every number as an `ExactNumber` that holds its spelling. */
export function parseJsonAsSpelt(text: string): Json {
  return new Reader(text, (literal) => new ExactNumber(literal)).value(0);
}

export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof JsonSyntaxError) return undefined;
    throw error;
  }
}

/** Parses any number of values, however they are laid out over lines. */
export function parseJsonDocuments(text: string): JsonDocument[] {
  const reader = new Reader(text);
  const documents: JsonDocument[] = [];
  while (reader.peek() !== undefined) add(documents, reader.wholeLine() ?? reader.document());
  return documents;
}

/** The elements of a text that holds one valid JSON array. */
export function parseJsonElements(text: string): JsonDocument[] {
  const reader = new Reader(text);
  const documents: JsonDocument[] = [];
  reader.peek();
  reader.list(']', () => add(documents, reader.document()));
  return documents;
}

function add(documents: JsonDocument[], document: JsonDocument): void {
  if (documents.push(document) > MOST_DOCUMENTS)
    throw new JsonLimitError(`more messages than the limit of ${MOST_DOCUMENTS}`, document.offset);
}

/** The fast path, by `JSON.parse`. On `undefined`, use `Reader`, which is slower, but takes any number and locates errors. */
function parseNatively(text: string): Json | undefined {
  if (LARGE_EXPONENT.test(text) || couldExhaustMemory(text)) return undefined;
  try {
    if (!hasManyDigits(text)) return parseWithinDepth(text);
    if (text.includes(MARK) || !/^\s*[[{]/.test(text)) return undefined;
    // Wrap long numbers in marked strings to keep their digits. A match inside a string makes the text invalid, so `Reader`
    // takes over.
    const marked = text.replace(LONG_NUMBER, `$1"${MARK}$2"`);
    return marked === text ? parseWithinDepth(text) : unmark(parseWithinDepth(marked));
  } catch {
    return undefined;
  }
}

/** Whether so many digits and points stand in a row. It leaps, and so is many times as quick as a regular expression. */
function hasManyDigits(text: string): boolean {
  for (let last = MANY_DIGITS - 1; last < text.length; ) {
    let run = 0;
    while (run < MANY_DIGITS && isDigitOrPoint(text.charCodeAt(last - run))) run++;
    if (run === MANY_DIGITS) return true;
    last += MANY_DIGITS - run;
  }
  return false;
}

function isDigitOrPoint(code: number): boolean {
  return code === 0x2e || (code >= 0x30 && code <= 0x39);
}

function parseWithinDepth(text: string): Json {
  const value = JSON.parse(text) as Json;
  if (mayBeTooDeep(text) && isDeeperThan(MAX_DEPTH, value)) throw new RangeError('too deep');
  return value;
}

function isDeeperThan(depth: number, value: Json): boolean {
  if (depth < 0) return true;
  return (
    typeof value === 'object' &&
    value !== null &&
    Object.values(value).some((child) => isDeeperThan(depth - 1, child))
  );
}

function unmark(value: Json): Json {
  if (typeof value === 'string' && value.charCodeAt(0) === 0) {
    if (isNumberTooLong(value.slice(1))) throw new RangeError('too long');
    return numberFrom(value.slice(1));
  }
  if (typeof value !== 'object' || value === null) return value;
  const container = value as JsonObject;
  for (const key of Object.keys(container)) {
    const child = unmark(container[key] as Json);
    if (child !== container[key]) setMember(container, key, child);
  }
  return value;
}

class Reader {
  private at = 0;
  private containers = 0;
  private gaps: [number, number][] = [];

  constructor(
    private readonly text: string,
    private readonly toNumber: (literal: string) => JsonNumber = numberFrom,
  ) {}

  /** Skips white space, and gives the next character. */
  peek(): string | undefined {
    const start = this.at;
    let next = this.text[start];
    while (next === ' ' || next === '\n' || next === '\r' || next === '\t') next = this.text[++this.at];
    if (this.at > start) this.gaps.push([start, this.at]);
    return next;
  }

  fail(expected: string): never {
    const rest = this.text.slice(this.at, this.at + 20).split('\n')[0];
    const found = this.at < this.text.length ? JSON.stringify(rest) : 'the end of the text';
    throw new JsonSyntaxError(`expected ${expected}, found ${found}`, this.at);
  }

  /** The quick way to a document that has a line to itself. */
  wholeLine(): JsonDocument | undefined {
    const offset = this.at;
    if (offset > 0 && this.text[offset - 1] !== '\n') return undefined;
    const newline = this.text.indexOf('\n', offset);
    const line = this.text.slice(offset, newline < 0 ? undefined : newline);
    const value = line.length < LONGEST_QUICK_LINE ? parseNatively(line) : undefined;
    if (value === undefined) return undefined;
    this.at += line.length;
    return { value, offset, compact: MAY_HAVE_GAPS.test(line) ? line.replace(STRING_OR_GAP, '$1') : line };
  }

  document(): JsonDocument {
    this.peek();
    const offset = this.at;
    this.gaps = [];
    const value = this.value(0);
    let compact = '';
    let from = offset;
    for (const [start, end] of this.gaps) {
      compact += this.text.slice(from, start);
      from = end;
    }
    return { value, offset, compact: compact + this.text.slice(from, this.at) };
  }

  value(depth: number): Json {
    if (depth > MAX_DEPTH) throw new JsonLimitError(`nested deeper than the limit of ${MAX_DEPTH}`, this.at);
    const first = this.peek();
    if (first === '"') return this.string();
    if (depth === 0) this.containers = 0;
    if ((first === '{' || first === '[') && ++this.containers > MOST_CONTAINERS)
      throw new JsonLimitError(`more objects and arrays than the limit of ${MOST_CONTAINERS}`, this.at);
    if (first === '{') return this.object(depth);
    if (first === '[') {
      const items: Json[] = [];
      this.list(']', () => items.push(this.value(depth + 1)));
      return items;
    }
    return this.scalar();
  }

  list(closer: string, readItem: () => void): void {
    this.at++;
    if (this.peek() !== closer) {
      readItem();
      while (this.peek() === ',') {
        this.at++;
        readItem();
      }
      if (this.peek() !== closer) this.fail(`"," or "${closer}"`);
    }
    this.at++;
  }

  private object(depth: number): JsonObject {
    const object: JsonObject = {};
    this.list('}', () => {
      if (this.peek() !== '"') this.fail('a key in double quotes');
      const key = this.string();
      if (this.peek() !== ':') this.fail('":"');
      this.at++;
      setMember(object, key, this.value(depth + 1));
    });
    return object;
  }

  private scalar(): Json {
    NUMBER.lastIndex = this.at;
    const literal = NUMBER.exec(this.text)?.[0];
    if (literal && isNumberTooLong(literal)) {
      const { digits, exponent } = LONGEST_NUMBER;
      throw new JsonLimitError(
        `a number longer than the limit of ${digits} digits, or ${exponent} in its exponent`,
        this.at,
      );
    }
    const [spelling, value] = literal
      ? [literal, this.toNumber(literal)]
      : (WORDS.find(([word]) => this.text.startsWith(word, this.at)) ?? this.fail('a JSON value'));
    // "01" and "1-2" are mistakes, not two values.
    if (/[\w.+-]/.test(this.text[this.at + spelling.length] ?? '')) this.fail('a JSON value');
    this.at += spelling.length;
    return value;
  }

  private string(): string {
    let end = this.at;
    let backslashes: number;
    do {
      end = this.text.indexOf('"', end + 1);
      if (end < 0) throw new JsonSyntaxError('a string is never closed', this.at);
      backslashes = 0;
      while (this.text[end - 1 - backslashes] === '\\') backslashes++;
    } while (backslashes % 2 === 1);
    try {
      const string = JSON.parse(this.text.slice(this.at, end + 1)) as string;
      this.at = end + 1;
      return string;
    } catch {
      throw new JsonSyntaxError('a string holds a line break, a control character or a bad escape', this.at);
    }
  }
}
