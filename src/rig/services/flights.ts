import type { ServerResponse } from 'node:http';
import type { Answered, Requested } from '../../core/script/history.ts';
import type { Awaited, Calls } from '../../core/script/script.ts';
import { isAmong } from './table.ts';

const GONE = ['end', 'error', 'close'];
const FUTILE_TRIES = 5;

export type AwaitedCalls = Extract<Awaited, { of: 'each' } | Calls>;

/** How many of the awaited calls are among these requests. */
export function progressTowards(awaited: AwaitedCalls, requests: Requested[]): number {
  return awaited.of === 'each'
    ? awaited.calls.filter((calls) => requests.some((request) => isAmong(calls, request))).length
    : requests.filter((request) => isAmong(awaited, request)).length;
}

/** The calls that have come, and are neither answered nor abandoned. */
export class Flights {
  private readonly open = new Map<Requested, () => void>();
  private readonly abandoned = new Map<string, number>();
  /** A client keeps abandoning and repeating one request, so waiting for quiet is pointless. */
  isRestless = false;

  constructor(private readonly ended: (event: Answered) => void) {}

  has(request: Requested): boolean {
    return this.open.has(request);
  }

  get requests(): Requested[] {
    return [...this.open.keys()];
  }

  begin(request: Requested, { req: { socket } }: ServerResponse): void {
    const abandon = (): void => {
      const count = (this.abandoned.get(request.key) ?? 0) + 1;
      this.abandoned.set(request.key, count);
      this.isRestless ||= count >= FUTILE_TRIES;
      this.end(request, { status: 'abandoned' });
    };
    // "close" fires a tick late, when the client's next call may already have been counted as in flight.
    for (const name of GONE) socket.on(name, abandon);
    this.open.set(request, () => {
      for (const name of GONE) socket.off(name, abandon);
    });
    if (socket.destroyed || socket.readableEnded) queueMicrotask(abandon);
  }

  end(request: Requested, { status, body }: Pick<Answered, 'status' | 'body'>): void {
    this.open.get(request)?.();
    if (this.open.delete(request))
      this.ended({ type: 'answered', call: request.call, service: request.service, status, body });
  }

  /** The run is over, so connections that close from now on are not recorded. */
  forget(): void {
    this.open.clear();
  }
}
