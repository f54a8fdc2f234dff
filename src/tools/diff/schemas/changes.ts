import { not } from '../../../contract/schema/compose.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import type { Path } from '../../../core/json/pointer.ts';
import type { Json } from '../../../core/json/value.ts';
import { numberOf } from '../compose.ts';
import type { BranchPairing } from './alignment.ts';
import type { Ask } from './answer.ts';
import { hasRule } from './demands.ts';
import { type Rule, rulesOf } from './rules.ts';
import { describeBan, describeRule, type Sides } from './wording.ts';

export interface Change {
  path: Path;
  keyword: string;
  words: string;
  witness: Json;
}

type NewRule = Rule & { owner: Keywords };

/** Keywords that only apply subschemas, which are compared in pairings of their own. */
const INDIRECT = [
  '$ref',
  'allOf',
  'properties',
  'patternProperties',
  'additionalProperties',
  'prefixItems',
  'items',
];

/**
 * Lists the rules that only `to` has and that some whole message can break. `witnessFor` finds a message that
 * `from` allows and `to` refuses, and that also fits the given schema.
 */
export function changesIn(
  root: BranchPairing,
  sides: Sides,
  ask: Ask,
  witnessFor: (schema: SchemaNode) => Json | undefined,
): Change[] {
  const changes = new Map<string, Change>();
  const explained = new Map<BranchPairing, boolean>();

  /**
   * Whether a change was found at or beneath this place. `within` wraps a schema for the place into one for the
   * whole message.
   */
  function visit(
    pairing: BranchPairing | undefined,
    path: Path,
    within: (schema: SchemaNode) => SchemaNode,
  ): boolean {
    if (!pairing) return false;
    const known = explained.get(pairing);
    if (known !== undefined) return known;
    explained.set(pairing, false);
    const { from, to, cases, members } = pairing;

    function attempt(rule: NewRule): boolean {
      const breach = not(rule.schema);
      const local = ask([...from, breach]);
      if (local.kind !== 'value') return false;
      const isBan = rule.schema.not === true;
      const words = isBan ? describeBan(path.at(-1), sides) : describeRule(rule, from, local.value, sides);
      const at = [...path, ...(rule.keyword === 'required' ? (rule.schema.required ?? []) : [])];
      // One edit to a shared definition is one change, however many places use it.
      const key = JSON.stringify([isBan ? at : numberOf(rule.owner), at.slice(path.length), words]);
      if (changes.has(key)) return true;
      // Prefer a witness with the same type of value that the description names.
      let witness = rule.keyword === 'type' ? witnessFor(within({ const: local.value })) : undefined;
      if (witness === undefined) witness = witnessFor(within(breach));
      if (witness !== undefined)
        changes.set(key, { path: at, keyword: isBan ? 'false' : rule.keyword, words, witness });
      return witness !== undefined;
    }

    const rules = cases.length > 0 ? [] : to.flatMap((node) => newRules(node, from));
    const isUnion = ({ keyword }: Rule): boolean => keyword === 'anyOf' || keyword === 'oneOf';
    const results = [
      ...rules.filter((rule) => !isUnion(rule)).map(attempt),
      ...cases.map(({ branch, pairing: inner }) =>
        visit(inner, path, (schema) => within({ allOf: [branch, schema] })),
      ),
      ...members.map(({ name, pairing: inner, some }) =>
        visit(inner, [...path, name], (schema) => within(some(schema))),
      ),
    ];
    // Report a union only if no change was found inside it, since that would be more specific.
    const isExplained = results.includes(true) || rules.filter(isUnion).reverse().some(attempt);
    explained.set(pairing, isExplained);
    return isExplained;
  }

  visit(root, [], (schema) => schema);
  return [
    ...new Map([...changes.values()].map((each) => [JSON.stringify([each.path, each.words]), each])).values(),
  ];
}

function newRules(node: Keywords, others: Keywords[]): NewRule[] {
  return rulesOf(node)
    .filter((rule) => !INDIRECT.includes(rule.keyword) && !hasRule(others, rule))
    .flatMap((rule): Rule[] => {
      const { required, dependentRequired } = rule.schema;
      if (rule.keyword === 'required')
        return (required ?? [])
          .filter((key) => !others.some((other) => other.required?.includes(key)))
          .map((key) => ({ ...rule, schema: { required: [key] } }));
      if (rule.keyword !== 'dependentRequired') return [rule];
      return Object.entries(dependentRequired ?? {}).map(([key, names]) => ({
        ...rule,
        schema: { dependentRequired: { [key]: names } },
      }));
    })
    .map((rule) => ({ ...rule, owner: node }));
}
