import { stripVTControlCharacters } from 'node:util';
import type { History } from './history.ts';

const TAIL_LINES = 14;
const STACK_FRAME = /^\s+(at|from) \S/;

/** The end of a log, without colour codes. A long stack trace is cut short, or it would push out the error that it belongs to. */
export function logTail(coloured: readonly string[]): string[] {
  // Ruby, Java and Go indent their stack traces with tabs, which a report would show as "\t".
  const log = coloured.map((line) =>
    stripVTControlCharacters(line).replace(/^\t+/, (tabs) => '  '.repeat(tabs.length)),
  );
  const isDeepFrame = (index: number): boolean =>
    [0, 1, 2].every((back) => STACK_FRAME.test(log[index - back] ?? ''));
  return log.filter((line, index) => line !== '' && !isDeepFrame(index)).slice(-TAIL_LINES);
}

/** The end of a run's log, for a fault. */
export function logToTell({ log, isLogPrivate }: History): string[] {
  return isLogPrivate && log.length > 0 ? ['(left out, since it may quote redacted values)'] : logTail(log);
}
