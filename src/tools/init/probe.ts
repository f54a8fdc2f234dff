import type { Contract } from '../../contract/contract.ts';
import { validInputs } from '../../contract/validity.ts';
import { isJsonMessage, type JsonMessage } from '../../core/message.ts';
import { eventsOf, messagesOf } from '../../core/script/history.ts';
import { withoutStoppers } from '../../engine/baseline/stoppers.ts';
import { withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { corpusOf } from '../../generate/corpus/corpus.ts';
import type { ContractDraft } from './draft.ts';
import { focusedSchema } from './focused-schema.ts';
import { type Observation, observe } from './observe.ts';
import { sessionFor } from './session-for.ts';

/** What the stage did with generated messages, which reach branches that the traffic does not. */
export interface Probe {
  /** The examples, then the generated messages, as in a check. The laws can therefore start from the probe's run. */
  sent: JsonMessage[];
  madeFrom: Contract['generate'] | 'part of the schema';
  /** Of the generated messages. */
  observations: Observation[];
  /** Every output, paired or not. */
  outputs: JsonMessage[];
  hasStored: boolean;
}

/** The messages that `check` would generate from the draft, but for the long lines. */
export function generated({ contract, runner }: Session): JsonMessage[] {
  return withoutLongMessages(corpusOf(contract, runner.seed).messages);
}

export async function probe(
  session: Session,
  examples: JsonMessage[],
  messages = generated(session),
): Promise<Probe> {
  const sent = validInputs(session.contract, [...examples, ...messages]);
  const usable = await withoutStoppers(session, sent);
  const history = await session.run(usable);
  return {
    sent,
    madeFrom: session.contract.generate,
    observations: (await observe(session, usable)).filter(({ input }) => input.generated),
    outputs: messagesOf(history, 'received').filter(isJsonMessage),
    hasStored: eventsOf(history, 'stored').length > 0,
  };
}

/** A later probe. The first has tried every field, so of a wide schema this one tries those that the stage reads. */
export async function probeAgain(draft: ContractDraft, seed: number): Promise<Probe> {
  const session = sessionFor(draft, seed);
  const input = focusedSchema(draft.input, session.contract);
  if (!input) return probe(session, draft.examples);
  const messages = generated(sessionFor({ ...draft, input, output: undefined }, seed));
  return { ...(await probe(session, [], messages)), madeFrom: 'part of the schema' };
}
