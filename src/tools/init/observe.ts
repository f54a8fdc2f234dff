import { formatPointer, generalise, walk } from '../../core/json/pointer.ts';
import { typeOf } from '../../core/json/value.ts';
import { isJsonMessage, type JsonMessage } from '../../core/message.ts';
import { badEnding, messagesOf } from '../../core/script/history.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { pair } from '../../judge/pairing/pair.ts';

/** One input, and the outputs that it is known to have produced. */
export interface Observation {
  input: JsonMessage;
  outputs: JsonMessage[];
}

const ALONE = { most: 24, atLeast: 4, budgetMs: 2500 };

/** Finds each message's outputs. Messages that cannot be paired for certain in a batch are rerun alone, as time allows. */
export async function observe(
  session: Session,
  messages: JsonMessage[],
  mostAlone = ALONE.most,
): Promise<Observation[]> {
  const history = await session.run(messages);
  const { outcomes, strays } = pair(history, session.contract);
  const isWhole = strays.length === 0 && !badEnding(history);
  const observations: Observation[] = [];
  const doubtful: JsonMessage[] = [];
  for (const { inputs, outputs, stored } of outcomes) {
    // Several outputs may be those of several messages whose ids were rounded to one.
    const isSure = inputs.length === 1 && (outputs.length === 1 || (outputs.length === 0 && isWhole));
    if (stored.length > 0) continue;
    if (isSure)
      observations.push({ input: inputs[0] as JsonMessage, outputs: outputs.filter(isJsonMessage) });
    else doubtful.push(...(inputs as JsonMessage[]));
  }
  const deadline = performance.now() + ALONE.budgetMs;
  for (const [index, input] of varied(doubtful, mostAlone).entries()) {
    if (index >= ALONE.atLeast && performance.now() > deadline) break;
    observations.push(...(await observeAlone(session, input)));
  }
  return observations;
}

export async function observeAlone(session: Session, input: JsonMessage): Promise<Observation[]> {
  const history = await session.run([input]);
  const hasFailed = badEnding(history) || history.events.some(({ type }) => type === 'stored');
  return hasFailed ? [] : [{ input, outputs: messagesOf(history, 'received').filter(isJsonMessage) }];
}

/** Picks up to `count` messages, keeping their order. Prefers those with a field or type that no earlier message has. */
export function varied(messages: JsonMessage[], count: number): JsonMessage[] {
  if (messages.length <= count) return messages;
  const seen = new Set<string>();
  const novel = messages.filter(({ value }) => {
    const before = seen.size;
    for (const [path, each] of walk(value))
      seen.add(`${formatPointer(generalise(value, path))} ${typeOf(each)}`);
    return seen.size > before;
  });
  const chosen = new Set([...new Set([...novel, ...spread(messages, count)])].slice(0, count));
  return messages.filter((message) => chosen.delete(message));
}
