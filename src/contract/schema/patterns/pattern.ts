import { SetupError } from '../../files/setup-error.ts';
import { matcherOf, type Test } from './matcher.ts';
import { toJavaScript } from './pattern-dialects.ts';

type Refuse = (problem: string, remedy: string) => never;

const DEEPEST_GROUP = 100;

const refusals = new Map<string, Refuse>();
const tests = new Map<string, Test>();
const compiled = new Map<string, RegExp>();

/** A user's pattern, in whatever dialect, in Unicode mode. Throws a `SyntaxError` if it cannot be read. */
export function compilePattern(source: string): RegExp {
  let pattern = compiled.get(source);
  if (!pattern) {
    pattern = new RegExp(toJavaScript(source), 'u');
    compiled.set(source, pattern);
  }
  return pattern;
}

/** Validates a pattern as its schema is loaded. `refuse` is kept, so that a later timeout can name the file and line. */
export function admitPattern(source: string, refuse: Refuse): void {
  let depth = 0;
  for (const [token] of source.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|[()]/gs)) {
    depth += token === '(' ? 1 : token === ')' ? -1 : 0;
    if (depth > DEEPEST_GROUP)
      refuse(`this pattern nests groups deeper than the limit of ${DEEPEST_GROUP}`, 'Flatten it.');
  }
  try {
    compilePattern(source);
  } catch (error) {
    const reason = (error as Error).message.replace(/^Invalid regular expression: .*: /s, '');
    refuse(
      `the pattern /${source}/ cannot be read: ${reason}`,
      'Write it as a JavaScript (ECMA-262) regular expression.',
    );
  }
  refusals.set(source, refuse);
}

/** The only way to try a user's pattern on a text, since `RegExp.test` may take for ever. */
export function patternTest(source: string): Test {
  let test = tests.get(source);
  if (!test) {
    test = matcherOf(compilePattern(source), (text) => {
      const problem = `the pattern /${source}/ takes too long on a text of ${text.length} characters`;
      const remedy =
        'Write it so that a text can match in only one way (not as in (a+)+), or with no lookaround, \\b or back-reference.';
      refusals.get(source)?.(problem, remedy);
      throw new SetupError(problem, remedy);
    });
    tests.set(source, test);
  }
  return test;
}
