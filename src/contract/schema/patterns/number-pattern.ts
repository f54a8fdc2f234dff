import { literalOf } from '../../../core/json/number.ts';
import type { JsonNumber } from '../../../core/json/value.ts';
import { patternTest } from './pattern.ts';

/** 7 and 7.0 are one value once parsed, so a pattern that has a decimal point may match either. */
export function matchesAsText(number: JsonNumber, pattern: string): boolean {
  const [text, matches] = [literalOf(number), patternTest(pattern)];
  return matches(text) || (/^-?\d+$/.test(text) && /\\\.|\[\.\]/.test(pattern) && matches(`${text}.0`));
}
