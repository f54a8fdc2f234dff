// What `at-least-once` and `deduplicates` try on a stage that has a database.

import { DATABASE } from '../../contract/databases/settings.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import { isBatchJob } from '../../contract/promises/batch-job.ts';
import type { LawName } from '../../contract/promises/names.ts';
import { whyNoRestart } from '../../contract/promises/recovery.ts';
import type { Stage } from '../../contract/stage.ts';
import { counted, type Fact, type Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, describeExit, eventsOf, type History, messagesOf } from '../../core/script/history.ts';
import { type Action, type Script, send } from '../../core/script/script.ts';
import { nextSecondAfter } from '../../engine/baseline/noise.ts';
import { unmatchedOutputs } from '../../judge/checks/comparison/contrast.ts';
import { checkRecovery, gaveUpBeforeKill, wasIdle } from '../../judge/checks/flow/recovery.ts';
import type { DisturbedRuns, DisturbedTrial, TrialResult } from './disturbed-runs.ts';
import { MESSAGES } from './interruptions.ts';
import { ACKNOWLEDGES_EARLY, awaitTimer, CUT_MS, KILL, mayAutoCommit, RESTART } from './kill-trials.ts';
import { awaitBriefly, outputsIn } from './side-effects.ts';

const NO_UPSERT =
  'Its insert is no upsert, or it knows repeats only in memory. Give the table a unique key, and use "on conflict". If repeated rows are meant, write "select distinct" in the query.';
const ADDS_AGAIN =
  'Its update adds to what is there. Set the value, or record the id in the same transaction.';
const IGNORES_FAILED_STATEMENTS =
  'A statement that failed is logged or ignored, and its message is done with all the same. Reconnect and try again, or exit.';
/** Lets the stage acknowledge what it has written, and later take what it is sent. */
const AT_REST: Action = { do: 'quiet', ms: 50 };

/** Whether its outputs are rows, and it can be sent a message again after a restart. */
export function isRestartableSink(stage: Stage): boolean {
  return stage.wiring.output.query !== undefined && !isBatchJob(stage) && !whyNoRestart(stage);
}

/** Whether its statements can be held, and its connections cut, once it has begun to work. */
export function hasDatabaseServer(stage: Stage): boolean {
  return stage.database?.engine === 'postgres' && !isBatchJob(stage);
}

/**
 * SQLite is held by taking its write lock, which a stage may rightly not expect. So that is done only to a sink, and where
 * nothing else could show auto-commit.
 */
export function needsWriteLock(stage: Stage): boolean {
  return stage.database?.engine === 'sqlite' && isRestartableSink(stage) && mayAutoCommit(stage);
}

/**
 * A kill between a commit and its acknowledgement brings the message again, to a process that remembers nothing. That
 * moment is too short to aim at, so the repeat is sent. No consumer follows a table, so a second row is a fault.
 */
export async function repeatAfterKill(trials: DisturbedRuns, law: LawName): Promise<TrialResult> {
  const { session } = trials;
  const sample = sampleOf(trials);
  // A column such as "updated_at" changes by itself, and is no sign of a repeat.
  await session.run(sample);
  await nextSecondAfter(Date.now());
  await session.noise.probe(session.batch(sample));
  const story = 'Killed, restarted and sent again what it had written';
  const trial: DisturbedTrial = (messages, usual) => ({
    script: [
      send(messages),
      awaitBriefly(session, { of: 'received', count: outputsIn(usual) }),
      AT_REST,
      KILL,
      { do: 'restart' },
      send(messages),
      AT_REST,
      { do: 'close' },
    ],
    judge(history, tally) {
      const blame = (kind: string, what: string, cause: string, facts: Fact[] = []): Finding[] => [
        { law, kind, summary: `${story}, the stage ${what}.`, facts, cause, suspects: tally.repeated },
      ];
      const ending = badEnding(history);
      if (ending?.type === 'exited') return blame('crash', describeExit(ending), NO_UPSERT);
      const rows = (run: History): Message[] => messagesOf(run, 'received');
      const [[once], [twice]] = unmatchedOutputs(
        rows(usual),
        rows(history),
        session.contract,
        session.noise.ignoredBy(law),
      );
      if (tally.repeated.length > 0)
        return blame(
          'repeated',
          `left ${counted(rows(history).length, 'row')}, not ${rows(usual).length}`,
          NO_UPSERT,
        );
      if (eventsOf(history, 'stored').length > eventsOf(usual, 'stored').length)
        return blame('stored', 'put a repeat in the error store', NO_UPSERT);
      // Work that the kill cut short may rightly leave another row, as with a gap in a sequence.
      if (once && twice && !session.noise.isPervasive && rowsBeforeKill(history) >= outputsIn(usual))
        return blame('changed', 'changed a row', ADDS_AGAIN, [
          ['sent once', once.bytes.toString()],
          ['sent twice', twice.bytes.toString()],
        ]);
      return law === 'at-least-once'
        ? checkRecovery(history, tally, { law, story, causeOfLoss: ACKNOWLEDGES_EARLY })
        : [];
    },
  });
  return trials.run(trial, sample);
}

/** The statement is held for long enough that a timer would acknowledge its message. Undefined if no work was left. */
export async function killInStatement(trials: DisturbedRuns): Promise<TrialResult | undefined> {
  const story = 'Killed while it waited for its database, and restarted';
  const setOff = (fault: string): Action => ({ do: 'fault', resource: DATABASE, fault });
  const timer = traitsOf(trials.stage.wiring.input)?.acknowledges ? [awaitTimer(trials.stage)] : [];
  const trial = afterFirstMessage(trials, story, ACKNOWLEDGES_EARLY, (rest) => [
    setOff('held'),
    send(rest),
    AT_REST,
    ...timer,
    KILL,
    setOff('released'),
    ...RESTART,
  ]);
  const outcome = await trials.run(
    (...given) => ({ ...trial(...given), isVoid: gaveUpBeforeKill }),
    sampleOf(trials),
  );
  return outcome.faults.length > 0 || !(outcome.isVoid || wasIdle(outcome.history)) ? outcome : undefined;
}

/** Undefined if the stage had no connection to cut. */
export async function cutFromDatabase(trials: DisturbedRuns): Promise<TrialResult | undefined> {
  const story = 'Cut off from its database and let in again';
  const trial = afterFirstMessage(trials, story, IGNORES_FAILED_STATEMENTS, (rest) => [
    { do: 'cut', from: 'database' },
    send(rest),
    { do: 'quiet', ms: CUT_MS },
    { do: 'reconnect' },
    { do: 'close' },
  ]);
  const outcome = await trials.run(trial, sampleOf(trials));
  const wasCut = eventsOf(outcome.history, 'cut').some(({ connections }) => connections > 0);
  return outcome.faults.length > 0 || wasCut ? outcome : undefined;
}

/** The first message shows that the stage is up and connected. `disturb` sends the rest. */
function afterFirstMessage(
  trials: DisturbedRuns,
  story: string,
  causeOfLoss: string,
  disturb: (rest: Message[]) => Script,
): DisturbedTrial {
  return (messages) => ({
    script: [
      send(messages.slice(0, 1)),
      awaitBriefly(trials.session, { of: 'received', count: 1 }),
      AT_REST,
      ...disturb(messages.slice(1)),
    ],
    judge: (history, tally) => checkRecovery(history, tally, { law: 'at-least-once', story, causeOfLoss }),
  });
}

function sampleOf({ pool }: DisturbedRuns): Message[] {
  return pool.slice(0, MESSAGES.few);
}

function rowsBeforeKill({ events }: History): number {
  const kill = events.findIndex(({ type }) => type === 'signalled');
  return events.slice(0, kill).filter(({ type }) => type === 'received' || type === 'withdrawn').length;
}
