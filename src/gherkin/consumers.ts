import { misspelling } from '../contract/files/suggest.ts';
import { ANNOTATIONS, childrenOf, type Keywords, type SchemaNode } from '../contract/schema/node.ts';
import type { Finding } from '../core/finding.ts';
import { isObject, type Json, members } from '../core/json/value.ts';
import { type History, messagesOf } from '../core/script/history.ts';
import { checkNeeds } from '../judge/checks/conforms.ts';
import { checkAndShrink } from './failure.ts';
import type { Scenario } from './scenario.ts';

/** The keywords that refuse a value only if a schema inside them does. */
const DELEGATING = [
  '$ref',
  'allOf',
  'anyOf',
  'properties',
  'patternProperties',
  'additionalProperties',
  'items',
  'prefixItems',
];

const COMMON_KEYWORDS =
  'type required properties additionalProperties items enum const pattern format minimum maximum minLength maxLength minItems maxItems'.split(
    ' ',
  );

/** If a consumer is declared twice, outputs must fit both schemas. */
export function addConsumer(scenario: Scenario, name: string, needs: SchemaNode): void {
  requireNeeds(scenario, name, needs);
  const earlier = scenario.statedConsumers.get(name);
  scenario.statedConsumers.set(name, earlier === undefined ? needs : { allOf: [earlier, needs] });
  scenario.hasImplicitChecksRun = false;
  scenario.text.markAsSetup();
}

export function requireNeeds(scenario: Scenario, name: string, needs: SchemaNode): void {
  if (acceptsAnyMessage(needs))
    scenario.refuse(
      `the schema of the "${name}" consumer accepts every message, so there is nothing to judge`,
      'Check the spelling of its keywords. It must be a JSON Schema, such as {"required": ["id"]}, and not an example.',
    );
}

/** JSON Schema ignores unknown keywords, so a typo would silently drop a requirement. */
export function refuseMisspeltKeywords(scenario: Scenario, schema: Json | undefined): void {
  if (!isObject(schema)) return;
  const typo = misspelling(
    Object.keys(schema).filter((key) => !COMMON_KEYWORDS.includes(key) && !key.startsWith('x-')),
    COMMON_KEYWORDS,
  );
  if (typo)
    scenario.refuse(`"${typo.written}" is no keyword of JSON Schema`, `Did you mean "${typo.meant}"?`);
  for (const [, child] of members(schema.properties)) refuseMisspeltKeywords(scenario, child);
  refuseMisspeltKeywords(scenario, schema.items);
}

export async function checkConsumers(scenario: Scenario): Promise<void> {
  for (const [name, needs] of scenario.consumers) {
    const check = (history: History): Finding[] =>
      messagesOf(history, 'received').flatMap((output) =>
        checkNeeds(output, `what the "${name}" consumer needs`, needs),
      );
    await checkAndShrink(scenario, check, 'every consumer gets what it needs');
  }
}

function acceptsAnyMessage(root: SchemaNode): boolean {
  const nodes = new Set([root]);
  for (const node of nodes) {
    if (node === true) continue;
    if (node === false || Object.entries(node).some(constrains)) return false;
    for (const child of childrenOf(node)) nodes.add(child);
  }
  return true;
}

function constrains([keyword, value]: [string, Keywords[keyof Keywords]]): boolean {
  const isEmpty = value === undefined || (keyword === 'required' && (value as string[]).length === 0);
  return !isEmpty && !ANNOTATIONS.includes(keyword) && !DELEGATING.includes(keyword);
}
