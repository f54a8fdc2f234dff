import { schemasOfItem, schemasOfKey } from '../../../contract/schema/members.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import { describesContent } from '../../../contract/schema/search.ts';
import { type Json, members } from '../../../core/json/value.ts';
import { conjuncts, inPlace } from '../compose.ts';
import { hasRule } from './demands.ts';
import { rulesOf } from './rules.ts';

/**
 * A `content…` keyword, which the validator does not check, that `asked` may apply to a string in this value and
 * `given` does not.
 */
export function newUncheckedKeyword(
  value: Json,
  given: readonly SchemaNode[],
  asked: readonly SchemaNode[],
): string | undefined {
  if (!asked.some(describesContent)) return undefined;
  const [sure, possible] = [conjuncts(given), inPlace(asked)];
  if (typeof value === 'string')
    return possible
      .flatMap((node) => rulesOf(node))
      .find((rule) => rule.keyword.startsWith('content') && !hasRule(sure, rule))?.keyword;
  return members(value)
    .map(([key, child]) => {
      const within = (nodes: typeof sure): SchemaNode[] =>
        Array.isArray(value) ? schemasOfItem(nodes, Number(key)) : schemasOfKey(nodes, key);
      return newUncheckedKeyword(child, within(sure), within(possible));
    })
    .find(Boolean);
}
