import { isContained, type Stage } from '../../contract/stage.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, eventsOf, type History } from '../../core/script/history.ts';
import type { InjectedFailure, JobRun } from '../../core/script/job.ts';
import { BLOCK_BYTES } from '../../engine/jobs/failure-injection.ts';
import { linesIn } from '../../engine/jobs/folder.ts';
import type { Session } from '../../engine/session.ts';
import { randomOf } from '../../generate/values/random.ts';
import { findEngine } from '../../rig/containers/engine.ts';
import { cleanRun, inOneFolder } from './job-runs.ts';
import { discrepancyIn } from './results.ts';

/**
 * A way to make a job fail. The point is a share of the work, so that the plan still applies when the input is
 * shrunk.
 */
export interface FailurePlan {
  stage: number;
  at: Exclude<InjectedFailure['at'], 'open-gate'>;
  service?: string;
  share: number;
  /** The run that fails comes after one that finished. */
  isSecond?: boolean;
}

/** The plans for each job in turn. `write` depends on timing, so it comes last, after the plans that repeat exactly. */
export async function plansFor(
  session: Session,
  messages: Message[],
  isWanted: (stage: Stage) => boolean,
): Promise<FailurePlan[]> {
  const random = randomOf(session.runner.seed);
  const clean = await cleanRun(session, messages);
  const plans: FailurePlan[] = [];
  for (const { stage } of clean.turns) {
    const job = session.subject.stages[stage] as Stage;
    const { services, errors } = job.contract;
    const inBothHalves = (at: FailurePlan['at'], service?: string): FailurePlan[] =>
      [0, 0.5].map((half) => ({ stage, at, service, share: half + random.below(500) / 1000 }));
    const own: FailurePlan[] = [
      ...services.flatMap(({ name }) => [
        ...inBothHalves('call', name),
        // With any other policy the job goes on, and has not failed.
        ...((errors?.exhausted ?? 'exit') === 'exit' ? inBothHalves('outage', name).slice(0, 1) : []),
      ]),
      ...inBothHalves('input'),
      ...(isContained(job.command) ? [] : inBothHalves('disk')),
      { stage, at: 'write', share: 0 },
    ];
    if (!isWanted(job)) continue;
    const canGate = await takesInputFromPipe(session, messages, stage);
    plans.push(...own.filter(({ at }) => at !== 'input' || canGate));
  }
  return plans;
}

/**
 * Whether the job works on a named pipe. One that seeks, asks for the size or reads twice does not, which is no
 * fault.
 */
function takesInputFromPipe(session: Session, messages: Message[], stage: number): Promise<boolean> {
  return session.remember('job on a pipe', [stage, messages], async () => {
    const { command } = session.subject.stages[stage] as Stage;
    // No pipe leads into a virtual machine.
    if (isContained(command) && (await findEngine()).isInVirtualMachine) return false;
    const piped = await inOneFolder(session, messages, (run) =>
      run({ injection: { stage, at: 'open-gate' } }),
    );
    const clean = await cleanRun(session, messages);
    const calls = ({ history }: JobRun): number => eventsOf(history, 'requested').length;
    if (badEnding(piped.history) || calls(piped) !== calls(clean)) return false;
    return !(await discrepancyIn(session, messages, [clean, piped], ['', '']));
  });
}

/** Undefined if the job never does what the plan would interrupt. */
export function injectionOf(
  { stage, at, service = '', share }: FailurePlan,
  clean: JobRun,
): InjectedFailure | undefined {
  const turn = clean.turns.find((each) => each.stage === stage);
  if (!turn) return undefined;
  const nth = (count: number): number => 1 + Math.floor(share * count);
  if (at === 'write') return { stage, at };
  if (at === 'input') return { stage, at, lines: nth(linesIn(turn.found.get(turn.input)).length) };
  if (at === 'disk') {
    const sizes = clean.outputs.map(
      (file) => (file.stage === stage && turn.left.get(file.name)?.length) || 0,
    );
    const longest = Math.max(0, ...sizes);
    return longest > 0
      ? { stage, at, bytes: BLOCK_BYTES * Math.floor((share * longest) / BLOCK_BYTES) }
      : undefined;
  }
  const count = callsDuring(clean.history, stage).filter((name) => name === service).length;
  return count > 0 ? { stage, at, service, call: nth(count) } : undefined;
}

/** A batch job starts once the stages before it have exited. */
function callsDuring({ events }: History, stage: number): string[] {
  const end = events.findIndex((event) => event.type === 'exited' && event.stage === stage);
  const start = events.slice(0, end).findLastIndex(({ type }) => type === 'exited');
  return events.slice(start + 1, end).flatMap((event) => (event.type === 'requested' ? [event.service] : []));
}
