import { isControl } from '../contract/contract.ts';
import { misspelling } from '../contract/files/suggest.ts';
import type { SchemaNode } from '../contract/schema/node.ts';
import { isValidInput, whyInvalid } from '../contract/validity.ts';
import { walk } from '../core/json/pointer.ts';
import { isObject } from '../core/json/value.ts';
import type { JsonMessage } from '../core/message.ts';
import type { Scenario } from './scenario.ts';
import { declarationsAt } from './step-arguments.ts';

/** A stage may drop an invalid message, so a typo in a field name would look like a message that was filtered out. */
export function refuseMisspeltFields(
  scenario: Scenario,
  messages: JsonMessage[],
  contract = scenario.contract,
): void {
  for (const message of messages) {
    if (isValidInput(contract, message) || isControl(contract, message.value)) continue;
    for (const [path, value] of walk(message.value)) {
      if (!isObject(value)) continue;
      const declared = declarationsAt(contract.input, path).flatMap(fieldNamesIn);
      const absent = declared.filter((name) => !Object.hasOwn(value, name));
      const typo = misspelling(
        Object.keys(value).filter((name) => !declared.includes(name)),
        absent,
      );
      if (typo)
        scenario.refuse(
          `a message has "${typo.written}" and breaks the input schema: ${whyInvalid(contract, message)}`,
          `Did you mean "${typo.meant}"? To send it on purpose, use "upstream sends the raw line:".`,
        );
    }
  }
}

function fieldNamesIn(node: SchemaNode): string[] {
  if (typeof node === 'boolean') return [];
  const { $ref, allOf = [], anyOf = [], oneOf = [], properties = {}, required = [] } = node;
  const branches = [$ref?.target ?? true, ...allOf, ...anyOf, ...oneOf];
  return [...Object.keys(properties), ...required, ...branches.flatMap(fieldNamesIn)];
}
