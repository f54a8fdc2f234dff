import type { Facts } from '../../io/transports/transport.ts';

interface Reading {
  /** When the broker was asked. */
  asked: number;
  /** How many sends had ended by then. */
  ended: number;
  facts: Facts;
  backlog: number;
}

const REST_MS = { least: 4, most: 100 };
/** The rest as a share of: the time that a reading takes, the time with no change, and the time left to the backlog. */
const REST_PER = { reading: 3, calm: 0.05, backlog: 0.25 };

/** Gives the rest after each reading of a broker's counts. Readings cost the broker CPU, so they are frequent only when news is near. */
export function pollingPace(): (reading: Reading) => number {
  let changed = { at: 0, state: '', backlog: 0 };
  return ({ asked, ended, facts, backlog }) => {
    const [now, state] = [performance.now(), JSON.stringify([ended, facts])];
    const taken = changed.backlog - backlog;
    const backlogMs = taken > 0 ? (backlog * (now - changed.at)) / taken : 0;
    // The first fall after a calm says nothing of the stage's pace.
    const isSteady = now - changed.at < 2 * REST_MS.most;
    if (state !== changed.state) changed = { at: now, state, backlog };
    const restMs = Math.max(
      REST_MS.least,
      REST_PER.reading * (now - asked),
      REST_PER.calm * (now - changed.at),
      isSteady ? REST_PER.backlog * backlogMs : 0,
    );
    return Math.min(restMs, REST_MS.most);
  };
}
