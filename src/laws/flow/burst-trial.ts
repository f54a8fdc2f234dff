import { whyUngauged } from '../../contract/promises/intake.ts';
import type { Fact, Finding } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import {
  badEnding,
  emittedBy,
  eventsOf,
  type Gauged,
  type History,
  messagesOf,
} from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { unknown } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { asModels, burstOf } from '../../generate/corpus/burst.ts';
import { lostWhileHeld } from '../../judge/checks/flow/intake.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { type BurstModel, isHealthy, modelOf } from './burst-model.ts';

/** One way to block a stage while it is sent a burst. */
export interface BurstTrial {
  count: number;
  facts?: Fact[];
  script(burst: Message[]): Script;
  /** Checks the measurement that was taken while the stage was blocked. */
  check(gauged: Gauged, history: History, burst: Message[]): Finding[] | Promise<Finding[]>;
  /** Why a run with no finding is still no pass. */
  doubt?(gauged: Gauged): string | undefined;
  /** What a pass rests on. */
  note(gauged: Gauged): string;
}

interface BurstLaw {
  law: 'back-pressure' | 'buffers' | 'pulls';
  /** How long to make each message. */
  bytes: number;
  /** Returns the trial, or why this model is unsuitable. */
  plan(model: BurstModel): BurstTrial | string | Promise<BurstTrial | string>;
}

/** Below the 64 KB at which some readers give up. */
export const LARGE_BYTES = 48 * 1024;
const MOST = { models: 3, messages: 200_000, bytes: 512 * 2 ** 20 };

/**
 * Sends a burst of similar messages to a blocked stage. Shrinking works on the one message that they are
 * modelled on.
 */
export async function tryBurst(session: Session, valid: JsonMessage[], law: BurstLaw): Promise<Verdict> {
  let whyNot = whyUngauged(session.firstStage, law.law === 'buffers' ? 'at least' : 'at most');
  if (whyNot) return unknown(whyNot);
  let held: Verdict | undefined;
  const experiment: Experiment = async ([message]) => {
    const model = await modelOf(session, message as JsonMessage, law.bytes);
    const trial = model ? await law.plan(model) : 'it takes a message that comes out each time it is sent';
    const nothing = (reason: string): Awaited<ReturnType<Experiment>> => {
      whyNot ??= reason;
      return { findings: [], history: { events: [], log: [], caveats: [] } };
    };
    if (!model || typeof trial === 'string') return nothing(trial as string);
    if (trial.count > MOST.messages || trial.count * model.message.bytes.length > MOST.bytes)
      return nothing(`it would take ${trial.count} messages of ${model.message.bytes.length} bytes`);

    const burst = burstOf(session.contract, model.message, trial.count);
    const history = await session.afresh([...session.setting, ...trial.script(burst), { do: 'close' }]);
    const [gauged] = eventsOf(history, 'gauged');
    const seen = gauged ? await trial.check(gauged, history, burst) : [];
    const findings = await causedByBlocking(session, { law: law.law, burst, model, history }, seen);
    if (!findings) return nothing('a burst does not come through even when nothing holds it up');
    const doubt = gauged?.hasBegun ? trial.doubt?.(gauged) : 'it did nothing until it was let go';
    if (findings.length === 0 && doubt) return nothing(doubt);
    if (gauged) held = { cases: trial.count, faults: [], note: trial.note(gauged) + refusalNote(gauged) };
    const events = history.events.filter(
      ({ type }) => type !== 'sent' && type !== 'received' && type !== 'emitted',
    );
    const burstFact = `${trial.count} like the input, of ${model.message.bytes.length} bytes each`;
    return {
      findings: findings.map((each) => ({
        ...each,
        facts: [['burst', burstFact], ...(trial.facts ?? []), ...each.facts],
      })),
      history: { ...history, events },
    };
  };
  const { productive } = await baselineOf(session, valid);
  for (const message of asModels(session.contract, productive).slice(0, MOST.models)) {
    const faults = await investigate(session, experiment, [message]);
    if (faults.length > 0) return { cases: held?.cases ?? 1, faults };
    if (held) return held;
  }
  return unknown(whyNot ?? 'it takes a message that comes out');
}

/**
 * The findings, and any loss, that come from blocking the stage. Undefined if the burst also fails with nothing
 * blocked. A stage that drops messages when it is full may do so unblocked too, but would not drop exactly the
 * same ones.
 */
async function causedByBlocking(
  session: Session,
  {
    law,
    burst,
    model,
    history,
  }: { law: BurstLaw['law']; burst: Message[]; model: BurstModel; history: History },
  findings: Finding[],
): Promise<Finding[] | undefined> {
  const lossesIn = (run: History): Finding[] =>
    judgeRun(run, session.subject).filter((each) => each.law === 'no-loss');
  const countOf = (run: History): number => messagesOf(run, 'received').length + emittedBy(run).length;
  const due = Math.floor(burst.length * [...model.outputs.values()].reduce((sum, { each }) => sum + each, 0));
  // Upstream does not send again what was refused.
  const isAllExpected = !eventsOf(history, 'gauged').some(({ refused }) => refused > 0);
  const losses = isAllExpected ? lossesIn(history) : [];
  const isShort = isAllExpected && countOf(history) < due;
  if (findings.length === 0 && losses.length === 0 && !isShort) return [];
  const usual = await session.run(burst);
  const lost = [lostWhileHeld(law, countOf(history), Math.max(due, countOf(usual)), losses[0])];
  // A filter or an expand has no fixed count of outputs, so the unblocked run is the measure.
  if (isHealthy(session, usual))
    return losses.length > 0 || (isShort && countOf(history) < countOf(usual))
      ? [...lost, ...findings]
      : findings;
  if (!isAllExpected) return findings;
  const usualVictims = new Set(lossesIn(usual).flatMap(({ suspects }) => suspects));
  const isDifferent = losses.some(({ suspects }) => suspects.some((each) => !usualVictims.has(each)));
  return isDifferent && !badEnding(usual) ? lost : undefined;
}

function refusalNote({ refused }: Gauged): string {
  return refused > 0
    ? ` It refused ${refused}, which upstream does not send again, so loss was not judged.`
    : '';
}
