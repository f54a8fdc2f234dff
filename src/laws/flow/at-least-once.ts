import { traitsOf } from '../../contract/ports/wiring.ts';
import { allowanceOf, whyUnfelt } from '../../contract/promises/intake.ts';
import { canWithhold, whyNoCut, whyNoRestart } from '../../contract/promises/recovery.ts';
import { counted } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { eventsOf } from '../../core/script/history.ts';
import type { Verdict } from '../../core/verdict.ts';
import { noteOf, nothingGetsThrough, unknown } from '../../core/verdict.ts';
import type { EarlyRun } from '../../engine/early/early-runs.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import type { Traffic } from '../../engine/traffic.ts';
import { burstOf, padded } from '../../generate/corpus/burst.ts';
import { wasIdle, wasKilled } from '../../judge/checks/flow/recovery.ts';
import { SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { DURATION } from '../params.ts';
import { LARGE_BYTES } from './burst-trial.ts';
import {
  cutFromDatabase,
  hasDatabaseServer,
  isRestartableSink,
  killInStatement,
  needsWriteLock,
  repeatAfterKill,
} from './database-trials.ts';
import { DisturbedRuns, type DisturbedTrial, type TrialResult } from './disturbed-runs.ts';
import {
  earlyInterruption,
  type InterruptionPoint,
  interrupt,
  interruptionPoints,
  MESSAGES,
  TOO_QUICK,
} from './interruptions.ts';
import {
  cutOff,
  killedAt,
  killedInLongCall,
  killedInLongWrite,
  killedOnAcknowledgement,
  mayAutoCommit,
  whyNotHeldUp,
} from './kill-trials.ts';

/** One way to lose a message. `run` gives nothing if it never caught the stage in the middle of work. */
interface Attempt {
  how: 'kill' | 'kill after a long hold' | 'cut';
  run(): Promise<TrialResult | undefined>;
  /** Absent where the attempt is seldom made, or an early run would prove nothing. */
  plan?(): Promise<EarlyRun[]>;
}

export const atLeastOnce = defineLaw({
  name: 'at-least-once',
  about: `
    Killed with SIGKILL and restarted, the stage loses nothing, and leaves nothing unacknowledged. The kills come at
    seeded points: while a call is held, just as it is answered, and after an output. On a broker, the stage is also
    watched, and killed if it acknowledges a message before the output is written. A call, and on Kafka an output, is
    held for longer than auto-commit takes. The stage is also cut off from its broker, and may then reconnect or exit;
    one that exits is restarted. A message in the error store is not lost. Repeats are allowed, and counted.

    On Postgres, the stage is also killed while a statement is held, and cut off from the server. A sink is sent its
    messages again after a kill, and must not crash, add a row or change one.

    \`redelivery\` is how long what a dead copy held may take to be given out again, where that is not the transport's
    default. Unknown on a transport that keeps nothing, and where the stage is always done before the kill. There is
    no cut on Kafka or over TLS.

    On standard input, the restarted stage is sent each message that has had no answer. A restart keeps
    \`\${run.dir}\`, and \`setup\` is not run again. Each kill takes as long as the real redelivery, so set
    that low in the stage under test. On Kafka there is no need, since stagecheck ends the dead sessions.

    Limits: a container cannot be frozen, so a short gap between its acknowledgement and its output may be
    missed. Over TLS, no output is held up and RabbitMQ's acknowledgements are not seen. A \`stateful\`
    filter or expand is blamed only if a message gives nothing at all. The report says what could not be
    tried.`,
  promise: 'required',
  params: {
    properties: {
      redelivery: {
        ...DURATION,
        description:
          'How long what a dead copy held may take to be given out again, such as 60s. Default: that of the transport.',
        'x-tighter': 'lower',
      },
    },
  },
  applies: [TRACEABLE, SINGLE_STAGE],
  title: 'A kill or a cut loses nothing',
  sentence: 'a kill in the middle of work loses nothing',
  async earlyRuns(session, { valid }) {
    if (whyNoRestart(session.firstStage)) return [];
    return DisturbedRuns.early(session, valid, (trials) =>
      attemptsOn(trials).flatMap(({ plan }) => plan ?? []),
    );
  },
  judge: judgeKills,
});

export function judgeKills(session: Session, { valid }: Traffic): Promise<Verdict> {
  return session.remember('at-least-once', valid, async () => {
    const stage = session.firstStage;
    const reason = whyNoRestart(stage);
    if (reason) return unknown(reason);
    const trials = await DisturbedRuns.on(session, valid);
    if (trials.pool.length === 0) return nothingGetsThrough();
    const done: Attempt['how'][] = [];
    const cuts = (): number => done.filter((how) => how === 'cut').length;
    const account = (): string =>
      `${counted(done.length - cuts(), 'kill')} and ${counted(cuts(), 'cut')} in the middle of work: ${trials.account}`;
    const repeat = isRestartableSink(stage) ? await repeatAfterKill(trials, 'at-least-once') : undefined;
    if (repeat?.faults.length) return { cases: trials.cases, faults: repeat.faults };
    for (const { how, run } of [...databaseAttempts(trials), ...attemptsOn(trials)]) {
      const outcome = await run();
      if (outcome) done.push(how);
      if (outcome?.faults.length) return { cases: trials.cases, faults: outcome.faults, note: account() };
    }
    if (mayAutoCommit(stage) && !done.includes('kill after a long hold')) return unknown(whyNotHeldUp(stage));
    if (done.length === cuts()) return unknown(TOO_QUICK);
    const whyUncut =
      whyNoCut(stage) ??
      'it was idle by then, or did not connect through the relay (TLS, or an address of its own)';
    return {
      cases: trials.cases,
      faults: [],
      note: noteOf([account(), cuts() === 0 && `It was not cut off: ${whyUncut}.`]),
    };
  });
}

function databaseAttempts(trials: DisturbedRuns): Attempt[] {
  const held: Attempt = { how: 'kill after a long hold', run: () => killInStatement(trials) };
  if (hasDatabaseServer(trials.stage)) return [held, { how: 'cut', run: () => cutFromDatabase(trials) }];
  return needsWriteLock(trials.stage) ? [held] : [];
}

/** The likeliest first, since the first loss ends the law. */
function attemptsOn(trials: DisturbedRuns): Attempt[] {
  const { stage, probe } = trials;
  const { broker, acknowledges } = traitsOf(stage.wiring.input) ?? {};
  const [first, ...others] = interruptionPoints(trials, ['call', 'answer', 'output']) as [InterruptionPoint];
  const kill = (point: InterruptionPoint): Attempt => attemptAt(trials, point, 'kill', killedAt);
  const cut = attemptAt(trials, first, 'cut', cutOff);
  const rest = [...others.map(kill), ...(whyNoCut(stage) ? [] : [cut])];
  if (!broker || !acknowledges) return [kill(first), ...rest];
  return [
    ...(probe ? longCall(trials, first, kill(first)) : []),
    watch(trials),
    ...(mayAutoCommit(stage) ? longWrite(trials) : []),
    ...rest,
  ];
}

function attemptAt(
  trials: DisturbedRuns,
  point: InterruptionPoint,
  how: Attempt['how'],
  trialOf: (trials: DisturbedRuns, point: InterruptionPoint) => DisturbedTrial,
): Attempt {
  const interruption = { point, trialAt: (when: InterruptionPoint) => trialOf(trials, when) };
  return {
    how,
    run: () => interrupt(trials, interruption),
    plan: () =>
      earlyInterruption(trials, interruption, how === 'kill after a long hold' ? 'idle' : undefined),
  };
}

/** A stage that does not wait so long for an answer is killed in a short call instead. */
function longCall(trials: DisturbedRuns, point: InterruptionPoint, shortCall: Attempt): Attempt[] {
  const long = attemptAt(trials, point, 'kill after a long hold', killedInLongCall);
  let outcome: TrialResult | undefined;
  return [
    { ...long, run: async () => (outcome = await long.run()) },
    { how: shortCall.how, run: async () => (outcome ? undefined : shortCall.run()) },
  ];
}

function watch(trials: DisturbedRuns): Attempt {
  const [trial, messages] = [killedOnAcknowledgement(trials), trials.pool.slice(0, MESSAGES.few)];
  async function run(): Promise<TrialResult | undefined> {
    const outcome = await trials.run(trial, messages);
    return wasKilled(outcome.history) ? outcome : undefined;
  }
  return { how: 'kill', run, plan: () => trials.earlyRuns(trial, messages, 'delicate') };
}

function longWrite(trials: DisturbedRuns): Attempt[] {
  const isRelayed = canWithhold(traitsOf(trials.stage.wiring.output));
  const messages = isRelayed ? trials.pool.slice(0, MESSAGES.few) : enoughToBlock(trials);
  if (!messages) return [];
  const trial = killedInLongWrite(trials, isRelayed ? 'relay' : 'stall');
  async function run(): Promise<TrialResult | undefined> {
    const outcome = await trials.run(trial, messages as Message[]);
    const { history, faults, isVoid } = outcome;
    const wasHeld = isRelayed
      ? eventsOf(history, 'withheld').length > 0
      : faults.length > 0 || !wasIdle(history);
    return wasHeld && !isVoid ? outcome : undefined;
  }
  // Only the relay shows when an output is held. A stall could begin and end before a starved stage has written.
  const plan = isRelayed ? () => trials.earlyRuns(trial, messages, 'idle') : undefined;
  return [{ how: 'kill after a long hold', run, plan }];
}

/** Messages whose outputs a stalled consumer cannot take, so that they are still the stage's when it dies. */
function enoughToBlock({ session, stage, pool }: DisturbedRuns): Message[] | undefined {
  const { output } = stage.wiring;
  // What a socket has accepted reaches its consumer even after a kill. A database has its own attempts.
  if (traitsOf(output) || output.query || whyUnfelt(stage, output)) return undefined;
  const { bytes } = allowanceOf(output);
  const lengthened = (message: Message): Message =>
    padded(session.contract, message as JsonMessage, LARGE_BYTES);
  const model = lengthened(pool[0] as Message);
  const count = Math.ceil(bytes / model.bytes.length) + 1;
  if (count <= pool.length) return pool.slice(0, count).map(lengthened);
  return count <= MESSAGES.many ? burstOf(session.contract, model, count) : undefined;
}
