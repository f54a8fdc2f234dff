import { hasWorkFor } from '../contract/contract.ts';
import { defineLaw } from '../engine/law.ts';
import type { Complaint, Run, Undecided } from '../engine/trials.ts';
import type { JsonMessage, Message } from '../json/message.ts';
import { describeExit, eventsOf, messagesOf } from '../script/history.ts';
import type { Action, Script } from '../script/script.ts';
import { send } from '../script/script.ts';
import { traceableOr } from './conditions.ts';
import type { Lab } from './lab.ts';
import { remembers } from './order-dependence.ts';
import { distinct } from './sample.ts';

const STREAMED = 3;

export const streaming = defineLaw({
  name: 'streaming',
  about: `
    The output for one short message arrives with nothing more sent, and with the input still open.`,
  promise: 'required',
  isListed: () => true,
  applies: traceableOr('whether panes come while the input is open is judged under "watermarks"'),
  title: 'Nothing is held back',
  sentence: 'each message is answered while the input is still open',
  *trials(lab, _, { valid, productive }) {
    const inputs = sampleOf(lab, productive);
    if (inputs.length === 0)
      return yield { unknown: 'no message is known to come out', blockedBy: ['no-loss', 'passthrough'] };
    yield {
      inputs,
      keepsValues: true,
      scripts: async (some) => [oneByOne(lab, some, await outputsDue(lab, valid, some))],
      judge: async ([run], some) =>
        checkAnswered(run as Run, (await outputsDue(lab, valid, some)).at(-1) ?? 0),
    };
  },
});

/** Short messages, with and without work in them, since a stage may flush on one path and not on the other. */
function sampleOf({ contract }: Lab, productive: JsonMessage[]): JsonMessage[] {
  const shortFirst = distinct(productive).sort((a, b) => a.bytes.length - b.bytes.length);
  const oneOfEach = [true, false].flatMap(
    (hasWork) => shortFirst.find(({ value }) => hasWorkFor(contract, value) === hasWork) ?? [],
  );
  return distinct([...oneOfEach, ...shortFirst]).slice(0, STREAMED);
}

/** How many outputs must have come in all, once each of these messages has been sent. */
async function outputsDue(lab: Lab, valid: JsonMessage[], messages: Message[]): Promise<number[]> {
  const yieldsOneEach =
    lab.contract.kind !== 'expand' && !(await remembers(lab, valid)) && !lab.noise.isPervasive;
  const counts: number[] = [];
  for (let sent = 1; sent <= messages.length; sent++)
    counts.push(yieldsOneEach ? sent : messagesOf(await lab.run(messages.slice(0, sent)), 'received').length);
  return counts;
}

/** The input is never closed, since that would flush what the stage holds. */
function oneByOne({ setting }: Lab, messages: Message[], due: number[]): Script {
  return [
    ...setting,
    ...messages.flatMap((message, at): Action[] => [
      send([message]),
      { do: 'await', until: { of: 'received', count: due[at] ?? 0 } },
    ]),
  ];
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
      cause:
        'Output to a pipe is buffered in blocks. Flush after each message (Python: flush=True; Go: Flush; jq: --unbuffered).',
    },
  ];
}
