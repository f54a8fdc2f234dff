// Starts are what a check costs. So the laws say which scripts they will want, and those are run early: several to
// a process, and several processes at once. An early run can only show that all is well. A law that sees anything
// wrong in one runs its scripts again, alone, so a stage is never blamed for our sharing or our overlap.

import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { isBatchJob } from '../../contract/promises/batch-job.ts';
import { numberingOf } from '../../contract/promises/numbering.ts';
import { type Stage, wiresOf } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import type { History } from '../../core/script/history.ts';
import { messageCountOf, type Script } from '../../core/script/script.ts';
import type { Runner } from '../running/runner.ts';
import { attributionFor, isShareable, joinScripts, splitHistory } from './shared-process.ts';

/** Scripts that a law will want. */
export interface EarlyRun {
  scripts: Script[];
  /**
   * `own`: the scripts run in turn, in a process of their own. `fresh`: they are the first in a process, and others
   * may follow. `any`: they may follow others.
   */
  process: 'own' | 'fresh' | 'any';
  /** For a stage that allows `reuse`, the scripts may follow others after all. */
  mayFollowIfReused?: boolean;
  /** By the wall clock. */
  notBefore?: number;
  /** It spends seconds waiting for a timer, so it starts at once and takes no other run's turn. */
  isMostlyIdle?: boolean;
}

/** Twice the cores, since a start is partly waiting. The waits of a run allow for a start that takes twice as long. */
export const MOST_AT_ONCE = Math.min(8, 2 * availableParallelism());
const MOST_IDLE_AT_ONCE = 6;

/** Whether two runs of the subject may be live at once, as far as its stage files say. */
export function mayOverlap({ stages }: Subject): boolean {
  const ownsSomething = (stage: Stage): boolean =>
    Boolean(stage.exclusive || stage.setup || stage.teardown) ||
    hasResources(stage) ||
    wiresOf(stage).some(({ name, group }) => name ?? group);
  return !stages.some(ownsSomething);
}

export function allowsReuse({ stages }: Subject): boolean {
  return stages.every(({ reuse }) => reuse);
}

/** Whether what the subject does with a message should be the same after any number of others. */
export function mayShareProcess({ contract, stages }: Subject): boolean {
  const isStateful = contract.stateful || contract.dropsRepeats || contract.kind === 'aggregate';
  const keepsState = (stage: Stage): boolean =>
    isBatchJob(stage) || Boolean(stage.database) || hasResources(stage);
  return !isStateful && !numberingOf(contract) && !stages.some(keepsState);
}

function hasResources({ resources }: Stage): boolean {
  return Object.keys(resources).length > 0;
}

/** Starts the runs, and gives a promise of each script's history. It is `undefined` if the run did not go well. */
export function startEarlyRuns(
  runner: Runner,
  runs: EarlyRun[],
  baseline: History,
): Map<Script, Promise<History | undefined>> {
  const { subject } = runner;
  const attribution = mayShareProcess(subject) ? attributionFor(baseline, subject.contract) : undefined;
  const limit = pLimit(mayOverlap(subject) ? MOST_AT_ONCE : 1);
  const idleLimit = mayOverlap(subject) ? pLimit(MOST_IDLE_AT_ONCE) : limit;
  const histories = new Map<Script, Promise<History | undefined>>();
  const finished = intoProcesses(runs, attribution !== undefined).map((run) => {
    const { scripts, notBefore = 0, isMostlyIdle } = run;
    const parts = sleep(Math.max(0, notBefore - Date.now())).then(async () => {
      const history = await (isMostlyIdle ? idleLimit : limit)(() => runner.runEarly(joinScripts(scripts)));
      if (!history || !attribution || scripts.length === 1) return [history];
      return splitHistory(history, scripts, subject.contract, attribution);
    });
    for (const [at, script] of scripts.entries())
      histories.set(
        script,
        parts.then((each) => each[at]),
      );
    return parts;
  });
  runner.holdBackOtherRuns(Promise.all(finished));
  return histories;
}

/** Gives each `any` run to the process that has the fewest messages so far. */
function intoProcesses(runs: EarlyRun[], isShared: boolean, isReused: boolean): EarlyRun[] {
  const processes: EarlyRun[] = [];
  const guests: EarlyRun[] = [];
  for (const run of runs.filter(({ scripts }) => scripts.length > 0)) {
    if (!isShared || !run.scripts.every(isShareable))
      processes.push(
        ...run.scripts.map((script): EarlyRun => ({ ...run, scripts: [script], process: 'own' })),
      );
    else if (run.process === 'any' || (isReused && run.mayFollowIfReused))
      guests.push(...run.scripts.map((script) => ({ ...run, scripts: [script] })));
    else processes.push({ ...run, scripts: [...run.scripts] });
  }
  const load = ({ scripts }: EarlyRun): number => messageCountOf(scripts.flat());
  for (const guest of guests) {
    const [host] = processes.filter(({ process }) => process === 'fresh').sort((a, b) => load(a) - load(b));
    if (host) {
      host.scripts.push(...guest.scripts);
      host.notBefore = Math.max(host.notBefore ?? 0, guest.notBefore ?? 0);
    } else processes.push({ ...guest, process: 'fresh' });
  }
  return processes;
}
