import { SetupError } from '../../contract/files/setup-error.ts';
import { isToDownstream } from '../../contract/graphs/graph.ts';
import { badEnding, type Event, type History } from '../../core/script/history.ts';
import type { JobAction, JobRun } from '../../core/script/job.ts';
import { type Action, isServiceAction } from '../../core/script/script.ts';
import type { RunDatabases } from '../../rig/databases/run-databases.ts';
import type { Runner } from '../running/runner.ts';
import { Workspace } from './workspace.ts';

/** Between runs there is nothing to wait for. */
const WAITS: Action['do'][] = ['await', 'pause', 'quiet', 'snapshot', 'close', 'await-table', 'keep-rows'];

/**
 * Performs a script in which batch jobs run more than once. `history` has the calls of all runs, and the latest
 * outputs.
 */
export class JobRig {
  readonly wasHasty = false;
  readonly runs: JobRun[] = [];
  history: History = { events: [], log: [], caveats: [] };
  private readonly workspace: Workspace;
  private readonly sending: Action[] = [];
  /** The tables to fill before the next run, and before no later one. */
  private readonly fills: Action[] = [];

  constructor(private readonly runner: Runner) {
    this.workspace = new Workspace(runner);
  }

  get databases(): RunDatabases {
    return this.workspace.databases as RunDatabases;
  }

  async perform(action: Action): Promise<void> {
    const hasRun = this.runs.length > 0;
    if (action.do === 'job') return this.run(action);
    if (isServiceAction(action) && action.do !== 'hold') return this.workspace.services.apply(action);
    if (action.do === 'watch-tables') return;
    if (action.do === 'fill') this.fills.push(action);
    else if (action.do === 'send' || action.do === 'write') {
      if (hasRun)
        throw new SetupError(
          'each run of the job has the same input',
          'Send everything before its first run.',
        );
      this.sending.push(action);
    } else if (!WAITS.includes(action.do))
      throw new SetupError(
        'this step acts during a run, and each run of the job here is one step',
        'Use a step such as: When the job is killed after reading 2 messages',
      );
    else if (!hasRun)
      throw new SetupError('the job has not run yet', 'Put "When the job runs" before this step.');
  }

  stop(): Promise<void> {
    return this.workspace.clear();
  }

  private async run(action: JobAction): Promise<void> {
    const run = await this.workspace.run([...this.fills.splice(0), ...this.sending], action);
    const isCall = ({ type }: Event): boolean => type === 'requested' || type === 'answered';
    const events = [
      ...this.history.events.filter(isCall).map((each) => ({ ...each, at: undefined })),
      ...this.eventsOf(run),
    ];
    this.history = { ...run.history, events, log: [...this.history.log, ...run.history.log] };
    this.runs.push(run);
  }

  /** After a failure, the jobs that never started still have their old output files, which downstream would read. */
  private eventsOf({ history, outputs }: JobRun): Event[] {
    if (!badEnding(history)) return history.events;
    const { edges } = this.runner.subject;
    const unread = outputs.flatMap(({ stage, port, messages }): Event[] => {
      const edge = edges.findIndex(
        (each) => each.from === stage && each.port === port && isToDownstream(each),
      );
      const hasRun = history.events.some((event) => event.type === 'exited' && event.stage === stage);
      return edge < 0 || hasRun
        ? []
        : messages.map((message) => ({ type: 'received', stage, edge, message }));
    });
    return [...history.events, ...unread];
  }
}
