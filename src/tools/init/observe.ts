import { formatPointer, generalise, walk } from '../../core/json/pointer.ts';
import { typeOf } from '../../core/json/value.ts';
import { isJsonMessage, type JsonMessage } from '../../core/message.ts';
import { badEnding, messagesOf } from '../../core/script/history.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { pair } from '../../judge/pairing/pair.ts';

/** One message, and all that is known to have come of it. */
export interface Sighting {
  input: JsonMessage;
  outputs: JsonMessage[];
}

const ALONE = { most: 24, atLeast: 4, rationMs: 2500 };

/** What each message yields. Those that a batch leaves in doubt are run alone, as many as time allows. */
export async function observe(
  session: Session,
  messages: JsonMessage[],
  mostAlone = ALONE.most,
): Promise<Sighting[]> {
  const history = await session.run(messages);
  const { outcomes, strays } = pair(history, session.contract);
  const isWhole = strays.length === 0 && !badEnding(history);
  const sightings: Sighting[] = [];
  const doubtful: JsonMessage[] = [];
  for (const { inputs, outputs, stored } of outcomes) {
    // Several outputs may be those of several messages whose ids were rounded to one.
    const isSure = inputs.length === 1 && (outputs.length === 1 || (outputs.length === 0 && isWhole));
    if (stored.length > 0) continue;
    if (isSure) sightings.push({ input: inputs[0] as JsonMessage, outputs: outputs.filter(isJsonMessage) });
    else doubtful.push(...(inputs as JsonMessage[]));
  }
  const deadline = performance.now() + ALONE.rationMs;
  for (const [index, input] of varied(doubtful, mostAlone).entries()) {
    if (index >= ALONE.atLeast && performance.now() > deadline) break;
    sightings.push(...(await observeAlone(session, input)));
  }
  return sightings;
}

export async function observeAlone(session: Session, input: JsonMessage): Promise<Sighting[]> {
  const history = await session.run([input]);
  const hasFailed = badEnding(history) || history.events.some(({ type }) => type === 'stored');
  return hasFailed ? [] : [{ input, outputs: messagesOf(history, 'received').filter(isJsonMessage) }];
}

/** Up to `count` messages, in their order: first those that show a field or type that no earlier one has. */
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
