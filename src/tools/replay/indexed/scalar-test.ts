import { type ExactRule, withDoubles } from '../../../contract/schema/exact-keyword.ts';
import { FORMAT_CHECKS, TEXT_FORMATS } from '../../../contract/schema/formats.ts';
import type { Keywords } from '../../../contract/schema/node.ts';
import { compilePattern, patternTest } from '../../../contract/schema/patterns/pattern.ts';
import { ExactNumber, type Json } from '../../../core/json/value.ts';
import { type AsciiPattern, asciiPatternOf } from './ascii-pattern.ts';
import { type JsonIndex, Kind } from './json-index.ts';

/** The keywords of one schema that apply to a string, a number, a boolean or null. */
export class ScalarTest {
  private readonly lists: Set<Json>[];
  private readonly textTests: ((text: string) => boolean)[] = [];
  private readonly numberTest: ((number: number) => boolean) | undefined;
  /** Without the bounds that every `Kind.Integer` is within, such as those of a long. */
  private readonly exactForIntegers: ExactRule[];
  private readonly isInteger: boolean;
  private readonly minimum: number;
  private readonly maximum: number;
  private readonly above: number;
  private readonly below: number;
  /** Where these are all that there is to test of an integer, or of ASCII text, no value is built. */
  private readonly integers: { least: number; most: number } | undefined;
  private readonly ascii: { fewest: number; most: number; patterns: AsciiPattern[] } | undefined;

  /** Each of the `exact` rules takes the place of its keyword. */
  constructor(
    schema: Keywords,
    private readonly exact: ExactRule[],
  ) {
    const plain = { ...schema };
    for (const { keyword } of exact) delete plain[keyword];
    const { type, pattern, format = '', minLength = 0, maxLength = Infinity } = plain;
    this.lists = [plain.enum, plain.const === undefined ? undefined : [plain.const]].flatMap((values) =>
      values ? [new Set(values)] : [],
    );
    this.exactForIntegers = exact.filter(
      ({ keyword, holds }) => !(/imum$/.test(keyword) && holds(1e15) && holds(-1e15)),
    );
    this.isInteger = type !== undefined && !type.includes('number');
    this.minimum = Number(plain.minimum ?? -Infinity);
    this.maximum = Number(plain.maximum ?? Infinity);
    this.above = Number(plain.exclusiveMinimum ?? -Infinity);
    this.below = Number(plain.exclusiveMaximum ?? Infinity);
    if (minLength > 0 || maxLength < Infinity) this.textTests.push(lengthTest(minLength, maxLength));
    if (pattern !== undefined) this.textTests.push(patternTest(pattern));
    const check = Object.hasOwn(FORMAT_CHECKS, format) ? FORMAT_CHECKS[format] : undefined;
    if (typeof check === 'function') this.textTests.push(check);
    this.numberTest = (check as { validate?: (number: number) => boolean } | undefined)?.validate;
    const isRange = this.lists.length + this.exactForIntegers.length === 0 && !this.numberTest;
    this.integers = isRange
      ? {
          least: Math.max(this.minimum, Math.floor(this.above) + 1),
          most: Math.min(this.maximum, Math.ceil(this.below) - 1),
        }
      : undefined;
    const patterns = this.lists.length + exact.length === 0 ? asciiPatternsFor(pattern, format) : undefined;
    this.ascii = patterns && { fewest: minLength, most: maxLength, patterns };
  }

  fits(line: JsonIndex, node: number, kind: Kind): boolean {
    const { integers } = this;
    if (kind === Kind.Integer && integers) {
      const integer = line.integer(node);
      return integer >= integers.least && integer <= integers.most;
    }
    return (kind === Kind.Ascii ? this.asciiFits(line, node) : undefined) ?? this.valueFits(line, node, kind);
  }

  private asciiFits(line: JsonIndex, node: number): boolean | undefined {
    const { ascii } = this;
    if (!ascii) return undefined;
    const start = line.start(node) + 1;
    const end = line.end(node) - 1;
    for (const pattern of ascii.patterns) {
      const matches = pattern.test(line.bytes, start, end);
      if (!matches) return matches;
    }
    return end - start >= ascii.fewest && end - start <= ascii.most;
  }

  private valueFits(line: JsonIndex, node: number, kind: Kind): boolean {
    if (kind & Kind.String) {
      const text = line.text(node);
      for (const test of this.textTests) if (!test(text)) return false;
      return this.isListed(text) && this.keeps(this.exact, text);
    }
    if (kind === Kind.Integer) {
      const integer = line.integer(node);
      return this.numberFits(integer) && this.isListed(integer) && this.keeps(this.exactForIntegers, integer);
    }
    if (kind === Kind.OtherNumber && this.lists.length + this.exact.length === 0)
      return this.numberFits(withDoubles(new ExactNumber(line.spelling(node))) as number);
    const value = line.value(node);
    const plain = withDoubles(value);
    return (
      (typeof plain !== 'number' || this.numberFits(plain)) &&
      this.isListed(plain) &&
      this.keeps(this.exact, value)
    );
  }

  private isListed(value: Json): boolean {
    for (const list of this.lists) if (!list.has(value)) return false;
    return true;
  }

  private keeps(rules: ExactRule[], value: Json): boolean {
    for (const { holds } of rules) if (!holds(value)) return false;
    return true;
  }

  private numberFits(number: number): boolean {
    return (
      (!this.isInteger || Number.isInteger(number)) &&
      number >= this.minimum &&
      number <= this.maximum &&
      number > this.above &&
      number < this.below &&
      (this.numberTest === undefined || this.numberTest(number))
    );
  }
}

/** `undefined` if the two ask for more than automata can tell. */
function asciiPatternsFor(pattern: string | undefined, format: string): AsciiPattern[] | undefined {
  const { syntax, rule } = TEXT_FORMATS.get(format) ?? {};
  const patterns = [pattern === undefined ? [] : compilePattern(pattern), syntax ?? []]
    .flat()
    .map(asciiPatternOf);
  return !rule && patterns.every((each) => each !== undefined) ? patterns : undefined;
}

/** A character is one or two of the units that `length` counts, so counting them is seldom needed. */
function lengthTest(fewest: number, most: number): (text: string) => boolean {
  return (text) => {
    if (text.length <= most && text.length >= 2 * fewest) return true;
    const count = text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
    return count >= fewest && count <= most;
  };
}
