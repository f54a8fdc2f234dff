// One run in which each message is sent only after the one before it has been answered. If that run goes well, the
// stage holds nothing back, and each message was a batch of its own.

import { hasWorkFor } from '../../contract/contract.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { type Action, type Script, send } from '../../core/script/script.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import type { EarlyRun } from '../../engine/early/early-runs.ts';
import { mostUnlike } from '../../engine/most-unlike.ts';
import { distinct, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { rotated } from '../../generate/values/random.ts';
import { pair } from '../../judge/pairing/pair.ts';

const STREAMED = 3;
/** Each may cost a process start. A count, unlike a time limit, gives a seed the same verdict on every machine. */
const UNLIKE_EXAMPLES = 4;

interface InTurn {
  messages: Message[];
  /** How many outputs they have in all. */
  due: number;
  script: Script;
}

/** Short messages, with and without work in them, since a stage may flush on one path and not on the other. */
export function messagesToStream({ contract }: Session, productive: JsonMessage[]): JsonMessage[] {
  const shortFirst = distinct(productive).sort((a, b) => a.bytes.length - b.bytes.length);
  const oneOfEach = [true, false].flatMap(
    (hasWork) => shortFirst.find(({ value }) => hasWorkFor(contract, value) === hasWork) ?? [],
  );
  return distinct([...oneOfEach, ...shortFirst]).slice(0, STREAMED);
}

/** Those most unlike each other, and one more that the seed picks, so that every example has its turn. */
export function examplesToSendAlone({ runner }: Session, usable: JsonMessage[]): JsonMessage[] {
  const examples = distinct(withoutLongMessages(usable).filter(({ generated }) => !generated));
  const unlike = mostUnlike(examples, UNLIKE_EXAMPLES);
  const others = examples.filter((example) => !unlike.includes(example));
  return [...unlike, ...rotated(others, runner.seed).slice(0, 1)];
}

/** `due` is how many outputs must have come in all, once each message has been sent. */
export function oneByOne({ setting }: Session, messages: Message[], due: number[]): Script {
  return [
    ...setting,
    ...messages.flatMap((message, at): Action[] => [
      send([message]),
      { do: 'await', until: { of: 'received', count: due[at] ?? 0 } },
    ]),
  ];
}

export async function earlyRunsInTurn(session: Session, valid: JsonMessage[]): Promise<EarlyRun[]> {
  const turns = await planTurns(session, valid);
  if (!turns) return [];
  return [
    { scripts: [turns.script], process: 'own' },
    { scripts: [session.batch(turns.messages)], process: 'any' },
  ];
}

/** The run in turn, if it was made early and came out as one batch of its messages does. */
export async function passedInTurn(session: Session, valid: JsonMessage[]): Promise<InTurn | undefined> {
  const turns = await planTurns(session, valid);
  const runs =
    turns &&
    (await session.noise.agreedEarly('message-order', [turns.script], [session.batch(turns.messages)]));
  return runs && turns;
}

function planTurns(session: Session, valid: JsonMessage[]): Promise<InTurn | undefined> {
  return session.remember('in turn', valid, async () => {
    const { contract } = session;
    const { usable, productive, history } = await baselineOf(session, valid);
    const { outcomes, strays } = pair(history, contract);
    if (contract.stateful || session.hasBatchJob || productive.length === 0) return undefined;
    const messages = distinct([
      ...examplesToSendAlone(session, usable),
      ...messagesToStream(session, productive),
    ]);
    const yields = messages.map((message) => {
      const { inputs = [], outputs = [] } = outcomes.find((each) => each.inputs.includes(message)) ?? {};
      return strays.length === 0 ? outputs.length / inputs.length : contract.kind === 'map' ? 1 : NaN;
    });
    if (!yields.every(Number.isInteger)) return undefined;
    let due = 0;
    const script: Script = [
      ...oneByOne(
        session,
        messages,
        yields.map((count) => (due += count)),
      ),
      { do: 'close' },
    ];
    return { messages, due, script };
  });
}
