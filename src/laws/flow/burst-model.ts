import { judgeRun } from '../../checks/judge-run.ts';
import { allowanceOf, messagesIn, wiresByOutput } from '../../contract/intake.ts';
import type { Stage } from '../../contract/stage.ts';
import { encoded, wireBytes } from '../../formats/wire-form.ts';
import { burstOf, padded } from '../../generate/burst.ts';
import type { JsonMessage, Message } from '../../json/message.ts';
import { pair } from '../../outcomes/pair.ts';
import { emittedBy, type History, messagesOf } from '../../script/history.ts';
import type { Lab } from '../lab.ts';

/** A message that a burst can be made of, and what it does in a healthy run. */
export interface Model {
  message: Message;
  history: History;
  /** For each output that it comes out of (the main one has no name): how often, and its `slack` there. */
  outputs: Map<string | undefined, { each: number; slack: number }>;
  /** How many of them fit in the buffers of the input, and how many have outputs that fit in those of the output. */
  slack: { input: number; output: number };
  /** How long a stage that is still taking them may seem not to be. */
  quietMs: number;
}

export const PROBED = 4;
const QUIET = { atLeastMs: 300, paces: 3, writeBytes: 64 * 1024 };

/** Padded to `bytes`, if the stage takes that well. */
export async function modelOf(lab: Lab, plain: JsonMessage, bytes: number): Promise<Model | undefined> {
  const { contract, subject, runner } = lab;
  const stage = subject.stages[0] as Stage;
  const { wiring, timeoutMs } = stage;
  const { input } = wiring;
  for (const message of new Set([padded(contract, plain, bytes), plain])) {
    const history = await lab.run(burstOf(contract, message, PROBED));
    if (!isHealthy(lab, history)) continue;
    const bytesIn = encoded(contract.codecs?.input, message).length + 1;
    const outputs: Model['outputs'] = new Map();
    for (const [name, wire] of wiresByOutput(stage)) {
      const came = outputsOf(history, name);
      const bytesOut = came.reduce((sum, each) => sum + wireBytes(each).length + 1, 0) / PROBED;
      if (came.length > 0)
        outputs.set(name, { each: came.length / PROBED, slack: messagesIn(allowanceOf(wire), bytesOut) });
    }
    // On a pipe, taking shows only once a whole write has gone.
    const perSign = input.transport === 'stdin' ? Math.ceil(QUIET.writeBytes / bytesIn) : 1;
    return {
      message,
      history,
      outputs,
      slack: {
        input: messagesIn(allowanceOf(input), bytesIn),
        output: outputs.get(undefined)?.slack ?? 0,
      },
      quietMs: Math.min(QUIET.atLeastMs + QUIET.paces * perSign * (runner.msPerMessage ?? 0), timeoutMs),
    };
  }
  return undefined;
}

export function outputsOf(history: History, name: string | undefined): Message[] {
  return name === undefined ? messagesOf(history, 'received') : emittedBy(history, name);
}

/** A message that is dropped by design is taken and not held, and would be counted as if it were. */
export function isHealthy({ subject, contract }: Lab, history: History): boolean {
  return (
    judgeRun(history, subject).every(({ law }) => law !== 'no-loss' && law !== 'no-duplicates') &&
    pair(history, contract).outcomes.every(({ inputs, outputs }) => outputs.length >= inputs.length)
  );
}
