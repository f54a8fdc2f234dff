import type { JsonMessage, Message } from '../../core/message.ts';
import { describeExit, eventsOf, messagesOf } from '../../core/script/history.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import type { Complaint, Run, Undecided } from '../../engine/trials.ts';
import { traceableOr } from '../conditions.ts';
import { earlyRunsInTurn, messagesToStream, oneByOne, passedInTurn } from './in-turn.ts';
import { remembers } from './order-dependence.ts';

export const streaming = defineLaw({
  name: 'streaming',
  about: `
    The output for one short message arrives with nothing more sent, and with the input still open.`,
  promise: 'required',
  isListed: () => true,
  applies: traceableOr('whether panes come while the input is open is judged under "watermarks"'),
  title: 'Nothing is held back',
  sentence: 'each message is answered while the input is still open',
  earlyRuns: (session, { valid }) => earlyRunsInTurn(session, valid),
  async *trials(session, _, { valid, productive }) {
    const turns = await passedInTurn(session, valid);
    if (turns)
      return yield {
        inputs: turns.messages,
        scripts: () => [turns.script],
        judge: ([run]) => checkAnswered(run as Run, turns.due),
      };
    const inputs = messagesToStream(session, productive);
    if (inputs.length === 0)
      return yield { unknown: 'no message is known to come out', blockedBy: ['no-loss', 'passthrough'] };
    yield {
      inputs,
      keepsValues: true,
      // The input is never closed, since that would flush what the stage holds.
      scripts: async (some) => [oneByOne(session, some, await outputsDue(session, valid, some))],
      judge: async ([run], some) =>
        checkAnswered(run as Run, (await outputsDue(session, valid, some)).at(-1) ?? 0),
    };
  },
});

/** How many outputs must have come in all, once each of these messages has been sent. */
async function outputsDue(session: Session, valid: JsonMessage[], messages: Message[]): Promise<number[]> {
  const yieldsOneEach =
    session.contract.kind !== 'expand' && !(await remembers(session, valid)) && !session.noise.isPervasive;
  const counts: number[] = [];
  for (let sent = 1; sent <= messages.length; sent++)
    counts.push(
      yieldsOneEach ? sent : messagesOf(await session.run(messages.slice(0, sent)), 'received').length,
    );
  return counts;
}

function checkAnswered(run: Run, due: number): Complaint[] | Undecided {
  if (due === 0) return { unknown: 'none of the messages tried came out' };
  const [ending] = [...eventsOf(run, 'halted'), ...eventsOf(run, 'exited')];
  if (!ending || (ending.type === 'exited' && run.outputs.length >= due)) return [];
  const what = ending.type === 'halted' ? ending.detail : describeExit(ending);
  return [
    {
      kind: 'held-back',
      summary: `An output was held back while the input stayed open: the stage ${what}.`,
      cause: 'Output to a pipe is buffered in blocks. Flush after each message.',
      causeIn: {
        go: 'In Go, call Flush.',
        jq: 'Give jq --unbuffered.',
        python: 'In Python, pass flush=True.',
      },
    },
  ];
}
