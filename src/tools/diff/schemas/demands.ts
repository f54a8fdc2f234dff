import { rivalsOf } from '../../../contract/schema/branch-index.ts';
import { not } from '../../../contract/schema/compose.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { memo } from '../../../core/json/memo.ts';
import { plainlyApart } from './apart.ts';
import { breachesOf, type Demand } from './breaches.ts';
import { allowsKind, type Rule, type RuleKind, rulesOf, unevaluatedAs } from './rules.ts';
import { sameSchema } from './same-schema.ts';

/** A keyword that can be met in several ways. Every value that fits `rule` fits one of the options. */
export interface Fork {
  keyword: string;
  rule: SchemaNode;
  options(demands: Demands): (Demand | boolean)[];
}

/** All that one line of the search asks of a value of one kind. */
export interface Demands {
  kind: RuleKind;
  held: Demand[];
  /** The schemas that it must not fit. */
  refused: Keywords[];
  forks: Fork[];
}

export function noDemands(kind: RuleKind): Demands {
  return { kind, held: [], refused: [], forks: [] };
}

/** The demands with some more schemas, or `undefined` where they plainly contradict each other. */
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
      // Other kinds of value meet the first option, as they meet the rule.
      add(keyword, { [keyword]: { [key]: need } }, [{ properties: { [key]: false } }, present]);
    }
  }
  return forks;
});

/** The branches that are not plainly ruled out by what is held. */
function within(branches: SchemaNode[], { held, kind }: Demands): SchemaNode[] {
  const telling = held.filter((node) => node.required || node.oneOf || node.anyOf);
  return branches.filter((branch) => !telling.some((node) => plainlyApart(node, branch, kind)));
}
