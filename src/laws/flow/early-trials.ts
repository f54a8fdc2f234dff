// A disturbed run spends most of its time starting and waiting, so it is made early, beside others. A busy machine
// could move the moment of a kill to where it does no harm. So an early run counts only if it reached that moment.

import type { Stage } from '../../contract/stage.ts';
import type { History } from '../../core/script/history.ts';
import type { Action, Awaited, Script } from '../../core/script/script.ts';

const MISSED = 'What this run waited for did not come.';
const UNTIL_IDLE: Action = { do: 'quiet', ms: 10, caveat: MISSED };
/** What a sound stage always reaches, given a whole timeout. */
const MILESTONES: Awaited['of'][] = ['requested', 'received', 'withheld', 'consumers'];

/** The script for a machine that is busy: a milestone must be reached, and a timed wait starts once the stage is idle. */
export function forBusyMachine(script: Script, { timeoutMs }: Stage): Script {
  return script.flatMap((action): Action[] => {
    if (action.do === 'quiet' || action.do === 'watch') return [{ ...action, caveat: MISSED }];
    if (action.do === 'pause') return [UNTIL_IDLE, action];
    if (action.do !== 'await' || action.until === 'exit' || action.atMostMs === undefined) return [action];
    // This wait is for a timer, which a busy machine does not slow.
    if (action.until.of === 'settled') return [action];
    const isMilestone = MILESTONES.includes(action.until.of) && action.atMostMs >= timeoutMs;
    return isMilestone
      ? [{ ...action, atMostMs: 2 * action.atMostMs, caveat: MISSED }]
      : [UNTIL_IDLE, action];
  });
}

export function reachedEveryMilestone({ caveats }: History): boolean {
  return !caveats.includes(MISSED);
}

/** Whether an output came so long after the first signal or cut that it cannot have been on its way by then. */
export function hadWorkLeft({ events }: History, marginMs: number): boolean {
  const interruption = events.find(({ type }) => type === 'signalled' || type === 'cut');
  const lastOutput = events.findLast(({ type }) => type === 'received');
  return (lastOutput?.at ?? 0) > (interruption?.at ?? Infinity) + marginMs;
}
