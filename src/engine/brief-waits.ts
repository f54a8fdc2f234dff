// The waits that the laws make shorter than the timeout. Each grows with the time that the stage takes to start.
import type { Session } from './session.ts';

/** Nearly always long enough. No fault is reported when this wait runs out, so it can be the shortest. */
export function briefMs({ runner }: Session): number {
  return Math.min(runner.timeoutMs, 200 + 2 * runner.startMs);
}

/** Time for a stage to read what was sent, where no event shows that it has. Always waited in full. */
export function settleMs({ runner }: Session): number {
  return 300 + runner.startMs;
}

/** How long to wait for a first output or call, from a stage that is allowed to give none. */
export function firstAnswerMs({ runner }: Session): number {
  return 300 + 3 * runner.startMs;
}
