import type { Message } from '../../core/message.ts';
import { type History, withRepeats } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import { type Tally, tallyOf } from '../../judge/checks/flow/tally.ts';
import { isAnswered, pair } from '../../judge/pairing/pair.ts';

export interface StatefulTally extends Tally {
  /** Messages with fewer outputs than in the undisturbed run, which the stage's state may explain. */
  doubtful: Message[];
}

/**
 * A stateful filter or expand may drop any message. But if it drops none of these messages undisturbed, in
 * either order, then a message with no output in the disturbed run counts as lost.
 */
export async function statefulTally(
  session: Session,
  messages: Message[],
  usual: History,
  disturbed: History,
): Promise<StatefulTally> {
  const { contract } = session;
  const tally = tallyOf(usual, disturbed, contract, true);
  const short = tallyOf(usual, disturbed, contract, false).lost.filter((each) => !tally.lost.includes(each));
  const silentIn = (run: History): Message[] =>
    pair(withRepeats(run), contract).outcomes.flatMap((outcome) =>
      isAnswered(outcome) ? [] : outcome.inputs,
    );
  const silent = silentIn(disturbed).filter((each) => short.includes(each));
  const areLost =
    silent.length > 0 &&
    !session.noise.isPervasive &&
    silentIn(usual).length === 0 &&
    silentIn(await session.run(messages.toReversed())).length === 0;
  const lost = areLost ? [...tally.lost, ...silent] : tally.lost;
  return { ...tally, lost, doubtful: short.filter((each) => !lost.includes(each)) };
}

/** A sentence to append to one that counts the losses. */
export function doubtAbout(count: number): string {
  return count > 0
    ? ` ${count} gave less than undisturbed, which may be a loss or the effect of its state.`
    : '';
}
