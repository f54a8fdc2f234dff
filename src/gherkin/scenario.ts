import type { Contract } from '../contract/contract.ts';
import { SetupError } from '../contract/files/setup-error.ts';
import { suggest } from '../contract/files/suggest.ts';
import type { Project } from '../contract/project.ts';
import type { SchemaNode } from '../contract/schema/node.ts';
import type { Subject } from '../contract/subject.ts';
import type { Finding } from '../core/finding.ts';
import type { Path } from '../core/json/pointer.ts';
import type { Message } from '../core/message.ts';
import { eventsOf, type History, messagesOf } from '../core/script/history.ts';
import type { JobRun } from '../core/script/job.ts';
import {
  type Action,
  type Awaited,
  isSceneAction,
  isServiceAction,
  type Setting,
  type Table,
} from '../core/script/script.ts';
import { JobRig } from '../engine/jobs/job-rig.ts';
import type { Runner } from '../engine/running/runner.ts';
import { askingForPartners } from '../engine/running/with-partners.ts';
import { Session } from '../engine/session.ts';
import { hideInRecord, hideInText } from '../report/hide-secrets.ts';
import type { StepRecord } from '../report/record.ts';
import { subjectRecord } from '../report/record.ts';
import type { RowDifference } from '../rig/databases/cells.ts';
import { whyUnavailable } from '../rig/process/build.ts';
import { forgetDecisions } from '../rig/process/person.ts';
import type { Rig } from '../rig/rig.ts';
import type { Assertion } from '../tools/strength/scenario-strength.ts';
import { Cursor } from './cursor.ts';
import type { ScenarioText } from './scenario-text.ts';
import { DEFAULT_SEED, type RunSettings } from './settings.ts';
import { projectFor, runnerFor } from './shared-cache.ts';

/** What performs the script of a scenario. */
export type ScenarioRig = Pick<Rig, 'history' | 'elapsedMs' | 'wasHasty' | 'databases' | 'perform' | 'stop'> &
  Partial<Pick<Rig, 'firstAnswerMs'>>;

/** One scenario as it runs: what it tests, the script so far, and the live stage. */
export class Scenario {
  readonly script: Action[] = [];
  readonly ports = { received: new Cursor(), stored: new Cursor() };
  /** Checks that steps could only partly make while the input was open. They run once the stage has ended. */
  readonly finalChecks: (() => Finding[] | Promise<Finding[]>)[] = [];
  /** What the steps have asserted of the outputs, from which the scenario's strength is measured. */
  readonly assertions: Assertion[] = [];
  readonly statedConsumers = new Map<string, SchemaNode>();
  /** What the subject is to be compared with, and the places to leave out. */
  readonly predecessor: { subject?: Subject; ignore: Path[] } = { ignore: [] };
  seed: number;
  /** The file of traffic that takes the place of the script. */
  replaying?: string;
  /** Whether the implicit checks have seen the finished run, and so need not run again. */
  hasImplicitChecksRun = false;
  /** Why a law that a step asked for was not judged. */
  waived?: string;
  private chosen?: Subject;
  protected rig?: ScenarioRig | JobRig;
  private readonly sessions = new Map<Runner, Session>();

  constructor(
    readonly text: ScenarioText,
    private readonly settings: RunSettings,
    private readonly onRecord: (record: StepRecord) => void,
  ) {
    this.seed = settings.seed ?? DEFAULT_SEED;
  }

  get project(): Project {
    return projectFor(this.text.file, this.settings);
  }

  get subject(): Subject {
    return this.chosen ?? this.refuse('no stage has been named yet', 'Start with: Given the "NAME" stage');
  }

  get contract(): Contract {
    return this.runner.subject.contract;
  }

  /** The consumers in the pipeline file, and those that the scenario declares. */
  get consumers(): Map<string, SchemaNode> {
    return new Map([...(this.chosen?.pipeline?.consumers ?? []), ...this.statedConsumers]);
  }

  get runner(): Runner {
    return runnerFor(this.subject, this.seed, this.settings.timeoutMs);
  }

  get hasStarted(): boolean {
    return this.script.some((action) => !isSceneAction(action));
  }

  get isClosed(): boolean {
    return this.script.at(-1)?.do === 'close';
  }

  get history(): History {
    return this.rig?.history ?? { events: [], log: [], caveats: [] };
  }

  get elapsedMs(): number {
    return this.rig instanceof JobRig ? 0 : (this.rig?.elapsedMs ?? 0);
  }

  get firstAnswerMs(): number | undefined {
    return this.rig instanceof JobRig ? undefined : this.rig?.firstAnswerMs;
  }

  /** Whether a failure is shrunk and reported. An early scenario's is not: the scenario is run again instead. */
  get reportsFailures(): boolean {
    return true;
  }

  get jobRuns(): JobRun[] {
    return this.rig instanceof JobRig ? this.rig.runs : [];
  }

  get sent(): Message[] {
    return !this.rig
      ? this.script
          .flatMap((action) => (action.do === 'send' ? action.messages : []))
          .filter(({ input }) => input === undefined)
      : messagesOf(this.history, 'sent');
  }

  /** What was sent to the named inputs. */
  get supplied(): Message[] {
    return this.script.flatMap((action) =>
      action.do === 'send' ? action.messages.filter(({ input }) => input !== undefined) : [],
    );
  }

  /** What was sent, with the control messages in their places. */
  get stream(): Message[] {
    if (!this.rig) return this.sent;
    return eventsOf(this.history, 'sent').flatMap(({ message, aside }) =>
      aside === 'preamble' ? [] : [message],
    );
  }

  get isHolding(): boolean {
    const holds = this.script
      .filter(isServiceAction)
      .filter((action) => action.do === 'hold' || (action.do === 'release' && action.count === undefined));
    return (
      !this.isClosed &&
      holds.some((action) => holds.findLast(({ service }) => service === action.service)?.do === 'hold')
    );
  }

  get isStalled(): boolean {
    const turns = this.script.flatMap((action) =>
      action.do === 'stall' || action.do === 'resume' ? [[action.output, action.do] as const] : [],
    );
    return !this.isClosed && [...new Map(turns).values()].includes('stall');
  }

  get session(): Session {
    return this.sessionFor(this.subject);
  }

  /** A session for rerunning this scenario's messages, with the services set up as at the scenario's start. */
  sessionFor(subject: Subject): Session {
    const runner = runnerFor(subject, this.seed, this.settings.timeoutMs);
    const start = this.script.findIndex((action) => !isSceneAction(action));
    const setting = this.script.slice(0, start < 0 ? undefined : start).filter(isSceneAction);
    const given = this.supplied.some(({ generated }) => !generated) ? this.supplied : undefined;
    const session =
      this.sessions.get(runner) ??
      this.newSession(
        runner,
        askingForPartners(
          subject,
          setting.filter((action) => action.do !== 'hold'),
          given,
        ),
      );
    this.sessions.set(runner, session);
    return session;
  }

  /** Chooses the subject. Returns a reason to skip the scenario, if this machine cannot run the subject. */
  use(subject: Subject): string | undefined {
    if (this.script.length > 0)
      this.refuse('the stage must be chosen before anything is done to it', 'Move this step up.');
    this.chosen = subject;
    forgetDecisions();
    this.text.markAsSetup();
    this.record({ subject: subjectRecord(subject) });
    return whyUnavailable(subject);
  }

  async act(action: Action): Promise<void> {
    if (this.isClosed)
      this.refuse(
        'the input of the stage is already closed',
        'Make this a When step, and move it before "upstream closes".',
      );
    if (isServiceAction(action)) this.requireService(action.service);
    if (isSceneAction(action) && !this.hasStarted) this.text.markAsSetup();
    this.text.markScripted();
    // A session's runs send what the named inputs had been sent when it was made.
    if (action.do === 'send' && action.messages.some(({ input }) => input !== undefined))
      this.sessions.clear();
    // A row that a step has accounted for is an output of that turn, and an update of it is one of the next.
    const { start, end } = this.ports.received;
    if (this.contract.query && end > start) await this.perform({ do: 'keep-rows' });
    for (const port of Object.values(this.ports)) port.nextTurn();
    await this.perform(action);
  }

  /** What a `Then` does first: closes the input if nothing more is to be done, or else waits for what it expects. */
  async settle(wait?: Awaited | 'exit' | { quietMs: number }): Promise<History> {
    if (this.isClosed) return this.history;
    const awaitsPanes = wait !== 'exit' && this.text.awaitsPanes && !this.contract.inapplicable?.streaming;
    if (!this.text.hasLaterAction && !awaitsPanes) await this.perform({ do: 'close' });
    else if (typeof wait === 'object' && 'quietMs' in wait)
      await this.perform({ do: 'quiet', ms: wait.quietMs });
    else if (wait) await this.perform({ do: 'await', until: wait });
    await this.runner.diagnose(this.history);
    return this.history;
  }

  /** For a `Then` that must look while the input is open, even if nothing more is to be done. */
  wait(action: Extract<Action, { do: 'await' | 'quiet' }>): Promise<void> {
    return this.perform(action);
  }

  /** How a table of the live stage differs from these rows. */
  compareTable(table: Table): Promise<RowDifference> {
    return (this.rig as ScenarioRig | JobRig).databases.compare(table);
  }

  async stop(): Promise<void> {
    await this.rig?.stop();
    if (this.history.caveats.length > 0) this.record({ notes: this.history.caveats });
  }

  record(record: StepRecord): void {
    this.onRecord(hideInRecord(record, this.chosen?.contract));
  }

  /** Takes over what this scenario recorded when it was performed early. Secrets were hidden then. */
  adopt(records: readonly StepRecord[]): void {
    for (const record of records) this.onRecord(record);
  }

  /** Text that may go in a report. */
  hideSecrets(text: string): string {
    return hideInText(text, this.chosen?.contract);
  }

  /** Marks the scenario as skipped. Cucumber runs nothing after a skipped step, so only the last step returns 'skipped'. */
  skipAsWaived(reason: string): 'skipped' | undefined {
    this.waived = reason;
    return this.text.step === this.text.pickle.steps.at(-1) ? 'skipped' : undefined;
  }

  requireService(name: string): void {
    const names = this.contract.services.map((service) => service.name);
    if (names.includes(name)) return;
    const remedy = names.length > 0 ? suggest(name, names) : 'Add it under "services" in the contract.';
    this.refuse(`the contract of "${this.subject.name}" names no service "${name}"`, remedy);
  }

  refuse(problem: string, remedy: string): never {
    throw new SetupError(problem, remedy, this.text.location);
  }

  /** Records and performs an action. Unlike `act`, this starts no new turn. */
  async perform(action: Action): Promise<void> {
    if (this.replaying)
      this.refuse(
        'after a replay, only the laws that need one pass can be asked for',
        'Use a step such as: Then no message is lost',
      );
    this.script.push(action);
    if (this.rig) await this.rig.perform(action);
    else await this.startRig();
    while (this.rig?.wasHasty) {
      await this.rig.stop();
      await this.startRig();
    }
  }

  protected openRig(): Promise<ScenarioRig> {
    return this.runner.openRig();
  }

  protected newSession(runner: Runner, setting: Setting): Session {
    return new Session(runner, setting);
  }

  /** Performs the script so far in a fresh process. */
  private async startRig(): Promise<void> {
    this.hasImplicitChecksRun = false;
    this.rig = this.text.says('runsJobs') ? new JobRig(this.runner) : await this.openRig();
    if (this.text.says('cutsBroker')) await this.rig.perform({ do: 'relay' });
    if (this.text.says('usesTables')) await this.rig.perform({ do: 'watch-tables' });
    for (const action of this.script) await this.rig.perform(action);
  }
}
