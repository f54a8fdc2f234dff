import type { ServerResponse } from 'node:http';
import type { Answered, Requested } from '../../core/script/history.ts';
import type { Awaited, Calls } from '../../core/script/script.ts';
import { isAmong } from './table.ts';

const GONE = ['end', 'error', 'close'];
const FUTILE_TRIES = 5;

export type AwaitedCalls = Extract<Awaited, { of: 'each' } | Calls>;

/** How far these requests go towards what is awaited. */
export function progressTowards(awaited: AwaitedCalls, requests: Requested[]): number {
  return awaited.of === 'each'
    ? awaited.calls.filter((calls) => requests.some((request) => isAmong(calls, request))).length
    : requests.filter((request) => isAmong(awaited, request)).length;
}

/** The calls that have come, and are neither answered nor abandoned. */
export class Flights {
  private readonly open = new Map<Requested, () => void>();
  private readonly abandoned = new Map<string, number>();
  /** A client keeps giving up on one request and making it again, so that no quiet is to be waited for. */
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
    // "close" alone comes a turn late, by when the call that takes this one's place may have been counted.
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

  /** The run is over, and what becomes of its connections is no part of it. */
  forget(): void {
    this.open.clear();
  }
}
