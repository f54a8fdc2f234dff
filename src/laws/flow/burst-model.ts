import { allowanceOf, messagesIn, wiresByOutput } from '../../contract/promises/intake.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { emittedBy, type History, messagesOf } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import { burstOf, padded } from '../../generate/corpus/burst.ts';
import { encoded, wireBytes } from '../../io/formats/wire-form.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { pair } from '../../judge/pairing/pair.ts';

/** A message that a burst can be made of, and what it does in a healthy run. */
export interface BurstModel {
  message: Message;
  history: History;
  /**
   * For each output (the main one has no name): outputs per message, and how many messages' outputs its
   * transport can buffer.
   */
  outputs: Map<string | undefined, { each: number; slack: number }>;
  /** How many messages the input's transport can buffer, and how many messages' outputs the main output's can. */
  slack: { input: number; output: number };
  /** The longest that a stage which is still reading may show no progress. */
  quietMs: number;
}

export const PROBED = 4;
const QUIET = { atLeastMs: 300, paces: 3, writeBytes: 64 * 1024 };

/** The message is padded to `bytes`, unless the stage mishandles the padded one. */
export async function modelOf(
  session: Session,
  plain: JsonMessage,
  bytes: number,
): Promise<BurstModel | undefined> {
  const { contract, runner } = session;
  const stage = session.firstStage;
  const { wiring, timeoutMs } = stage;
  const { input } = wiring;
  for (const message of new Set([padded(contract, plain, bytes), plain])) {
    const history = await session.run(burstOf(contract, message, PROBED));
    if (!isHealthy(session, history)) continue;
    const bytesIn = encoded(contract.codecs?.input, message).length + 1;
    const outputs: BurstModel['outputs'] = new Map();
    for (const [name, wire] of wiresByOutput(stage)) {
      const came = outputsOf(history, name);
      const bytesOut = came.reduce((sum, each) => sum + wireBytes(each).length + 1, 0) / PROBED;
      if (came.length > 0)
        outputs.set(name, { each: came.length / PROBED, slack: messagesIn(allowanceOf(wire), bytesOut) });
    }
    // On a pipe, progress shows only when a whole write has been read.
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

/** Every message must come out: one that is dropped by design would be counted as held in the stage. */
export function isHealthy({ subject, contract }: Session, history: History): boolean {
  return (
    judgeRun(history, subject).every(({ law }) => law !== 'no-loss' && law !== 'no-duplicates') &&
    pair(history, contract).outcomes.every(({ inputs, outputs }) => outputs.length >= inputs.length)
  );
}
