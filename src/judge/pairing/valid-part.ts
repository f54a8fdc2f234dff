import type { Contract } from '../../contract/contract.ts';
import { isValidInput } from '../../contract/validity.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Message } from '../../core/message.ts';
import { type History, isPassed, messagesOf } from '../../core/script/history.ts';
import { identityOf } from './identity.ts';
import { pair } from './pair.ts';

/** A run without its invalid inputs and whatever may have come from them, so that the rest can be judged as usual. */
export function validPart(history: History, contract: Contract): History {
  const invalid = new Set(messagesOf(history, 'sent').filter((input) => !isValidInput(contract, input)));
  if (invalid.size === 0) return history;
  if (contract.errors?.invalid === 'exit') return { ...history, events: [] };
  const { input } = identityOf(contract);
  const idOf = ({ value = null }: Message): string => canonical(input.id(value) ?? value);
  // A stage need not validate, so it may take a valid message for the repeat of an invalid one.
  const spentIds = new Set(contract.dropsRepeats ? [...invalid].map(idOf) : []);
  const kept = new Set(
    pair(history, contract)
      .outcomes.filter(({ inputs }) => !inputs.some((each) => invalid.has(each) || spentIds.has(idOf(each))))
      .flatMap(({ inputs, outputs, stored }) => [...inputs, ...outputs, ...stored]),
  );
  const events = history.events.filter((event) => {
    if (event.type === 'stored') return kept.has(event);
    const isAtAnEnd = event.type === 'sent' || event.type === 'received';
    return !isPassed(event) || !isAtAnEnd || event.aside !== undefined || kept.has(event.message);
  });
  return { ...history, events };
}
