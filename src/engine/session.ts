import type { Contract } from '../contract/contract.ts';
import { isBatchJob } from '../contract/promises/batch-job.ts';
import { withoutRepeats } from '../contract/promises/repeats.ts';
import type { SchemaNode } from '../contract/schema/node.ts';
import type { Stage } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import { memo } from '../core/json/memo.ts';
import type { Places } from '../core/json/places.ts';
import type { JsonMessage, Message } from '../core/message.ts';
import type { History } from '../core/script/history.ts';
import { wasHalted } from '../core/script/history.ts';
import { batchScript, type Script, type Setting } from '../core/script/script.ts';
import type { Dictionary } from '../generate/corpus/dictionary.ts';
import type { FaultListener } from './announcements.ts';
import { KnownFaults } from './baseline/known-faults.ts';
import { Noise } from './baseline/noise.ts';
import { type EarlyRun, startEarlyRuns } from './early/early-runs.ts';
import type { Part } from './law.ts';
import type { Patience, Runner } from './running/runner.ts';
import { askingForPartners } from './running/with-partners.ts';

let idCount = 0;
const idOf = memo((_message: object) => idCount++);

/** Where the laws run their experiments on one subject. A script that has been run is not run again unless asked. */
export class Session {
  readonly noise: Noise = new Noise(this);
  readonly known: KnownFaults;
  /** How the services behave in every run, and what the named inputs are sent. */
  readonly setting: Setting;
  /** In a round of `check --for`, what is sent beside the generated messages. */
  mutants: JsonMessage[] = [];
  /** Time spent on shrinking so far, which counts against a budget. */
  shrinkingMs = 0;
  /** How long one fault's list of messages may be shrunk for. */
  listRationMs = 6000;
  /** The schema that each consumer of the subject's output needs. */
  consumers: ReadonlyMap<string, SchemaNode>;
  /** The implementation that this one is compared with, and where the two may differ. */
  predecessor?: { session: Session; ignore: Places };
  /** Whether to find out what sets each fault off, and whether time may cut that short. Only `check` does. */
  triggerSearch?: 'rationed' | 'thorough';
  /** The messages to leave out, since they set off an accepted fault. */
  avoids: (message: Message) => boolean = () => false;
  /** Values from the stage's own files, for generated messages to try. */
  dictionary: Dictionary = [];
  /** Hears of each fault as soon as it is confirmed, and again once it is shrunk. */
  onFault?: FaultListener;
  /** The part of a law that was last put to this session. */
  judging?: Part;
  private readonly memory = new Map<string, Promise<unknown>>();
  private readonly earlyRuns = new Map<string, Promise<History | undefined>>();
  private patience: Patience = 'full';

  constructor(
    readonly runner: Runner,
    setting: Setting = [],
  ) {
    this.setting = askingForPartners(runner.subject, setting);
    this.consumers = runner.subject.pipeline?.consumers ?? new Map();
    this.known = new KnownFaults(runner.subject);
  }

  get subject(): Subject {
    return this.runner.subject;
  }

  get contract(): Contract {
    return this.runner.subject.contract;
  }

  /** The stage that upstream feeds, and for most laws the only stage. */
  get firstStage(): Stage {
    return this.subject.stages[0] as Stage;
  }

  get hasBatchJob(): boolean {
    return this.subject.stages.some(isBatchJob);
  }

  get isHurried(): boolean {
    return this.patience === 'short';
  }

  batch(messages: readonly Message[], setting: Setting = []): Script {
    return batchScript([...this.setting, ...setting], withoutRepeats(this.contract, messages));
  }

  run(messages: readonly Message[], setting?: Setting): Promise<History> {
    return this.recall(this.batch(messages, setting));
  }

  /**
   * Runs a script, or returns its earlier run. A run that timed out under short patience is reused only under
   * short patience.
   */
  async recall(script: Script): Promise<History> {
    const run = (name: string): Promise<History> => this.remember(name, script, () => this.afresh(script));
    const key = this.keyOf('run', script);
    if (!this.isHurried || this.memory.has(key)) return run('run');
    const history = await run('hurried run');
    if (!wasHalted(history)) this.memory.set(key, Promise.resolve(history));
    return history;
  }

  afresh(script: Script): Promise<History> {
    return this.runner.run(script, this.patience);
  }

  /** One at a time: two copies of a stage may share a file, a port or a database. */
  async recallAll(scripts: readonly Script[]): Promise<History[]> {
    const histories: History[] = [];
    for (const script of scripts) histories.push(await this.recall(script));
    return histories;
  }

  /** Starts those of these scripts that have not been run. `baseline` shows whether they can share processes. */
  async runEarly(runs: EarlyRun[], baseline: History): Promise<void> {
    await this.runner.idle();
    const wanted = new Set<string>();
    const isNew = (script: Script): boolean => {
      const key = this.keyOf('run', script);
      return !this.memory.has(key) && !this.earlyRuns.has(key) && wanted.size < wanted.add(key).size;
    };
    const fresh = runs.map((run) => ({ ...run, scripts: run.scripts.filter(isNew) }));
    for (const [script, history] of startEarlyRuns(this.runner, fresh, baseline))
      this.earlyRuns.set(this.keyOf('run', script), history);
  }

  /**
   * Judges scripts on their early runs, if each has one or has been run alone. Gives those runs only if `isWell`
   * finds nothing wrong in them.
   */
  async passedEarly(
    scripts: readonly Script[],
    isWell: (runs: History[]) => boolean | Promise<boolean>,
  ): Promise<History[] | undefined> {
    const keys = scripts.map((script) => this.keyOf('run', script));
    if (keys.every((key) => this.memory.has(key))) return undefined;
    const runs: History[] = [];
    for (const key of keys) {
      const run = await ((this.memory.get(key) as Promise<History> | undefined) ?? this.earlyRuns.get(key));
      if (!run) return undefined;
      runs.push(run);
    }
    if (!(await isWell(runs))) return undefined;
    for (const caveat of runs.flatMap(({ caveats }) => caveats)) this.runner.caveats.add(caveat);
    return runs;
  }

  /** A session that starts with this one's runs. The new contract must read the program's output as this one does. */
  continuedAs(subject: Subject, seed: number): Session {
    const next = new Session(this.runner.continuedAs(subject, seed));
    for (const [key, run] of this.memory) if (key.startsWith('run[')) next.memory.set(key, run);
    return next;
  }

  /** Caches a run that has already happened as the run of these messages. */
  adopt(messages: readonly Message[], history: History): void {
    this.memory.set(this.keyOf('run', this.batch(messages)), Promise.resolve(history));
  }

  hasRun(messages: readonly Message[]): boolean {
    return this.memory.has(this.keyOf('run', this.batch(messages)));
  }

  /** Memoises `work` by name and inputs. Messages are compared by identity. */
  remember<T>(name: string, inputs: unknown, work: () => Promise<T>): Promise<T> {
    const key = this.keyOf(name, inputs);
    const result = (this.memory.get(key) as Promise<T> | undefined) ?? work();
    this.memory.set(key, result);
    return result;
  }

  /** Runs `work` with short timeouts if a hang has been seen, so that investigating the hang is quick. */
  async hurriedIf<T>(hasHung: boolean, work: () => Promise<T>): Promise<T> {
    const before = this.patience;
    if (hasHung) this.patience = 'short';
    try {
      return await work();
    } finally {
      this.patience = before;
    }
  }

  private keyOf(name: string, inputs: unknown): string {
    const identify = (part: unknown): unknown => {
      if (Array.isArray(part)) return part.map(identify);
      if (typeof part !== 'object' || part === null) return part;
      if (Buffer.isBuffer(part)) return part.toString('latin1');
      const isMessage = 'bytes' in part && !('do' in part);
      if (!isMessage) return Object.entries(part).map(identify);
      return idOf(part);
    };
    return name + JSON.stringify(identify(inputs));
  }
}
