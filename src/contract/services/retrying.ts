import { valueAt } from '../../core/json/pointer.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { parseDuration } from '../stage.ts';

/** The one status that every client should treat as a transient failure. */
export const OUTAGE_STATUS = 503;
export const TOO_MANY_REQUESTS = 429;

/** The ways in which a call can fail, other than by its status. */
export const BREAKDOWNS = ['reset', 'hang', 'cut-body', 'not-json'] as const;
export type Breakdown = (typeof BREAKDOWNS)[number];
export type CallFault = number | Breakdown;

export interface Backoff {
  firstMs: number;
  factor: number;
  maxMs: number;
  /** The share by which a wait may be shorter or longer. */
  jitter: number;
}

/** What `errors` says of when a call is tried again. Each part is judged only where it is stated. */
export interface Retrying {
  backoff?: Backoff;
  retryAfter?: boolean;
  permanent?: number[];
  transient?: CallFault[];
  callTimeoutMs?: number;
}

interface AsWritten extends Pick<Retrying, 'retryAfter' | 'permanent' | 'transient'> {
  attempts?: number;
  backoff?: { first: string; factor?: number; max?: string; jitter?: number };
  callTimeout?: string;
}

/** The shortest and the longest wait allowed after this many failed tries. */
export function waitAfter(backoff: Backoff | undefined, tries: number): [leastMs: number, mostMs: number] {
  if (!backoff) return [0, 0];
  const { firstMs, factor, maxMs, jitter } = backoff;
  const ms = Math.min(maxMs, firstMs * factor ** (tries - 1));
  return [ms * (1 - jitter), ms * (1 + jitter)];
}

export function describeBackoff({ firstMs, factor, maxMs, jitter }: Backoff): string {
  return [
    `${firstMs} ms`,
    ...(factor > 1 ? [`then ${factor} times as long each time`] : []),
    ...(maxMs < Infinity ? [`up to ${maxMs} ms`] : []),
    ...(jitter > 0 ? [`give or take ${Number((100 * jitter).toFixed(4))}%`] : []),
  ].join(', ');
}

export function readRetrying(source: DataFile): Retrying {
  const written = valueAt(source.value, ['errors']) as AsWritten;
  const { attempts = 0, backoff, retryAfter, permanent, transient, callTimeout } = written;
  const refuse = (key: string, problem: string, remedy: string): never => {
    throw new SetupError(`"errors.${key}" ${problem}`, remedy, source.locate(['errors', key]));
  };
  for (const key of ['backoff', 'retryAfter', 'transient'] as const)
    if (written[key] && attempts < 2) refuse(key, 'needs a second try', 'Set "attempts" to 2 or more.');
  if (permanent && attempts < 1) refuse('permanent', 'needs "attempts"', 'Say how often it tries a call.');
  if (transient?.includes('hang') && callTimeout === undefined)
    refuse('transient', 'lists "hang", but not when it gives up on a call', 'Add "callTimeout: 2s".');
  const passing = [OUTAGE_STATUS, ...(retryAfter ? [TOO_MANY_REQUESTS] : []), ...(transient ?? [])];
  const both = permanent?.find((status) => passing.includes(status));
  if (both) {
    const remedy = `Remove it. Passing failures are ${OUTAGE_STATUS}, those in "transient", and ${TOO_MANY_REQUESTS} with "retryAfter".`;
    refuse('permanent', `lists ${both}, which is a passing failure`, remedy);
  }
  const waits = backoff && {
    firstMs: parseDuration(backoff.first),
    factor: Number(backoff.factor ?? 1),
    maxMs: backoff.max === undefined ? Infinity : parseDuration(backoff.max),
    jitter: Number(backoff.jitter ?? 0),
  };
  if (waits && waits.maxMs < waits.firstMs)
    refuse('backoff', 'has a "max" below its "first"', 'Raise "max".');
  const callTimeoutMs = callTimeout === undefined ? undefined : parseDuration(callTimeout);
  return { backoff: waits, retryAfter, permanent, transient, callTimeoutMs };
}
