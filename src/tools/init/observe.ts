import { whyUnsendable } from '../../contract/ports/encodings.ts';
import { formatPointer, generalise, type Path, walk } from '../../core/json/pointer.ts';
import { isObject, type Json, members, typeOf } from '../../core/json/value.ts';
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

/** One input with one of its outputs. */
export interface Sample {
  input: Json;
  output: Json;
}

export function samplesOf(observations: Observation[]): Sample[] {
  return observations.flatMap(({ input, outputs }) =>
    outputs.map(({ value }) => ({ input: input.value, output: value })),
  );
}

/** The paths in these values that lead through no array, parents first. */
export function fixedPaths(values: Json[]): Path[] {
  const paths: Path[] = [[]];
  type Seen = Map<string, Seen>;
  function visit(value: Json, path: Path, seen: Seen): void {
    for (const [key, child] of isObject(value) ? members(value) : []) {
      // In a contract's pointers, "*" is a wildcard.
      if (key === '*') continue;
      if (!seen.has(key)) paths.push([...path, key]);
      const within = seen.get(key) ?? (seen.set(key, new Map()).get(key) as Seen);
      if (isObject(child)) visit(child, [...path, key], within);
    }
  }
  const top: Seen = new Map();
  for (const value of values) visit(value, [], top);
  return values.length > 0 ? paths : [];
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
  const { kind, writes } = session.contract;
  // Until `writes` is known, several outputs may be those of several messages whose ids were rounded to one.
  const mayHaveSeveral = isWhole && kind === 'expand' && writes.length > 0;
  for (const outcome of outcomes) {
    if (outcome.stored.length > 0) continue;
    const [inputs, outputs] = [outcome.inputs as JsonMessage[], outcome.outputs];
    const isOneEach = outputs.length === inputs.length && (inputs.length === 1 || kind !== 'expand');
    // Inputs that nothing tells apart are paired by order. A wrong guess makes the draft say less, never more.
    if (isOneEach)
      observations.push(
        ...inputs.map((input, at) => ({ input, outputs: outputs.slice(at, at + 1).filter(isJsonMessage) })),
      );
    else if ((isWhole && outputs.length === 0) || (mayHaveSeveral && inputs.length === 1))
      observations.push(...inputs.map((input) => ({ input, outputs: outputs.filter(isJsonMessage) })));
    else doubtful.push(...inputs);
  }
  const deadline = performance.now() + ALONE.budgetMs;
  for (const [index, input] of varied(doubtful, mostAlone).entries()) {
    if (index >= ALONE.atLeast && performance.now() > deadline) break;
    observations.push(...(await observeAlone(session, input)));
  }
  return observations;
}

export async function observeAlone(session: Session, input: JsonMessage): Promise<Observation[]> {
  if (whyUnsendable(session.contract, input.value)) return [];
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
