import { memo } from '../../core/json/memo.ts';
import { whyNotReusable } from '../../engine/running/reused-process.ts';
import type { Runner } from '../../engine/running/runner.ts';
import type { Scenario } from '../scenario.ts';
import { isAboutTheProcess, needsOwnProcess } from './reused-turn.ts';

const WORTH_A_HINT = { scenarios: 5, startsMs: 4000 };

const startsOf = memo((_: Runner) => ({ count: 0, quickestMs: Infinity, isHinted: false }));

/** Counts a scenario that passed in a fresh process. Gives a hint, once, when `reuse` would have saved much time. */
export function reuseHintAfter({ runner, text, script, firstAnswerMs }: Scenario): string | undefined {
  const { subject } = runner;
  const unset = subject.stages.filter(({ reuse, file }) => reuse === undefined && file);
  const isRefused = subject.stages.some(({ reuse }) => reuse === false) || whyNotReusable(subject);
  if (unset.length === 0 || isRefused) return undefined;
  if (isAboutTheProcess(text) || script.some((action) => needsOwnProcess(action, subject))) return undefined;
  const starts = startsOf(runner);
  starts.count++;
  starts.quickestMs = Math.min(starts.quickestMs, firstAnswerMs ?? Infinity);
  const savedMs = (starts.count - 1) * starts.quickestMs;
  if (
    starts.isHinted ||
    starts.count < WORTH_A_HINT.scenarios ||
    savedMs < WORTH_A_HINT.startsMs ||
    savedMs === Infinity
  )
    return undefined;
  starts.isHinted = true;
  const where = subject.pipeline ? 'the file of each stage' : 'its stage file';
  return `Much of the time went on starting "${subject.name}". If it keeps nothing between messages, "reuse: true" in ${where} lets its scenarios share one process.`;
}
