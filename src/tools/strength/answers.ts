import { type Contract, hasWorkFor } from '../../contract/contract.ts';
import type { Meeting } from '../../contract/inputs/meetings.ts';
import { isValidInput } from '../../contract/validity.ts';
import { type Envelope, isJsonMessage, type JsonMessage, type Message } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import { meetingsIn } from '../../judge/pairing/meetings-in.ts';
import { pair } from '../../judge/pairing/pair.ts';

/** What came out for one message. */
export interface Answer {
  /** Absent where the run does not show which message the outputs came from. */
  input?: JsonMessage;
  /** What the input was sent with. */
  envelope?: Envelope;
  /** What the input met on the named inputs. */
  partners?: Meeting['partners'];
  outputs: JsonMessage[];
}

/** The answers to the valid messages inside `when`. Other messages must come out whole, so nothing is written in them. */
export function answersIn(history: History, contract: Contract): Answer[] {
  const { outcomes, strays } = pair(history, contract);
  const envelopes = new Map(eventsOf(history, 'sent').map(({ message, envelope }) => [message, envelope]));
  const untraced = (outputs: Message[]): Answer[] =>
    outputs.filter(isJsonMessage).map((output) => ({ outputs: [output] }));
  const traced = (input: Message, outputs: Message[]): Answer[] =>
    isJsonMessage(input) && isValidInput(contract, input) && hasWorkFor(contract, input.value)
      ? [
          {
            input,
            envelope: envelopes.get(input),
            partners: meetingsIn(history, contract).get(input)?.partners,
            outputs: outputs.filter(isJsonMessage),
          },
        ]
      : [];
  const paired = outcomes.flatMap(({ inputs, outputs }) => {
    if (contract.kind === 'aggregate') return untraced(outputs);
    if (inputs.length === 1) return traced(inputs[0], outputs);
    // As for rules, inputs that nothing tells apart are paired by their order.
    return contract.kind !== 'expand' && outputs.length === inputs.length
      ? inputs.flatMap((input, index) => traced(input, outputs.slice(index, index + 1)))
      : untraced(outputs);
  });
  return [...paired, ...untraced(strays)].filter(({ outputs }) => outputs.length > 0);
}
