import type { Contract } from '../contract/contract.ts';
import { describeLocation } from '../contract/files/setup-error.ts';
import { suggest } from '../contract/files/suggest.ts';
import { inputContractsOf } from '../contract/inputs/input-contracts.ts';
import { whyUnsendable } from '../contract/ports/encodings.ts';
import type { JsonMessage, Message } from '../core/message.ts';
import { notesOnInvalid } from '../engine/traffic.ts';
import { completed } from '../io/formats/wire-form.ts';
import { refuseMisspeltFields } from './misspelt-fields.ts';
import type { Scenario } from './scenario.ts';
import { noteForRedaction } from './step-arguments.ts';

export function inputNamed(scenario: Scenario, name: string): Contract {
  const contracts = inputContractsOf(scenario.runner.subject);
  return (
    contracts.get(name) ??
    scenario.refuse(
      `"${scenario.subject.name}" has no input "${name}"`,
      contracts.size > 0
        ? `${suggest(name, [...contracts.keys()])} For the main input, say: When upstream sends:`
        : 'Name it under "inputs" in a contract, or "sources" in a graph.',
    )
  );
}

export function sendTo(scenario: Scenario, input: string, messages: Message[]): Promise<void> {
  return scenario.act({ do: 'send', messages: messages.map((message) => ({ ...message, input })) });
}

export async function sendValues(scenario: Scenario, name: string, written: JsonMessage[]): Promise<void> {
  const contract = inputNamed(scenario, name);
  const messages = written.map((message) => completed(contract.codecs?.input, message));
  for (const { value } of noteForRedaction(scenario, messages)) {
    const why = whyUnsendable(contract, value);
    if (why)
      scenario.refuse(why, 'Leave it out, or give its type in the schema: see docs/reference/formats.md.');
  }
  await sendTo(scenario, name, messages);
  if (scenario.text.says('expectsBadInput')) return;
  const values = messages.filter(({ value }) => value !== null);
  refuseMisspeltFields(scenario, values, contract);
  const where = describeLocation(scenario.text.location);
  scenario.record({ notes: notesOnInvalid(contract, values, `a step for "${name}"`, where) });
}
