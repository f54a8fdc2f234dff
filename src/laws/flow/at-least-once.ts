import { whyNoCut, whyNoRestart } from '../../contract/promises/recovery.ts';
import { counted } from '../../core/finding.ts';
import type { Script } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { nothingGetsThrough, unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import type { Traffic } from '../../engine/traffic.ts';
import { checkRecovery } from '../../judge/checks/flow/recovery.ts';
import { SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { DURATION } from '../params.ts';
import { DisturbedRuns, type DisturbedTrial } from './disturbed-runs.ts';
import { gateAt, type InterruptionPoint, interrupt, interruptionPoints, TOO_QUICK } from './interruptions.ts';

export const ACKNOWLEDGES_EARLY =
  'A message is acknowledged, committed or marked as seen before its output is safe (BLPOP, auto-ack, auto-commit with work in other threads). Do that last.';
/** Long enough for a stage to notice the cut. A slower stage still finds its connections dead afterwards. */
const CUT_MS = 150;

export const atLeastOnce = defineLaw({
  name: 'at-least-once',
  about: `
    Killed with SIGKILL and restarted, the stage loses nothing, and leaves nothing unacknowledged. The kills come at
    seeded points: while a call is held, just as it is answered, and after an output. It is also cut off from its
    broker, and may then reconnect or exit; one that exits is restarted. A message in the error store is not lost.
    Repeats are allowed, and counted.

    \`redelivery\` is how long what a dead copy held may take to be given out again, where that is not the transport's
    default. Unknown on a transport that keeps nothing, and where the stage is always done before the kill. There is
    no cut on Kafka or over TLS.`,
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
  judge: judgeKills,
});

export function judgeKills(session: Session, { valid }: Traffic): Promise<Verdict> {
  return session.remember('at-least-once', valid, async () => {
    const stage = session.firstStage;
    const reason = whyNoRestart(stage);
    if (reason) return unknown(reason);
    const trials = await DisturbedRuns.on(session, valid);
    if (trials.pool.length === 0) return nothingGetsThrough();
    const noCut = whyNoCut(stage);
    const points = interruptionPoints(trials, ['call', 'answer', 'output']);
    const interruptions = [
      ...points.map((point) => [point, 'kill'] as const),
      ...(noCut ? [] : [[points[0] as InterruptionPoint, 'cut'] as const]),
    ];
    const done = { kill: 0, cut: 0 };
    const account = (): string =>
      `${counted(done.kill, 'kill')} and ${counted(done.cut, 'cut')} in the middle of work: ${trials.account}`;
    for (const [point, how] of interruptions) {
      const outcome = await interrupt(trials, point, (when) =>
        (how === 'kill' ? killed : cutOff)(trials, when),
      );
      if (outcome) done[how]++;
      if (outcome?.faults.length) return { cases: trials.cases, faults: outcome.faults, note: account() };
    }
    if (done.kill === 0) return unknown(TOO_QUICK);
    const whyUncut =
      noCut ?? 'it was idle by then, or did not connect through the relay (TLS, or an address of its own)';
    return {
      cases: trials.cases,
      faults: [],
      note: account() + (done.cut > 0 ? '' : ` It was not cut off: ${whyUncut}.`),
    };
  });
}

function killed(trials: DisturbedRuns, point: InterruptionPoint): DisturbedTrial {
  return (messages, usual) => {
    const { reach, open, words } = gateAt(trials, point, messages, usual);
    const script: Script = [
      ...reach,
      { do: 'signal', signal: 'SIGKILL' },
      ...open,
      { do: 'restart' },
      { do: 'close' },
    ];
    const story = `Killed ${words} and restarted`;
    return {
      script,
      judge: (history, tally) =>
        checkRecovery(history, tally, { law: 'at-least-once', story, causeOfLoss: ACKNOWLEDGES_EARLY }),
    };
  };
}

function cutOff(trials: DisturbedRuns, point: InterruptionPoint): DisturbedTrial {
  return (messages, usual) => {
    const { reach, open, words } = gateAt(trials, point, messages, usual);
    const script: Script = [
      { do: 'relay' },
      ...reach,
      { do: 'cut' },
      ...open,
      { do: 'pause', ms: CUT_MS },
      { do: 'reconnect' },
      { do: 'close' },
    ];
    const story = `Cut off from its broker ${words} and let in again`;
    const causeOfLoss =
      'A send that failed is ignored, or was never confirmed, and its message is acknowledged all the same.';
    return {
      script,
      judge: (history, tally) => checkRecovery(history, tally, { law: 'at-least-once', story, causeOfLoss }),
    };
  };
}
