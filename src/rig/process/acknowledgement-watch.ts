import { setTimeout as sleep } from 'node:timers/promises';
import { isContained } from '../../contract/stage.ts';
import { isWorking, usageMeter } from '../platform/usage.ts';
import type { BrokerRelay } from '../resources/broker-relay.ts';
import type { RigParts } from '../run.ts';
import type { LiveStage } from './live-stage.ts';

export type Order = 'output first' | 'acknowledgement first' | 'neither came';

/** How long the stage runs between two readings. Slices grow with a slow message, so that it is not slowed much. */
const SLICE = { shortestMs: 3, longestMs: 10, shareOfTimeRun: 0.05 };
/** How long an output that has left a frozen stage may take to reach us. */
const IN_TRANSIT_MS = 1000;
/** A message that is only known to be taken may yet be acknowledged. That has happened once the stage rests, or by now. */
const SLICES_TO_ACKNOWLEDGE = 5;

/**
 * Looks for a moment at which a message is acknowledged and its output has not been written. The stage runs in short
 * slices, and is frozen while the broker is read, so the moment lasts however busy the machine is. This only aims a
 * kill: whether anything is lost shows after the restart.
 */
export class AcknowledgementWatch {
  private readonly meter = usageMeter();

  constructor(
    private readonly live: LiveStage,
    private readonly run: RigParts,
    private readonly relays: BrokerRelay[],
  ) {}

  /** Follows one message until the run has `due` outputs. After `acknowledgement first`, the stage is left frozen. */
  async follow(send: () => void, due: number): Promise<Order> {
    const { live } = this;
    const { liveness, recorder, options } = this.run;
    const isAnswered = (): boolean => recorder.counts.received + recorder.counts.stored >= due;
    this.signal('SIGSTOP');
    send();
    await liveness.expect(() => live.inlet?.isFlushed ?? true, 'its input to be written');
    const deadline = performance.now() + options.patienceMs;
    for (let ranMs = 0, slicesInHand = 0; ; ) {
      this.signal('SIGCONT');
      if (isAnswered()) return 'output first';
      if (live.replicas.isOver || performance.now() > deadline) return 'neither came';
      const sliceMs = Math.min(SLICE.longestMs, SLICE.shortestMs + SLICE.shareOfTimeRun * ranMs);
      await sleep(sliceMs);
      ranMs += sliceMs;
      const hasHadItsChance = slicesInHand >= SLICES_TO_ACKNOWLEDGE || (slicesInHand > 0 && this.isResting);
      this.signal('SIGSTOP');
      const state = await this.stateOfLastMessage();
      // The first message is let through, to show whether the stage's acknowledgements can be overheard.
      if (state === 'taken' && recorder.counts.sent > 1) slicesInHand++;
      if (state !== 'acknowledged' && !hasHadItsChance) continue;
      if (!(await liveness.waiter.until(isAnswered, this.canFreeze ? IN_TRANSIT_MS : 0, 'no excuses')))
        return 'acknowledgement first';
    }
  }

  private get isResting(): boolean {
    return ![...this.meter(this.live.replicas.groups).values()].some(isWorking);
  }

  /** Signals reach a container late, and in any order. */
  private get canFreeze(): boolean {
    return !isContained(this.live.stage.command);
  }

  private signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    const { replicas } = this.live;
    if (this.canFreeze) for (const copy of replicas.running) replicas.signal(copy, signal);
  }

  /** `taken` is all that is known of a consumer that shows no acknowledgements, and for many it is the same thing. */
  private async stateOfLastMessage(): Promise<'with the broker' | 'taken' | 'acknowledged'> {
    const { waiting, unacknowledged } = (await this.live.inlet?.port.channel.facts()) ?? {};
    if (waiting !== 0 || unacknowledged) return 'with the broker';
    if (unacknowledged === 0) return 'acknowledged';
    const overheard = this.relays.reduce((sum, { acknowledged }) => sum + acknowledged, 0);
    if (overheard === 0) return 'taken';
    return overheard >= this.run.recorder.counts.sent ? 'acknowledged' : 'with the broker';
  }
}
