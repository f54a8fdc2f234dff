import type { Halted } from '../../core/script/history.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { Recorder } from '../recorder.ts';
import type { RigOptions } from '../run.ts';
import { awaitLateCommit } from './late-commit.ts';
import { untilTimeout } from './silence.ts';
import { TimeBudget } from './time-budget.ts';
import type { Waiter } from './waiter.ts';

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
    const groups = (): number[] => this.running.flatMap(({ replicas }) => replicas.groups);
    if (await untilTimeout(this.waiter, groups, condition, patienceMs)) return;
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
