import { type ExactRule, withDoubles } from '../../../contract/schema/exact-keyword.ts';
import { FORMAT_CHECKS } from '../../../contract/schema/formats.ts';
import type { Keywords } from '../../../contract/schema/node.ts';
import { patternTest } from '../../../contract/schema/patterns/pattern.ts';
import type { Json } from '../../../core/json/value.ts';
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
  }

  fits(line: JsonIndex, node: number): boolean {
    const { textTests, lists } = this;
    const exact = line.kind(node) === Kind.Integer ? this.exactForIntegers : this.exact;
    const value = line.value(node);
    const plain = typeof value === 'object' ? withDoubles(value) : value;
    if (typeof plain === 'number' && !this.numberFits(plain)) return false;
    if (typeof plain === 'string')
      for (let at = 0; at < textTests.length; at++) if (!textTests[at]?.(plain)) return false;
    if (lists.length > 0 && !lists.every((list) => list.has(plain))) return false;
    return exact.length === 0 || exact.every(({ holds }) => holds(value));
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

/** A character is one or two of the units that `length` counts, so counting them is seldom needed. */
function lengthTest(fewest: number, most: number): (text: string) => boolean {
  return (text) => {
    if (text.length <= most && text.length >= 2 * fewest) return true;
    const count = text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
    return count >= fewest && count <= most;
  };
}
