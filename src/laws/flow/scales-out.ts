import { traitsOf } from '../../contract/ports/wiring.ts';
import { paramsOf } from '../../contract/promises/promises.ts';
import { whyNoRestart } from '../../contract/promises/recovery.ts';
import { whyUnshared } from '../../contract/promises/sharing.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Fault } from '../../core/fault.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import type { Verdict } from '../../core/verdict.ts';
import { nothingGetsThrough, unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import { faultOf } from '../../engine/shrinking/shrink.ts';
import { idleRounds } from '../../judge/checks/flow/sharing.ts';
import { profileOf } from '../../rig/ending/daemon-profile.ts';
import { SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { judgeKills } from './at-least-once.ts';
import { CopyTrials } from './copy-trials.ts';
import { DisturbedRuns, type DisturbedTrial } from './disturbed-runs.ts';

const UNGATED =
  ' With no call to hold, a copy may have had nothing in hand when another joined or it was killed.';
const LENIENT =
  ' Some repeats were not judged: a message had been kept waiting for half its redelivery time.';

type Params = { copies: number };

export const scalesOut = defineLaw<Params>({
  name: 'scales-out',
  about: `
    Copies of the stage on one input lose and repeat nothing: when they start together, when one joins, and when one
    is frozen. Each copy does work while all the others are frozen. When one is killed and restarted, nothing is
    lost, and a message that another copy had in hand is not repeated.

    \`copies\` says how many run together, by default 2. Unknown where copies cannot share the input, or it has fewer
    partitions than that. It takes 3 × \`copies\`² different messages that come out.

    Each copy has its number, from 1, in \`STAGECHECK_COPY\`.`,
  promise: 'required',
  params: {
    properties: {
      copies: {
        description: 'How many run together. Default: 2.',
        type: 'integer',
        minimum: 2,
        maximum: 8,
        default: 2,
        'x-tighter': 'higher',
      },
    },
  },
  applies: [TRACEABLE, SINGLE_STAGE],
  title: 'Copies share the work',
  sentence: 'copies share the work, and lose and repeat nothing',
  async earlyRuns(session, { valid }) {
    const { copies } = paramsOf(session.contract, 'scales-out') as Params;
    if (whyUntried(session.firstStage, copies)) return [];
    return DisturbedRuns.early(session, valid, (trials) => {
      const among = new CopyTrials(trials, copies);
      // With no call to hold and no partitions, copies meet only in a race, which needs the machine to itself.
      if (!trials.probe && !among.partitions) return [];
      const plan = (trial: DisturbedTrial, messages: Message[]) => () =>
        trials.earlyRuns(trial, messages, 'idle');
      return [
        ...[among.together, among.joins, among.dies(2)].map((trial) => plan(trial, among.few)),
        ...(whyUnseen(among, trials.stage, copies) ? [] : [plan(among.slow(false), among.many)]),
      ];
    });
  },
  async judge(session, traffic, { copies }) {
    const stage = session.firstStage;
    const reason = whyUntried(stage, copies);
    if (reason) return unknown(reason);
    const trials = await DisturbedRuns.on(session, traffic.valid);
    if (trials.pool.length === 0) return nothingGetsThrough();
    const among = new CopyTrials(trials, copies);
    const { few, many } = among;
    const verdict = (faults: Fault[]): Verdict => ({
      cases: trials.cases,
      faults,
      note: `Among ${copies} copies: ${trials.account}${among.wasLenient ? LENIENT : ''}${trials.probe ? '' : UNGATED}`,
    });

    for (const trial of [among.together, among.joins]) {
      const { faults } = await trials.run(trial, few);
      if (faults.length > 0) return verdict(faults);
    }

    let unseen = whyUnseen(among, stage, copies);
    if (!unseen) {
      let { faults, history } = await trials.run(among.slow(false), many);
      // A copy may only have been slow to start.
      if (faults.length === 0 && idleRounds(history).length > 0)
        ({ faults, history } = await trials.run(among.slow(true), many));
      const [idle] = idleRounds(history);
      if (faults.length > 0) return verdict(faults);
      if (idle && among.partitions && session.contract.envelope.key)
        unseen = `the keys may have led no message to copy ${idle}`;
      else if (idle) return verdict([idleFault(idle, stage, many, history)]);
    }

    let death = await trials.run(among.dies(2), few);
    // No call was broken off, so the first copy may have taken all the work.
    const hadNoWork = eventsOf(death.history, 'answered').every(({ status }) => status !== 'abandoned');
    if (trials.probe && hadNoWork && death.faults.length === 0) death = await trials.run(among.dies(1), few);
    const { faults } = death;
    const isOfAnyKill =
      faults.some(({ kind }) => kind !== 'repeated') && session.contract.promises.includes('at-least-once');
    if (isOfAnyKill && (await judgeKills(session, traffic)).faults.length > 0)
      return verdict(faults.map((fault) => ({ ...fault, explainedBy: 'at-least-once' })));
    return unseen && faults.length === 0
      ? unknown(`nothing shows that copies share the work: ${unseen}`)
      : verdict(faults);
  },
});

function whyUntried(stage: Stage, copies: number): string | undefined {
  return whyUnshared(stage) ?? whyNoRestart(stage) ?? whyTooFewPartitions(stage, copies);
}

/** Why freezing the copies in turn could not show that each one works. */
function whyUnseen({ many, roundSize }: CopyTrials, stage: Stage, copies: number): string | undefined {
  if (profileOf(stage).flushesAtStop) return 'the stage holds its output back';
  const needed = copies * roundSize;
  return many.length < needed ? `it takes ${needed} different messages that come out` : undefined;
}

function whyTooFewPartitions({ wiring }: Stage, copies: number): string | undefined {
  const { partitions = Infinity } = traitsOf(wiring.input) ?? {};
  return partitions < copies ? `${copies} copies need as many "partitions" on the input` : undefined;
}

function idleFault(copy: number, { timeoutMs }: Stage, messages: Message[], history: History): Fault {
  const finding: Finding = {
    law: 'scales-out',
    kind: 'idle',
    summary: `The copies do not share the work: while the others were frozen, copy ${copy} gave nothing for ${timeoutMs / 1000} s.`,
    facts: [],
    cause: 'One copy holds a lock or an exclusive subscription, and the others only stand by.',
    suspects: [],
  };
  return faultOf({ messages, finding, history }, 'unshrunk');
}
