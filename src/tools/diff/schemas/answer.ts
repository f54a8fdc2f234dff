import type { SchemaNode } from '../../../contract/schema/node.ts';
import type { Path } from '../../../core/json/pointer.ts';
import type { Json } from '../../../core/json/value.ts';

/** The solver's answer to "does any value fit all these schemas?". `none` is a proof; `unknown` means that it gave up. */
export type Answer =
  { kind: 'value'; value: Json } | { kind: 'none' } | { kind: 'unknown'; keyword: string; path: Path };

export type Ask = (schemas: SchemaNode[]) => Answer;

export const NONE: Answer = { kind: 'none' };

export function found(value: Json): Answer {
  return { kind: 'value', value };
}

export function stuckOn(keyword: string): Answer {
  return { kind: 'unknown', keyword, path: [] };
}

/** Turns a member's answer into its container's, by prefixing `key` to the path of an `unknown`. */
export function under(key: string, answer: Answer): Answer {
  return answer.kind === 'unknown' ? { ...answer, path: [key, ...answer.path] } : answer;
}

/** The first value that any attempt finds. The answer is `none` only if every attempt proves `none`. */
export function firstValue<Way>(ways: Iterable<Way>, attempt: (way: Way) => Answer): Answer {
  let outcome = NONE;
  for (const way of ways) {
    const answer = attempt(way);
    if (answer.kind === 'value') return answer;
    if (outcome.kind === 'none') outcome = answer;
  }
  return outcome;
}
