import { isBatchJob } from '../../contract/promises/batch-job.ts';
import type { Stage, Stream } from '../../contract/stage.ts';
import type { Exited } from '../../core/script/history.ts';
import { headsOfPipeline } from '../platform/shell-pipeline.ts';
import type { Launch } from './launch.ts';
import { Person } from './person.ts';
import { type ProcessListener, StageProcess } from './stage-process.ts';

export type ProcessEnding = Omit<Exited, 'type' | 'stage'>;

export interface ReplicaListener extends Omit<ProcessListener, 'ended'> {
  exited(ending: ProcessEnding): void;
}

interface Copy {
  process: StageProcess | Person;
  /** The last signal that we sent to end it. */
  askedBy?: NodeJS.Signals;
  isFrozen?: boolean;
  /** Set once the copy is cut off from its broker, which allows it to exit. Arranges the restart. */
  onExit?(number: number): unknown;
  hasExited: boolean;
}

const STATUS_AFTER = { SIGTERM: 143, SIGKILL: 137 } as Partial<Record<NodeJS.Signals, number>>;

/** The copies of one stage in one run, numbered from 1 as they start. A restart keeps the number. */
export class Replicas {
  /** Resolves once every copy has exited, and no other is to follow. */
  readonly done: Promise<void>;
  /** Every copy so far has exited with 0, or as it was asked to. */
  isClean = true;
  isOver = false;
  /** How many processes have been started. */
  size = 0;
  private readonly copies: Copy[] = [];
  private readonly held = new Set<Stream>();
  private readonly replaced: Copy[] = [];
  private expectsNoMore = false;
  private resolve = (): void => {};

  constructor(
    private readonly stage: Stage,
    private readonly launch: Launch,
    private readonly listener: ReplicaListener,
  ) {
    this.done = new Promise((resolve) => (this.resolve = resolve));
  }

  /** The one that standard input goes to. */
  get newest(): Copy['process'] | undefined {
    return this.copies.at(-1)?.process;
  }

  get unreadLines(): number | undefined {
    return this.newest instanceof StageProcess ? this.newest.unreadLines : undefined;
  }

  get numbers(): number[] {
    return this.copies.map((_, index) => index + 1);
  }

  get running(): number[] {
    return this.runningAnd(() => true);
  }

  get stopping(): number[] {
    return this.runningAnd(({ askedBy }) => askedBy);
  }

  get frozen(): number[] {
    return this.runningAnd(({ isFrozen }) => isFrozen);
  }

  get groups(): number[] {
    return this.copies.flatMap(({ process }) => process.group ?? []);
  }

  get isBackedUp(): boolean {
    return [...this.held].some((stream) =>
      this.copies.some(({ process }) => 'isBackedUp' in process && process.isBackedUp(stream)),
    );
  }

  async hasUnreadInput(): Promise<boolean> {
    return this.newest instanceof StageProcess && this.newest.hasUnreadInput();
  }

  /** Starts a new copy, or replaces one that has exited. */
  async add(number = this.copies.length + 1): Promise<void> {
    const listener: ProcessListener = {
      ...this.listener,
      ended: (code, signal) => this.exited(number, code, signal),
    };
    const launch = { ...this.launch, env: { ...this.launch.env, STAGECHECK_COPY: String(number) } };
    const process =
      'person' in this.stage.command ? new Person(this.stage, listener) : new StageProcess(launch, listener);
    this.replaced.push(...this.copies.splice(number - 1, 1, { process, hasExited: false }));
    this.size++;
    for (const stream of this.held) process.hold(stream, true);
    await process.started;
  }

  /** Pauses or resumes a stream, also for copies that start later. */
  hold(stream: Stream, isHeld: boolean): void {
    if (isHeld) this.held.add(stream);
    else this.held.delete(stream);
    for (const { process } of this.copies) process.hold(stream, isHeld);
  }

  /** Signals a copy mid-run. It may be restarted, so the stage is not over even if this ends its last copy. */
  signal(number: number, signal: NodeJS.Signals): void {
    const copy = this.copies[number - 1] as Copy;
    if (STATUS_AFTER[signal]) [copy.askedBy, this.expectsNoMore] = [signal, false];
    else copy.isFrozen = signal === 'SIGSTOP';
    if (copy.process instanceof StageProcess) copy.process.expect(signal);
    copy.process.signal(signal);
  }

  /** Allows the running copies to exit by themselves, and calls `onExit` for each that does. */
  excuse(onExit: Copy['onExit']): void {
    for (const copy of this.copies) copy.onExit = onExit;
  }

  /** Sends SIGTERM, with `isGently` only to the head of a shell pipeline. Returns whether every process got it. */
  askToStop(isGently: boolean): boolean {
    let isAll = true;
    for (const copy of this.copies.filter(({ hasExited }) => !hasExited)) {
      const { process } = copy;
      const heads = isGently && process.group !== undefined ? headsOfPipeline(process.group) : [];
      copy.askedBy = 'SIGTERM';
      if (heads.length === 0) process.signal('SIGTERM');
      for (const pid of heads) process.signalMember(pid, 'SIGTERM');
      process.closeInput();
      isAll &&= heads.length === 0;
    }
    this.expectNoMore();
    return isAll;
  }

  kill(): void {
    this.excuse(undefined);
    for (const { process } of this.copies) {
      if (process instanceof StageProcess) process.abandon();
      else process.signal();
    }
    this.expectNoMore();
  }

  /** No other copy will start. */
  expectNoMore(): void {
    this.expectsNoMore = true;
    if (this.running.length === 0) this.finish();
  }

  async disposed(): Promise<void> {
    await Promise.all([...this.replaced, ...this.copies].map(({ process }) => process.disposed));
  }

  private runningAnd(isWanted: (copy: Copy) => unknown): number[] {
    return this.copies.flatMap((copy, index) => (!copy.hasExited && isWanted(copy) ? [index + 1] : []));
  }

  private finish(): void {
    this.isOver = true;
    this.resolve();
  }

  private exited(number: number, code: number | null, signal: string | null): void {
    const copy = this.copies[number - 1] as Copy;
    const { askedBy } = copy;
    // A stage that got to the end of standard input has had its chance, and a restart would hide what it dropped.
    const hasFinished =
      code === 0 && this.expectsNoMore && this.stage.stop === 'eof' && !isBatchJob(this.stage);
    const onExit = hasFinished ? undefined : copy.onExit;
    copy.hasExited = true;
    const hasObeyed = askedBy !== undefined && (signal === askedBy || code === STATUS_AFTER[askedBy]);
    const asked = hasObeyed || onExit !== undefined;
    this.isClean &&= asked || code === 0;
    this.listener.exited({ copy: number, code, signal, asked });
    if (onExit && askedBy === undefined) onExit(number);
    else if (this.running.length === 0 && (this.expectsNoMore || askedBy === undefined)) this.finish();
  }
}
