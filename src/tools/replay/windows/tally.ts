import { type Aggregation, FOREVER, type Nanos } from '../../../contract/aggregates/aggregation.ts';
import { canonical } from '../../../core/json/stringify.ts';
import type { Json } from '../../../core/json/value.ts';
import { earlier, later } from '../../../judge/windows/event-time.ts';
import { type Bounds, boundsOf } from '../../../judge/windows/ledger.ts';
import type { Pane } from '../../../judge/windows/pane.ts';
import { WindowTally } from './window-tally.ts';

/** `dropped`: it came too late for all its windows. `lost`: the tally can no longer be followed. */
export type Fate = 'counted' | 'dropped' | 'lost';

/** Past the end and the lateness of any window. */
const END_OF_INPUT = 3n * FOREVER;

/** The windows of a stream, with a running result for each in place of its events. */
export class Tally {
  watermark = -FOREVER;
  hasSeenLate = false;
  /** The position of the first event of the youngest window that has had a pane. The stage has surely read so far. */
  reached = 0;
  /** The windows that are open or owed a pane, in the order of their ends. A key is its parts as `canonical` text. */
  private readonly byKey = new Map<string, WindowTally[]>();
  /** The fixed windows of the latest event, and the times that have the same ones. */
  private usual: Bounds & { windows: Bounds[] } = { start: 0n, end: 0n, windows: [] };

  constructor(private readonly aggregation: Aggregation) {}

  add(at: number, key: string, time: Nanos, value: Json | undefined, item: Json | undefined): Fate {
    let windows = this.byKey.get(key);
    if (!windows) this.byKey.set(key, (windows = []));
    const all = this.boundsOf(time);
    let fate: Fate = all.length > 0 ? 'dropped' : 'counted';
    for (let next = all.length - 1, place = windows.length; next >= 0; next--) {
      const bounds = all[next] as Bounds;
      if (bounds.end <= this.watermark) {
        this.hasSeenLate = true;
        if (bounds.end + this.aggregation.lateness <= this.watermark) break;
      }
      let window: WindowTally | undefined;
      if (this.aggregation.window.shape === 'session') window = this.sessionFor(bounds, windows, at);
      else {
        while (place > 0 && (windows[place - 1] as WindowTally).end > bounds.end) place--;
        window = place > 0 ? windows[place - 1] : undefined;
        if (window?.end !== bounds.end)
          windows.splice(place, 0, (window = new WindowTally(this.aggregation, bounds, at)));
        window.catchUp(this.watermark);
      }
      if (!window?.add(value, item)) return 'lost';
      fate = 'counted';
    }
    return fate;
  }

  endInput(): void {
    this.watermark = END_OF_INPUT;
  }

  /** The window that was owed just this pane, if there is one. */
  settle(pane: Pane): WindowTally | undefined {
    const windows = this.byKey.get(pane.key.map((part) => canonical(part)).join()) ?? [];
    const place = windows.findIndex(({ start, end }) => end === pane.end && start === pane.start);
    const window = windows[place];
    window?.catchUp(this.watermark);
    if (!window?.settles(pane)) return undefined;
    if (window.isSettled) windows.splice(place, 1);
    this.reached = Math.max(this.reached, window.bornAt);
    return window;
  }

  /** Forgets the windows that are settled, and gives the rest. */
  unsettled(): WindowTally[] {
    const all: WindowTally[] = [];
    for (const [key, windows] of this.byKey) {
      for (const window of windows) window.catchUp(this.watermark);
      const left = windows.filter(({ isSettled }) => !isSettled);
      for (const window of left) all.push(window);
      if (left.length === 0) this.byKey.delete(key);
      else this.byKey.set(key, left);
    }
    return all;
  }

  private boundsOf(time: Nanos): Bounds[] {
    if (time >= this.usual.start && time < this.usual.end) return this.usual.windows;
    const { window } = this.aggregation;
    const windows = boundsOf(window, time);
    const [first, last] = [windows[0], windows[windows.length - 1]];
    if (!first || !last || window.shape === 'session') return windows;
    const every = window.shape === 'fixed' ? window.every : END_OF_INPUT;
    this.usual = {
      start: later(last.start, first.end - every),
      end: earlier(first.end, last.start + every),
      windows,
    };
    return windows;
  }

  /** A session that has fired, or is due as it is made, has more right answers than one. */
  private sessionFor(own: Bounds, sessions: WindowTally[], at: number): WindowTally | undefined {
    if (own.end <= this.watermark || this.aggregation.triggers.early !== undefined) return undefined;
    let place = sessions.length;
    let joined: WindowTally | undefined;
    for (; place > 0 && (sessions[place - 1] as WindowTally).end > own.start; place--) {
      const session = sessions[place - 1] as WindowTally;
      session.catchUp(this.watermark);
      if (session.isClosed) break;
      if (session.start >= own.end) continue;
      if (session.isDue || (joined && !joined.absorb(session))) return undefined;
      if (joined) sessions.splice(place - 1, 1);
      joined ??= session;
    }
    if (!joined) sessions.splice(place, 0, (joined = new WindowTally(this.aggregation, own, at)));
    if (own.start < joined.start) joined.start = own.start;
    if (own.end > joined.end) joined.end = own.end;
    return joined;
  }
}
