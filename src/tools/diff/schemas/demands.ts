import { rivalsOf } from '../../../contract/schema/branch-index.ts';
import { not } from '../../../contract/schema/compose.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { memo } from '../../../core/json/memo.ts';
import { breachesOf, type Demand } from './breaches.ts';
import { obviouslyDisjoint } from './disjoint.ts';
import { allowsKind, type Rule, type RuleKind, rulesOf, unevaluatedAs } from './rules.ts';
import { sameSchema } from './same-schema.ts';

/**
 * A choice point in the search: a keyword that can be met in several ways. Every value that fits `rule` fits one of
 * the options.
 */
interface Fork {
  keyword: string;
  rule: SchemaNode;
  options(demands: Demands): (Demand | boolean)[];
}

/** Everything that one branch of the search requires of a value of one kind. */
export interface Demands {
  kind: RuleKind;
  /** The schemas that the value must fit. */
  held: Demand[];
  /** The schemas that the value must not fit. */
  refused: Keywords[];
  forks: Fork[];
}

export function noDemands(kind: RuleKind): Demands {
  return { kind, held: [], refused: [], forks: [] };
}

/** Adds schemas to the demands. Returns `undefined` on an obvious contradiction. */
export function withSchemas(demands: Demands, schemas: readonly SchemaNode[]): Demands | undefined {
  const { kind } = demands;
  const [held, refused, forks] = [[...demands.held], [...demands.refused], [...demands.forks]];

  function hold(node: SchemaNode): boolean {
    if (typeof node === 'boolean') return node;
    if (held.includes(node)) return true;
    if (!allowsKind(node, kind) || refused.some((other) => sameSchema(node, other))) return false;
    if (!isBareNot(node)) held.push(node);
    forks.push(...forksOf(node));
    return impliedBy(node).every(hold) && (node.not === undefined || refuse(node.not));
  }

  function refuse(node: SchemaNode): boolean {
    if (typeof node === 'boolean') return !node;
    if (!allowsKind(node, kind) || refused.includes(node)) return true;
    if (held.some((other) => sameSchema(other, node))) return false;
    refused.push(node);
    const [rule, another] = rulesOf(node);
    if (rule?.keyword === '$ref' && !another) return refuse(node.$ref?.target ?? true);
    if (rule?.keyword === 'not' && !another) return hold(node.not ?? false);
    forks.push(refusal(node, kind));
    return true;
  }

  return schemas.every(hold) ? { kind, held, refused, forks } : undefined;
}

function isBareNot(node: Keywords): boolean {
  return node.not !== undefined && Object.keys(node).length === 1;
}

const impliedBy = memo((node: Keywords): SchemaNode[] => [
  node.$ref?.target ?? true,
  ...(node.allOf ?? []),
  unevaluatedAs('looser', node, 'unevaluatedProperties'),
  unevaluatedAs('looser', node, 'unevaluatedItems'),
]);

/** Whether one of the nodes has this very rule. */
export function hasRule(nodes: readonly Keywords[], { keyword, schema }: Rule): boolean {
  return nodes.some(
    (node) =>
      node[keyword] !== undefined &&
      rulesOf(node).some((rule) => rule.keyword === keyword && sameSchema(rule.schema, schema)),
  );
}

function refusal(node: Keywords, kind: RuleKind): Fork {
  return {
    keyword: 'not',
    rule: not(node),
    options: ({ held }) =>
      rulesOf(node)
        .filter((rule) => (rule.about ?? kind) === kind && !hasRule(held, rule))
        .flatMap((rule) => breachesOf(rule, kind)),
  };
}

const forksOf = memo((node: Keywords): Fork[] => {
  const forks: Fork[] = [];
  const add = (keyword: string, rule: Keywords, options: SchemaNode[]): void => {
    forks.push({ keyword, rule, options: () => options });
  };
  const { anyOf, oneOf, then = true, else: otherwise = true } = node;
  if (anyOf) forks.push({ keyword: 'anyOf', rule: { anyOf }, options: (demands) => within(anyOf, demands) });
  if (oneOf) {
    const alone = (branch: SchemaNode, { kind }: Demands): Keywords => ({
      allOf: [branch, ...rivalsOf(oneOf, branch, kind === 'object').map(not)],
    });
    forks.push({
      keyword: 'oneOf',
      rule: { oneOf },
      options: (demands) => within(oneOf, demands).map((branch) => alone(branch, demands)),
    });
  }
  if (node.if !== undefined) {
    const options = [{ allOf: [node.if, then] }, { allOf: [not(node.if), otherwise] }];
    add('if', { if: node.if, then, else: otherwise }, options);
  }
  for (const keyword of ['dependentRequired', 'dependentSchemas'] as const) {
    for (const [key, need] of Object.entries<string[] | SchemaNode>(node[keyword] ?? {})) {
      const present = { required: [key], allOf: [Array.isArray(need) ? { required: need } : need] };
      // A value that is not an object meets the first option, just as it meets the rule.
      add(keyword, { [keyword]: { [key]: need } }, [{ properties: { [key]: false } }, present]);
    }
  }
  return forks;
});

/** The branches that the held schemas do not obviously rule out. */
function within(branches: SchemaNode[], { held, kind }: Demands): SchemaNode[] {
  const discriminating = held.filter((node) => node.required || node.oneOf || node.anyOf);
  return branches.filter((branch) => !discriminating.some((node) => obviouslyDisjoint(node, branch, kind)));
}
