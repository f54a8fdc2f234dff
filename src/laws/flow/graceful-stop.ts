import { traitsOf } from '../../contract/ports/wiring.ts';
import { whyNoRestart } from '../../contract/promises/recovery.ts';
import { isContained, type Stage } from '../../contract/stage.ts';
import type { Fault } from '../../core/fault.ts';
import { counted, times } from '../../core/finding.ts';
import type { Script } from '../../core/script/script.ts';
import { nothingGetsThrough, unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import { checkRecovery, checkRepeats, type Disruption, findingOf } from '../../judge/checks/flow/recovery.ts';
import { system } from '../../rig/platform/system/current.ts';
import { SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { DURATION } from '../params.ts';
import { DisturbedRuns, type DisturbedTrial } from './disturbed-runs.ts';
import {
  earlyInterruption,
  gateAt,
  type Interruption,
  type InterruptionPoint,
  interrupt,
  interruptionPoints,
  SHORT_PAUSE,
  TOO_QUICK,
} from './interruptions.ts';

const CAUSES = {
  loss: 'It has no handler for SIGTERM, or exits with work in hand or in a buffer. Stop taking, finish what was taken, flush, and then exit.',
  repeat:
    'It exits between an output and its acknowledgement, or without a last commit. Close the consumer before exiting.',
  stored: 'Work that the stop cancels is treated as having failed. Finish it, or hand it back.',
};

export const gracefulStop = defineLaw({
  name: 'graceful-stop',
  about: `
    Sent SIGTERM in the middle of work, the stage finishes or hands back all that it took, and exits. After a restart
    nothing is lost, repeated or put in the error store. An expand may repeat the part that it had written of a message
    that it hands back. On standard input, it took each line whose end it read from the pipe.

    The signal comes while a call is held, and after an output, at seeded points. \`within\` is how long it may take to
    exit; without that, it may take any time while it makes progress. Any exit status will do. On a transport that
    keeps nothing, it must finish one message whose call is held. Unknown where it is always done before the signal.

    Limits: on standard input, this needs Linux and a stage outside a container. With no service, a short
    unsafe moment may be missed.`,
  promise: 'required',
  params: {
    properties: {
      within: {
        ...DURATION,
        description: 'How long it may take to exit, such as 10s. Default: any time, while it makes progress.',
        'x-tighter': 'lower',
        'x-unbounded': true,
      },
    },
  },
  applies: [TRACEABLE, SINGLE_STAGE],
  title: 'SIGTERM loses and repeats nothing',
  sentence: 'a stop in the middle of work loses and repeats nothing',
  async earlyRuns(session, { valid }) {
    if (whyUnstoppable(session.firstStage) ?? whyNoRestart(session.firstStage)) return [];
    return DisturbedRuns.early(session, valid, (trials) =>
      stopsOf(trials).map((stop) => () => earlyInterruption(trials, stop)),
    );
  },
  async judge(session, { valid }) {
    const stage = session.firstStage;
    const reason = whyUnstoppable(stage);
    if (reason) return unknown(reason);
    const trials = await DisturbedRuns.on(session, valid);
    if (trials.pool.length === 0) return nothingGetsThrough();
    const noRestart = whyNoRestart(stage);
    if (noRestart && !trials.probe)
      return unknown(`${noRestart}, and no call to a service shows what it has taken`);
    const faults: Fault[] = [];
    let stops = 0;
    for (const stop of stopsOf(trials)) {
      const outcome = await interrupt(trials, stop);
      if (outcome) stops++;
      faults.push(...(outcome?.faults ?? []));
      if (faults.length > 0) break;
    }
    if (stops === 0) return unknown(TOO_QUICK);
    const limit = noRestart ? ` It was not restarted, since ${noRestart}.` : '';
    return {
      cases: trials.cases,
      faults,
      note: `Stopped ${times(stops)} in the middle of work: ${trials.account}${limit}`,
    };
  },
});

function whyUnstoppable({ command, wiring }: Stage): string | undefined {
  if ('person' in command) return 'the stage is a person';
  if (!traitsOf(wiring.input) && (!system.usesNamedPipesForStdio || isContained(command)))
    return 'what a stage has read from its standard input is known only on Linux, outside a container';
  return undefined;
}

function stopsOf(trials: DisturbedRuns): Interruption[] {
  const isRestarted = !whyNoRestart(trials.stage);
  const trialAt = (when: InterruptionPoint): DisturbedTrial => stopped(trials, when, isRestarted);
  const stops = interruptionPoints(trials, ['call', 'output']).map((point) => ({ point, trialAt }));
  // Without a restart, only a call shows that the stage has taken a message, so just one message is sent.
  return isRestarted ? stops : stops.slice(0, 1).map((stop) => ({ ...stop, most: 1 }));
}

function stopped(trials: DisturbedRuns, point: InterruptionPoint, isRestarted: boolean): DisturbedTrial {
  return (messages, usual) => {
    const { reach, open, words } = gateAt(trials, point, messages, usual);
    const script: Script = [
      ...reach,
      { do: 'signal', signal: 'SIGTERM' },
      ...(open.length > 0 ? [SHORT_PAUSE, ...open] : []),
      ...(isRestarted ? [{ do: 'restart' } as const] : []),
      { do: 'close' },
    ];
    const disruption: Disruption = {
      law: 'graceful-stop',
      story: `Sent SIGTERM ${words}`,
      causeOfLoss: CAUSES.loss,
    };
    return {
      script,
      judge: (history, tally) => {
        const what = `put ${counted(tally.stored.length, 'valid message')} in the error store`;
        return [
          ...checkRecovery(history, tally, disruption),
          ...checkRepeats(tally.redone, tally, disruption, CAUSES.repeat),
          ...(tally.stored.length > 0
            ? [
                findingOf(disruption, tally, {
                  kind: 'stored',
                  what,
                  cause: CAUSES.stored,
                  suspects: tally.stored,
                }),
              ]
            : []),
        ];
      },
    };
  };
}
