// The waits that the laws make shorter than the timeout. Each grows with the time that the stage takes to start.
import type { Session } from './session.ts';

/** Nearly always enough. Nothing is blamed on its running out, so it can be the shortest. */
export function briefMs({ runner }: Session): number {
  return Math.min(runner.timeoutMs, 200 + 2 * runner.startMs);
}

/** For a stage to take what it has been sent, where nothing shows that it has. It is waited out in full. */
export function momentMs({ runner }: Session): number {
  return 300 + runner.startMs;
}

/** For the first sign of a stage that may rightly give none. */
export function firstAnswerMs({ runner }: Session): number {
  return 300 + 3 * runner.startMs;
}
