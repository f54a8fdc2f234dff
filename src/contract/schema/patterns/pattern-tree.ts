import { createRequire } from 'node:module';
import type { AST } from '@eslint-community/regexpp';
import { memo } from '../../../core/json/memo.ts';

/** Loaded when first needed: every run imports this file, and few meet a pattern. */
export function regexpp(): typeof import('@eslint-community/regexpp') {
  return createRequire(import.meta.url)('@eslint-community/regexpp');
}

export const treeOf = memo(
  ({ source, unicode }: RegExp): AST.Pattern =>
    new (regexpp().RegExpParser)().parsePattern(source, 0, source.length, { unicode }),
);
