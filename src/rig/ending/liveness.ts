import type { Halted } from '../../core/script/history.ts';
import { isStarved } from '../platform/usage.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { Recorder } from '../recorder.ts';
import type { RigOptions } from '../run.ts';
import { awaitLateCommit } from './late-commit.ts';
import { TimeBudget } from './time-budget.ts';
import type { Waiter } from './waiter.ts';

/** On a busy machine, a stage may get too little CPU even to start within one timeout. */
const MOST_WAITS_FOR_A_CORE = 5;

/** Tracks whether a run is making progress, and halts one that is not. */
export class Liveness {
  isHalted = false;
  /** The run is being cleaned up, so later failures are ignored. */
  isDone = false;
  failure?: { error: unknown };
  readonly timeBudget: TimeBudget;

  constructor(
    readonly waiter: Waiter,
    private readonly running: readonly LiveStage[],
    private readonly recorder: Recorder,
    private readonly options: RigOptions,
  ) {
    this.timeBudget = new TimeBudget(recorder, options);
  }

  async expect(condition: () => boolean, awaited: string): Promise<void> {
    const { patienceMs } = this.options;
    for (let waits = 1; ; waits++) {
      if (await this.waiter.until(condition, patienceMs)) return;
      const groups = this.running.flatMap(({ replicas }) => replicas.groups);
      if (waits === MOST_WAITS_FOR_A_CORE || !isStarved(groups, patienceMs)) break;
    }
    for (const live of this.running)
      if (!live.isStopping && (await awaitLateCommit(live, this.waiter, patienceMs, condition))) return;
    const seconds = Number((patienceMs / 1000).toFixed(1));
    await this.halt(`made no progress for ${seconds} s while we waited for ${awaited}`);
  }

  async halt(detail: string): Promise<void> {
    this.advance({ type: 'halted', why: 'hang', detail });
    await Promise.all(this.running.map(({ done }) => done));
  }

  advance(verdict: Halted | undefined): void {
    const { stalledMs } = this.waiter;
    if (stalledMs === undefined) this.timeBudget.headway();
    const halt = verdict ?? this.timeBudget.spend(stalledMs ?? 0);
    if (halt && !this.isHalted) {
      this.recorder.halted(halt);
      this.kill();
    }
    if (this.isHalted) this.waiter.notify();
    else this.waiter.progress();
  }

  kill(): void {
    this.isHalted = true;
    for (const each of this.running) each.kill();
    this.waiter.notify();
  }

  /** For a failure of stagecheck or of a broker, which is not the stage's fault. */
  fail(error: unknown): void {
    if (!this.isDone) this.failure ??= { error };
    this.kill();
  }
}
