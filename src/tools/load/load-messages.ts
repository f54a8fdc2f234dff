import { type Contract, isControl } from '../../contract/contract.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { keepsOneOrder } from '../../contract/ports/keyed-wires.ts';
import { fitsInput, whyInvalid } from '../../contract/validity.ts';
import { counted } from '../../core/finding.ts';
import { joinLines, LineSplitter } from '../../core/json/lines.ts';
import { type Message, messageFromValue } from '../../core/message.ts';
import { filledIn, formOf } from '../../generate/corpus/fresh-ids.ts';
import { sampleValue } from '../../generate/values/sample.ts';

/** The messages that a run sends, over and over. */
export interface LoadMessages {
  lines: Buffer[];
  /** Where they came from, in words. */
  origin: string;
  notes: string[];
}

const MOST = { messages: 20_000, bytes: 16 * 2 ** 20 };
const GENERATED = 200;

/** The start of some recorded traffic. */
export async function recordedLoadMessages(
  contract: Contract,
  traffic: AsyncIterable<Message>,
  name: string,
): Promise<LoadMessages> {
  const messages: Message[] = [];
  let size = 0;
  for await (const message of traffic) {
    if (messages.length >= MOST.messages || size >= MOST.bytes)
      return validLoadMessages(contract, messages, `the start of ${name}`);
    messages.push(message);
    size += message.bytes.length;
  }
  return validLoadMessages(contract, messages, name);
}

/** The contract's examples, or else ordinary messages with no hazard in them. */
export function defaultLoadMessages(contract: Contract, seed: number): LoadMessages {
  const examples = contract.examples();
  if (examples.length > 0 || contract.generate === 'examples')
    return validLoadMessages(contract, examples, 'the examples');
  const made = Array.from({ length: GENERATED }, (_, at) =>
    messageFromValue(sampleValue(contract.input, seed * GENERATED + at)),
  );
  return validLoadMessages(contract, made, 'the input schema');
}

function validLoadMessages(contract: Contract, messages: Message[], origin: string): LoadMessages {
  const counting = messages.filter(({ value }) => !isControl(contract, value));
  const valid = new Set(counting.filter((message) => fitsInput(contract, message)));
  const invalid = counting.filter((message) => !valid.has(message));
  const [first] = invalid;
  const why =
    first && `In the first${first.origin ? `, at ${first.origin}` : ''}, ${whyInvalid(contract, first)}.`;
  if (valid.size === 0)
    throw new SetupError(`there is no valid message in ${origin}`, why ?? 'Record some, one on each line.');
  const notes = why ? [`Left out: ${counted(invalid.length, 'invalid message')} in ${origin}. ${why}`] : [];
  return { lines: [...valid].map(({ bytes }) => bytes), origin, notes };
}

/** The message for each serial number. */
export interface MessageFeed {
  at(serial: number): Buffer;
  hasFreshIds: boolean;
}

/** Repeats of a message cannot be told apart, so where that matters each gets an id of its own. */
export function feedOf(contract: Contract, lines: Buffer[], isTimed: boolean): MessageFeed {
  const { kind, stateful } = contract;
  const mayMixUp = kind === 'map' ? isTimed && !keepsOneOrder(contract) : kind !== 'aggregate';
  const forms =
    contract.dropsRepeats || mayMixUp || stateful ? lines.map((line) => formOf(contract, line)) : [];
  if (contract.dropsRepeats && !forms.every(Boolean))
    throw new SetupError(
      `"${contract.name}" drops repeats, and its input schema allows no endless supply of different messages`,
      'Let its "id" be any integer, or text that may end in nine digits.',
    );
  // Lines that are adjacent in one buffer can be written with no copying.
  const packed = new LineSplitter().push(joinLines(lines));
  return {
    at(serial) {
      const form = forms[serial % lines.length];
      return form ? filledIn(form, serial) : (packed[serial % lines.length] as Buffer);
    },
    hasFreshIds: forms.some(Boolean),
  };
}
