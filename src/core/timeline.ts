/** `message` and `call` are the usual traffic. A `sign` is something done to the stage, and `trouble` went wrong. */
const MARK_KINDS = ['message', 'call', 'sign', 'trouble'] as const;

export interface Mark {
  kind: (typeof MARK_KINDS)[number];
  /** Milliseconds from the first event. */
  at: number;
  /** The end of something that lasts. */
  until?: number;
  label: string;
}

export interface Lane {
  name: string;
  marks: Mark[];
  /** How many marks it had. Of many, only some are kept. */
  total: number;
}

/** One run, small enough to travel with its fault. Plain JSON, and all its text is plain. */
export interface Timeline {
  ms: number;
  lanes: Lane[];
  lanesLeftOut?: number;
}

/** Validates a timeline that was read from a file. */
export function isTimeline({ ms, lanes, lanesLeftOut = 0 }: Timeline): boolean {
  const isMark = ({ kind, at, until = 0, label }: Mark): boolean =>
    MARK_KINDS.includes(kind) && [at, until].every(Number.isFinite) && typeof label === 'string';
  return (
    [ms, lanesLeftOut].every(Number.isFinite) &&
    lanes.every(
      ({ name, marks, total }) => typeof name === 'string' && Number.isFinite(total) && marks.every(isMark),
    )
  );
}
