import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { isIrreducible, waysToBreak } from './negation.ts';

/** A keyword that can be met in several ways. It is settled once one of its options has joined the shape. */
export interface Choice {
  keyword: 'anyOf' | 'oneOf' | 'if' | 'not' | 'dependentRequired' | 'dependentSchemas';
  /** The keyword alone, as a schema. */
  rule: Keywords;
  options: Keywords[];
}

export function isUnion({ keyword }: Choice): boolean {
  return keyword === 'anyOf' || keyword === 'oneOf';
}

const optionNames = new WeakMap<Keywords, string>();

/** Such as "oneOf 2" or "else". Other nodes have no name. */
export function nameOfOption(node: Keywords): string | undefined {
  return optionNames.get(node);
}

/** Each option is a node of its own, so that its presence in a shape can only mean that it was chosen. */
function option(name: string, ...parts: SchemaNode[]): Keywords {
  const node = { allOf: parts };
  optionNames.set(node, name);
  return node;
}

export const choicesOf = memo((node: Keywords): Choice[] => {
  const choices: Choice[] = [];
  for (const keyword of ['oneOf', 'anyOf'] as const) {
    const options = node[keyword]?.map((branch, index) => option(`${keyword} ${index + 1}`, branch));
    if (options) choices.push({ keyword, rule: { [keyword]: node[keyword] }, options });
  }
  if (node.if !== undefined) {
    const options = [
      option('then', node.if, node.then ?? true),
      option('else', { not: node.if }, node.else ?? true),
    ];
    choices.push({ keyword: 'if', rule: { if: node.if, then: node.then, else: node.else }, options });
  }
  if (node.not !== undefined && !isIrreducible(node)) {
    const options = waysToBreak(node.not).map((way, index) => option(`not ${index + 1}`, way));
    choices.push({ keyword: 'not', rule: { not: node.not }, options });
  }
  for (const keyword of ['dependentRequired', 'dependentSchemas'] as const) {
    for (const [key, need] of Object.entries<string[] | SchemaNode>(node[keyword] ?? {})) {
      const options = [
        option(`with ${key}`, { required: [key] }, Array.isArray(need) ? { required: need } : need),
        option(`without ${key}`, { properties: { [key]: false } }),
      ];
      choices.push({ keyword, rule: { [keyword]: { [key]: need } }, options });
    }
  }
  return choices;
});
