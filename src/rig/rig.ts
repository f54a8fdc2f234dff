import { loopPortsOf } from '../contract/graphs/graph.ts';
import { isOnFiles } from '../contract/inputs/input-contracts.ts';
import { traitsOf } from '../contract/ports/wiring.ts';
import { isContained, wiresOf } from '../contract/stage.ts';
import { requireRunnable, type Subject } from '../contract/subject.ts';
import type { Envelope, Message } from '../core/message.ts';
import { badEnding, type History } from '../core/script/history.ts';
import {
  type Action,
  isDatabaseAction,
  isDisturbance,
  isSceneAction,
  isServiceAction,
  type ResourceFault,
  type Setting,
} from '../core/script/script.ts';
import { countOf, describeAwaited } from './awaited.ts';
import { RunDatabases } from './databases/run-databases.ts';
import { closeStages } from './ending/closing.ts';
import type { Waiting } from './ending/end-detector.ts';
import { Liveness } from './ending/liveness.ts';
import { awaitQuiet, isBlockedByUs } from './ending/quiet.ts';
import { Waiter } from './ending/waiter.ts';
import { gauge } from './gauge.ts';
import { beforeExit, unlessLeaving } from './platform/exit-hooks.ts';
import { ensureBuilt } from './process/build.ts';
import { LiveStage } from './process/live-stage.ts';
import { stageListener } from './process/stage-listener.ts';
import { startBatch } from './process/start-batch.ts';
import { Supervisor } from './process/supervisor.ts';
import { Recorder } from './recorder.ts';
import { restartBroker } from './resources/broker-restart.ts';
import { hostOf } from './resources/host.ts';
import type { Host, RigOptions, RigParts } from './run.ts';
import type { Services } from './services/services.ts';
import { awaitInTraffic } from './steady-traffic.ts';
import { Turns } from './turns.ts';
import { Relay } from './wires/relay.ts';
import { Upstream } from './wires/upstream.ts';

const FEED_AHEAD_BYTES = 1024 * 1024;
const ANSWERS = ['received', 'emitted', 'stored', 'requested'];

/** Performs a script on a live stage or pipeline, one action at a time. The stage starts when it is first needed. */
export class Rig {
  readonly databases: RunDatabases;
  /** Only for a process that is reused. */
  turns?: Turns;
  /** For a stage that is started ahead: nothing is done to it until this resolves. */
  onHoldUntil?: () => Promise<void>;
  private readonly recorder: Recorder;
  private readonly relay: Relay;
  private readonly services: Services;
  private readonly liveness: Liveness;
  private readonly upstream: Upstream;
  private readonly run: RigParts;
  private readonly waiter = new Waiter(
    () =>
      this.services.isDelaying ||
      this.isHeld ||
      this.running.some(
        ({ isDraining, awaitsPerson, inlet }) => isDraining || awaitsPerson || inlet?.isAtBroker,
      ),
    () => [...this.supervisors.values()].some(({ isExcused }) => isExcused),
  );
  private readonly running: LiveStage[] = [];
  private readonly supervisors = new Map<number, Supervisor>();
  private readonly environment: ReturnType<Host['site']>;
  /** Resource failures to inject once the resources are ready, before any stage starts. */
  private readonly earlyFaults: ResourceFault[] = [];
  /** What named inputs on files hold before any stage starts, since a stage may read such a file only once. */
  private readonly earlySends: (readonly Message[])[] = [];
  private removeExitHook?: () => void;
  private stopped?: Promise<void>;
  private started?: Promise<void>;
  private launchedAtMs = 0;
  private copies = 1;
  private closedLoopEarly = false;
  private isHeld = false;

  constructor(
    private readonly subject: Subject,
    private readonly options: RigOptions,
  ) {
    requireRunnable(subject);
    this.recorder = new Recorder(subject, options.preambleYield, options.tap);
    this.relay = new Relay(subject, this.running, this.recorder);
    const { running, recorder, relay } = this;
    this.liveness = new Liveness(this.waiter, running, recorder, options);
    this.run = { subject, options, running, recorder, relay, liveness: this.liveness };
    this.upstream = new Upstream(this.run, () => isBlockedByUs(this.run, this.services));
    this.databases = new RunDatabases(this.run);
    [this.environment, this.services] = hostOf(this.run);
  }

  get history(): History {
    return this.recorder.history;
  }

  /** The time now, on the clock of the history's events. */
  get elapsedMs(): number {
    return performance.now() - this.recorder.began;
  }

  /** How long the stage took from its launch to its first output, error record or call. */
  get firstAnswerMs(): number | undefined {
    const answer = this.history.events.find(({ type }) => ANSWERS.includes(type));
    return answer?.at && answer.at - this.launchedAtMs;
  }

  get longestSilenceMs(): number {
    return this.waiter.longestSilenceMs;
  }

  /** Whether any stage has ended, so that feeding it more is of no use. */
  get hasStopped(): boolean {
    return this.running.some(({ hasEnded }) => hasEnded);
  }

  get isOver(): boolean {
    return this.running.length > 0 && this.running.every(({ hasEnded }) => hasEnded);
  }

  /** A daemon was stopped too early, so this history proves nothing. The next run waits longer. */
  get wasHasty(): boolean {
    const wasEarly = this.closedLoopEarly || this.running.some(({ endDetector }) => endDetector?.wasHasty);
    return wasEarly && badEnding(this.history)?.type !== 'exited';
  }

  get patienceMs(): number {
    return this.options.patienceMs;
  }

  /** The process group of each stage that has started. */
  get groups(): number[] {
    return this.running.flatMap(({ replicas }) => replicas.groups);
  }

  /** Sent, and not yet taken. */
  get queuedBytes(): number {
    return Math.max(0, ...this.relay.entrances.map(({ queuedBytes }) => queuedBytes));
  }

  /** A `feed` that does not wait, for a caller that watches `queuedBytes` itself. */
  offer(lines: Buffer, count: number, pieceSize?: number): void {
    this.upstream.offer(lines, count, pieceSize);
  }

  /** What a message is sent with, once the stage has started. */
  envelopeFor(message: Message): Envelope | undefined {
    return this.relay.entrances[0]?.usualEnvelope(message);
  }

  /** Plays a consumer that has stopped reading, or has begun again: that of a named output, or else downstream. */
  holdOutput(isHeld: boolean, name?: string): void {
    this.isHeld = isHeld;
    this.relay.hold(isHeld, name);
  }

  async perform(action: Action): Promise<void> {
    if (isServiceAction(action)) return this.services.apply(action);
    if (action.do === 'label') return this.upstream.relabel(action.envelope);
    if (action.do === 'copies') return void (this.copies = action.count);
    if (action.do === 'relay') return this.environment.relay();
    if (action.do === 'fault' && !this.started) return void this.earlyFaults.push(action);
    if (isDatabaseAction(action) && isSceneAction(action)) return this.databases.perform(action);
    if (action.do === 'partners') throw new Error('a runner puts the partners in the place of this action');
    if (action.do === 'send' && !this.started && isOnFiles(this.subject, action.messages[0]?.input))
      return void this.earlySends.push(action.messages);
    await this.awaitStart();
    await this.onHoldUntil?.();
    this.recorder.acted(action);
    if (['write', 'feed', 'lose'].includes(action.do)) await this.upstream.turnTo(undefined);
    if (action.do === 'send') await this.upstream.sendInTurn(action.messages);
    else if (action.do === 'write') this.upstream.write(action.bytes);
    else if (action.do === 'feed') await this.feed(action);
    else if (action.do === 'end-input') this.relay.endUpstream();
    else if (action.do === 'lose') this.upstream.lose(action.messages);
    else if (action.do === 'deliver-lost')
      for (const each of this.upstream.entrances()) each.deliver(each.publisher?.recover() ?? []);
    else if (action.do === 'restart-broker') await this.restartBroker();
    else if (action.do === 'fault') await this.setOff(action);
    else if (action.do === 'snapshot') await this.takeSnapshots();
    else if (action.do === 'keep-rows') await this.databases.perform(action);
    else if (action.do === 'close') await this.close();
    else if (action.do === 'stall' || action.do === 'resume')
      this.relay.hold(action.do === 'stall', action.output);
    else {
      for (const each of this.relay.heads) await startBatch(each, this.run);
      if (isDisturbance(action)) await this.supervisorOf(action.stage ?? 0).perform(action);
      else if (action.do === 'pause') await this.waiter.until(() => this.isOver, action.ms, 'no excuses');
      else if (action.do === 'quiet') await this.awaitIdle(action);
      else if (action.do === 'gauge') await gauge(action, this.running, this, this.recorder);
      else if (action.do === 'await') await this.awaitCount(action);
      else if (action.do === 'await-table') await this.databases.perform(action);
      else if (action.do !== 'job') throw new Error(`there is no action "${(action as Action).do}"`);
    }
    await this.requireSoundRig();
  }

  /**
   * For a reused process: resets all that is around it, and sets the scene. Gives false if that cannot be done. The
   * first turn begins as any run does.
   */
  async beginTurn(scene: Setting): Promise<boolean> {
    const setScene = async (): Promise<void> => {
      this.services.reset();
      this.upstream.label = {};
      for (const action of scene) await this.perform(action);
    };
    if (this.turns) return this.turns.beginNext(setScene);
    this.turns = new Turns(this.run, this.environment.resources);
    this.databases.areWatched = true;
    await setScene();
    return true;
  }

  /** Takes the place of `close`: waits until the stages have done their work, and leaves them running. */
  async endTurn(): Promise<void> {
    this.releaseHolds();
    await this.turns?.awaitEnd(this.waiting);
    await this.requireSoundRig();
  }

  /** Gives the history so far, and begins a new one. */
  takeHistory(): History {
    return this.recorder.takeHistory();
  }

  async takeSnapshots(): Promise<void> {
    this.history.snapshots = { ...this.history.snapshots, ...(await this.environment.resources.snapshots()) };
  }

  /** Leaves nothing behind, whatever state the run is in. */
  stop(): Promise<void> {
    this.stopped ??= this.clear().finally(this.removeExitHook);
    return this.stopped;
  }

  private get waiting(): Waiting {
    const { waiter, options, services } = this;
    return { ...options, waiter, isRepeatable: !options.tap, isCallOpen: () => services.isDelaying };
  }

  private async awaitStart(): Promise<void> {
    await unlessLeaving();
    if (this.stopped && !this.started) throw new Error('the rig was stopped before it started');
    await (this.started ??= this.start());
  }

  /** Throws if a broker, a resource or stagecheck itself has failed, which is no verdict on the stage. */
  private async requireSoundRig(): Promise<void> {
    await unlessLeaving();
    this.environment.resources.requireAlive();
    if (this.liveness.failure) throw this.liveness.failure.error;
  }

  private releaseHolds(): void {
    this.services.releaseAll();
    this.databases.release();
    this.relay.releaseEnds();
  }

  private async clear(): Promise<void> {
    this.liveness.isDone = true;
    this.liveness.kill();
    for (const supervisor of this.supervisors.values()) supervisor.stop();
    await this.started?.catch(() => {});
    await Promise.all(this.running.map((each) => each.stop()));
    this.services.stop();
    // If the broker has already failed, a failure to clean it up adds nothing.
    await this.environment.clear().catch((error) => this.liveness.failure ?? Promise.reject(error));
  }

  private async start(): Promise<void> {
    const { stages, contract } = this.subject;
    for (const stage of stages) await ensureBuilt(stage);
    if (stages.some((stage) => wiresOf(stage).some(traitsOf)))
      this.removeExitHook = beforeExit(() => this.stop());
    await this.services.start();
    for (const [index, stage] of stages.entries()) {
      const live = new LiveStage(
        stage,
        ...(await this.environment.prepare(stage, index, this.services.urls)),
        stageListener(this.run, index, () => this.upstream.label),
        loopPortsOf(this.subject.edges, index),
      );
      this.running.push(live);
    }
    await this.turns?.beginFirst();
    await this.databases.open(this.environment.resources);
    for (const live of this.running) await live.openOutlets();
    for (const fault of this.earlyFaults) await this.setOff(fault);
    for (const messages of this.earlySends) this.upstream.supply(messages);
    await this.liveness.expect(
      () => this.running.every(({ isFlushed }) => isFlushed),
      'its input to be written',
    );
    if (this.liveness.isHalted) return this.liveness.kill();
    this.launchedAtMs = this.elapsedMs;
    const others = Array.from({ length: this.copies - 1 }, () => this.running[0] as LiveStage);
    await this.startCopies([...this.running.filter(({ isBatch }) => !isBatch), ...others]);
    this.upstream.send(contract.preamble, true);
  }

  /** Starts one more copy of each of these stages, and waits until all stages are ready. */
  private async startCopies(stages: LiveStage[]): Promise<void> {
    await Promise.all(stages.map((each) => each.start()));
    const areAll = (isReady: (each: LiveStage) => boolean) => () =>
      this.running.every((each) => each.isBatch || each.hasEnded || isReady(each));
    await this.liveness.expect(
      areAll((each) => each.hasLoggedReady),
      'it to log that it is ready',
    );
    const isInContainer = this.running.some((each) => !each.isListening && isContained(each.stage.command));
    await this.liveness.expect(
      areAll((each) => each.isListening),
      `it to listen for input${isInContainer ? ' on 0.0.0.0, as it must in a container' : ''}`,
    );
    await this.liveness.expect(
      areAll((each) => each.isHeard),
      'its publisher to meet our subscriber',
    );
  }

  private supervisorOf(index: number): Supervisor {
    const supervisor =
      this.supervisors.get(index) ??
      new Supervisor(this.run, index, this.upstream, () => this.startCopies([]));
    this.supervisors.set(index, supervisor);
    return supervisor;
  }

  private async setOff({ resource, fault }: ResourceFault): Promise<void> {
    await this.environment.resources.setOff({ do: 'fault', resource, fault });
    this.recorder.note({ type: 'faulted', resource, fault });
  }

  private async restartBroker(): Promise<void> {
    const { stage, inlet, endDetector } = this.running[0] as LiveStage;
    await this.liveness.expect(() => inlet?.isFlushed ?? true, 'its input to be written');
    await restartBroker(
      stage,
      inlet?.port,
      this.running.flatMap(({ ports }) => Object.values(ports).flatMap((port) => port ?? [])),
    );
    endDetector?.pending.writeOff();
  }

  private async feed({ lines, count, wires }: Extract<Action, { do: 'feed' }>): Promise<void> {
    this.upstream.offer(lines, count, undefined, wires);
    await this.liveness.expect(
      () => this.hasStopped || this.queuedBytes <= FEED_AHEAD_BYTES,
      'it to take more input',
    );
  }

  private async awaitCount({
    until,
    atMostMs,
    caveat,
    meanwhile,
  }: Extract<Action, { do: 'await' }>): Promise<void> {
    const isDown = (): boolean => [...this.supervisors.values()].some(({ isDown }) => isDown);
    const isMet = (): boolean =>
      this.isOver || (until === 'exit' ? isDown() : countOf(until, this.run, this.services) >= until.count);
    const awaited = until === 'exit' ? 'it to exit' : describeAwaited(until);
    if (meanwhile?.length) await awaitInTraffic(isMet, awaited, meanwhile, this.upstream, this.run);
    else if (atMostMs !== undefined)
      await this.waiter.until(() => isMet() || this.services.flights.isRestless, atMostMs, 'no excuses');
    else await this.liveness.expect(isMet, awaited);
    if (caveat && !isMet()) this.recorder.addCaveat(caveat);
  }

  private async awaitIdle({ ms, caveat }: Extract<Action, { do: 'quiet' }>): Promise<void> {
    const isIdle = await awaitQuiet(ms, this.run, this.services);
    if (caveat && !isIdle) this.recorder.addCaveat(caveat);
  }

  private async close(): Promise<void> {
    await this.upstream.finish();
    this.releaseHolds();
    for (const supervisor of this.supervisors.values()) await supervisor.conclude();
    // Wait first: the end of input or a fence would reveal a gap that the stage must find by polling.
    const isFilled = ({ publisher, isBatch, hasEnded }: LiveStage): boolean =>
      publisher?.missing === undefined || isBatch || hasEnded;
    if (!this.running.every(isFilled))
      await this.liveness.expect(() => this.running.every(isFilled), 'it to ask for a lost message');
    this.closedLoopEarly = await closeStages({ ...this.run, waiting: this.waiting });
    await this.takeSnapshots();
    // A scenario keeps its rig while a failure is shrunk. A host keeps the resources for its next run.
    if (!this.options.host && !this.databases.areWatched) this.environment.resources.release();
  }
}
