// The Common Expression Language (CEL) as rules speak it: the standard, and what JSON messages need beside it.
import { createRequire } from 'node:module';
import type * as Cel from '@bufbuild/cel';
import type * as Re2 from '@bufbuild/re2';
import { memoByKey } from '../../core/json/memo.ts';
import { numberFunctions } from './cel-numbers.ts';
import { payloadFunctions, positionFunctions } from './cel-text.ts';
import { timeFunctions } from './cel-times.ts';
import { celLibrary } from './cel-values.ts';

export type Expression = ReturnType<typeof Cel.parse>['expr'];

const MOST_PATTERNS = 100;

let loaded: { library: typeof Cel; env: Cel.CelEnv } | undefined;

export function cel(): { library: typeof Cel; env: Cel.CelEnv } {
  if (loaded) return loaded;
  const library = celLibrary();
  const { strings } = createRequire(import.meta.url)('@bufbuild/cel/ext');
  const { TimestampSchema } = createRequire(import.meta.url)('@bufbuild/protobuf/wkt');
  // A later function replaces an earlier one with the same name and types.
  const funcs = [
    ...strings,
    ...positionFunctions(library),
    ...payloadFunctions(library),
    ...numberFunctions(library),
    ...timeFunctions(library, library.objectType(TimestampSchema)),
  ];
  // The library would compile a pattern anew for each message.
  const { RE2JS } = createRequire(import.meta.url)('@bufbuild/re2') as typeof Re2;
  const compiled = memoByKey(
    (engine: typeof RE2JS, pattern: string) => engine.compile(pattern),
    MOST_PATTERNS,
  );
  loaded = {
    library,
    env: library.celEnv({ funcs, re2: { compile: (pattern) => compiled(RE2JS, pattern) } }),
  };
  return loaded;
}
