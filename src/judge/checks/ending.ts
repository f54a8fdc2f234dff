import type { Subject } from '../../contract/subject.ts';
import type { Finding } from '../../core/finding.ts';
import { badEnding, describeExit, type History } from '../../core/script/history.ts';

const CAUSES = {
  hang: 'It is stuck, or does not exit when its input ends. If it is only slow, raise "timeout"; if it is a daemon, set "stop: signal".',
  flood: 'It loops at the end of its input, or on one message.',
  endless: 'It loops, polls or writes on a timer, and so never ends. If it is only slow, raise "timeout".',
  'endless-retries': 'Its retry loop has no limit.',
  'endless-loop':
    'Nothing in the loop counts laps or remembers what it has seen. If it does end, raise "loops" in the pipeline file.',
  late: 'A stage in the loop holds output back until its input ends. Flush after each message.',
  refused:
    'Its handler throws, or does not reply on some path. To drop a message, reply with success and no body.',
  unacknowledged:
    'On some path a message is handed back, or never acknowledged, so it is delivered for ever. Store it, then acknowledge it.',
};

/** A run must end with the stage exiting 0 by itself. */
export function checkEnding(history: History, subject: Subject, law: Finding['law'] = 'no-loss'): Finding[] {
  const ending = badEnding(history);
  if (!ending) return [];
  const base = { law, facts: [], suspects: [] };
  if (ending.type === 'halted') {
    const who = subject.pipeline ? 'The pipeline' : 'The stage';
    return [{ ...base, kind: ending.why, summary: `${who} ${ending.detail}.`, cause: CAUSES[ending.why] }];
  }
  const who = subject.pipeline ? `The "${subject.stages[ending.stage]?.name}" stage` : 'The stage';
  const isScanner = history.log.some((line) => line.includes('token too long'));
  const cause = isScanner
    ? "Go's bufio.Scanner stops at a line of 64 KB. Give it a larger Buffer."
    : undefined;
  return [{ ...base, kind: 'crash', summary: `${who} ${describeExit(ending)}.`, cause }];
}

/** For a stage that exits 0 too soon, which only the code that feeds it can notice. */
export const QUIT: Finding = {
  law: 'no-loss',
  kind: 'quit',
  summary: 'The stage exited before its input ended.',
  facts: [],
  suspects: [],
};

/** The summary of an ending, to go inside another sentence. */
export function asClause({ summary }: Finding): string {
  return summary.replace(/^T(.*)\.$/s, 't$1');
}
