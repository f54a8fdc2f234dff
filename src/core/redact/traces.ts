import { folded, type Letter, lettersOf } from './letters.ts';

/** A run of this many letters of a value gives it away, wherever it stands. */
const RUN = 8;
/** Anything shorter would be found all over any text. */
const SHORTEST = 3;
/** A word that could identify someone: four characters or more, or three with a capital first, and not all digits. */
const IDENTIFYING_WORD = /^(?=.*\D)(\p{Lu}..|.{4,})$/u;
/** Single words are hidden only for short values, such as a name or an address. Words of prose identify nobody. */
const MOST_WORDS = 5;
const LONGEST_ENCODED = 1000;

/** Fragments by which values can be recognised after they have been copied, truncated, escaped or put in capitals. */
export class Traces {
  private readonly values = new Set<string>();
  private readonly unread: string[] = [];
  private readonly runs = new Set<string>();
  private readonly short = new Set<string>();
  private readonly beginnings = new Set<string>();
  private readonly words = new Set<string>();

  /** `common` are words that give nothing away. */
  constructor(private readonly common: ReadonlySet<string>) {}

  add(value: string): void {
    if (!this.values.has(value)) this.unread.push(value);
    this.values.add(value);
  }

  has(value: string): boolean {
    return this.values.has(value);
  }

  holds(part: string): boolean {
    return [...this.values].some((value) => value.includes(part));
  }

  /** Sets `marks` for each of the letters that is part of a trace. */
  mark(letters: Letter[], marks: Uint8Array, findsWords: boolean): void {
    for (const value of this.unread.splice(0)) this.read(value);
    const plain = folded(letters);
    for (const [start, { startsWord }] of letters.entries()) {
      let run = '';
      for (let end = start + 1; end <= Math.min(start + RUN, letters.length); end++) {
        run += plain[end - 1];
        const isWord = startsWord && (letters[end]?.startsWord ?? true);
        const isTrace =
          end - start === RUN
            ? this.runs.has(run)
            : isWord && !this.common.has(run) && (this.short.has(run) || (findsWords && this.words.has(run)));
        const isCutShort = startsWord && letters[end - 1]?.isCut && this.beginnings.has(run);
        if (isTrace || isCutShort) marks.fill(1, start, end);
      }
    }
  }

  private read(value: string): void {
    const bytes = Buffer.from(value);
    const words = value.match(/[\p{L}\p{N}]+/gu) ?? [];
    if (words.length <= MOST_WORDS)
      for (const word of words) if (IDENTIFYING_WORD.test(word)) this.words.add(word.toLowerCase());
    // After a percent sign, as in SQL's LIKE '%Eddie%', the first two letters may read as an escape.
    const afterPercent = /^[\da-f]{2}/i.test(value) ? `%${value}` : value;
    for (const spelling of new Set([value, bytes.toString('latin1'), afterPercent])) {
      // A backslash or a percent sign in the value may come out as it is, or escaped.
      for (const readsEscapes of /[\\%&]/.test(spelling) ? [true, false] : [true]) {
        const plain = folded(lettersOf(spelling, readsEscapes));
        const size = plain.length + (/[\u3040-\ud7ff]/.test(spelling) ? 1 : 0);
        if (size >= SHORTEST && plain.length < RUN) this.short.add(plain.join(''));
        for (let end = SHORTEST; end < RUN; end++) this.beginnings.add(plain.slice(0, end).join(''));
        this.addRuns(plain);
      }
    }
    if (bytes.length > LONGEST_ENCODED) return;
    for (const offset of [0, 1, 2]) this.addRuns(folded(lettersOf(bytes.toString('base64', offset))));
  }

  private addRuns(plain: string[]): void {
    for (let end = RUN; end <= plain.length; end++) this.runs.add(plain.slice(end - RUN, end).join(''));
  }
}
