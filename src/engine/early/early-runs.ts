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
import { type History, msPerMessageIn } from '../../core/script/history.ts';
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
  /**
   * `idle`: it spends seconds waiting for a timer, so it starts at once and takes no other run's turn. `delicate`: it
   * looks for a race that a busy machine could hide, so it has only idle runs beside it.
   */
  timing?: 'idle' | 'delicate';
}

/** Twice the cores, since a start is partly waiting. The waits of a run allow for a start that takes twice as long. */
export const MOST_AT_ONCE = Math.min(8, 2 * availableParallelism());
const MOST_IDLE_AT_ONCE = 6;
/** Messages that keep a stage busy for so long, and for longer than two starts, are worth a process of their own. */
const LONG_WORK_MS = 1000;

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
  const perform = scheduler(runner);
  const messageMs = msPerMessageIn(baseline);
  const isLong = (script: Script): boolean =>
    mayOverlap(subject) && messageMs * messageCountOf(script) > Math.max(LONG_WORK_MS, 2 * runner.startMs);
  const histories = new Map<Script, Promise<History | undefined>>();
  const processes = intoProcesses(runs, attribution !== undefined, allowsReuse(subject), isLong);
  // A long run that started last would end long after the others.
  const isLongRun = ({ scripts }: EarlyRun): number => Number(isLong(scripts.flat()));
  const finished = processes
    .toSorted((a, b) => isLongRun(b) - isLongRun(a))
    .map((run) => {
      const { scripts } = run;
      const parts = perform(run).then((history) => {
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

/** Gives a function that performs each run in its turn. All runs must be given to it at once. */
function scheduler(runner: Runner): (run: EarlyRun) => Promise<History | undefined> {
  const oneAtATime = pLimit(1);
  const limits = mayOverlap(runner.subject)
    ? { busy: pLimit(MOST_AT_ONCE), idle: pLimit(MOST_IDLE_AT_ONCE), delicate: oneAtATime }
    : undefined;
  const busy: Promise<unknown>[] = [];
  return ({ scripts, notBefore = 0, timing }) => {
    const history = (limits?.[timing ?? 'busy'] ?? oneAtATime)(async () => {
      await sleep(Math.max(0, notBefore - Date.now()));
      if (limits && timing === 'delicate') await Promise.allSettled(busy);
      return runner.runEarly(joinScripts(scripts));
    });
    if (!timing) busy.push(history);
    return history;
  };
}

/** Gives each `any` run to the process that has the fewest messages so far, unless the run is a long one. */
function intoProcesses(
  runs: EarlyRun[],
  isShared: boolean,
  isReused: boolean,
  isLong: (script: Script) => boolean,
): EarlyRun[] {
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
    if (host && !isLong(guest.scripts.flat())) {
      host.scripts.push(...guest.scripts);
      host.notBefore = Math.max(host.notBefore ?? 0, guest.notBefore ?? 0);
    } else processes.push({ ...guest, process: 'fresh' });
  }
  return processes;
}
