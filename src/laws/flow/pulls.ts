import { traitsOf } from '../../contract/ports/wiring.ts';
import { whyUnfelt } from '../../contract/promises/intake.ts';
import type { Action, Calls } from '../../core/script/script.ts';
import { unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { checkBound, inHand, mostInHand } from '../../judge/checks/flow/intake.ts';
import { probeService } from '../calls/callers.ts';
import { SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { bounded, bytesFor } from './bounds.ts';
import { type BurstModel, PROBED } from './burst-model.ts';
import { type BurstTrial, tryBurst } from './burst-trial.ts';

/** Each round costs a quiet period. */
const MOST_ROUNDS = 8;

export const pulls = defineLaw<{ capacity: number }>({
  name: 'pulls',
  about: `
    With its work held, the stage has no more than \`capacity\` messages from its queue in hand, prefetched ones
    included, so that another worker could have the rest. When it is let go, nothing has been lost.

    The services that it calls hold their answers, and then let the first messages finish, so that it also fetches
    from a full queue. If it calls none, its consumer stalls, and what the output may hold is allowed for as in
    \`back-pressure\`. It is unknown where neither can be done, and where the input is not a queue on a broker that
    tells what was taken (Kafka does not).`,
  promise: 'required',
  params: {
    properties: {
      capacity: {
        description: 'The most messages that it has in hand.',
        type: 'integer',
        minimum: 1,
        'x-tighter': 'lower',
      },
    },
    required: ['capacity'],
    examples: [{ capacity: 1 }],
  },
  applies: [TRACEABLE, SINGLE_STAGE],
  title: 'The rest stays on the queue',
  sentence: 'the stage takes only what it has capacity for',
  async judge(session, { valid }, { capacity }) {
    const stage = session.firstStage;
    if (!traitsOf(stage.wiring.input)?.broker) return unknown('its input is not a queue on a broker');
    const whyUnstalled = whyUnfelt(stage, stage.wiring.output);
    return tryBurst(session, valid, {
      law: 'pulls',
      bytes: whyUnstalled ? 0 : bytesFor(stage, capacity),
      async plan(model) {
        const { gates, callsEach } = await callsOf(session, model);
        if (gates.length > 0) return heldAtCalls(model, capacity, gates, callsEach);
        return whyUnstalled
          ? `its work cannot be held: it calls no service, and ${whyUnstalled}`
          : bounded('pulls', model, capacity, model.slack.output, [{ do: 'stall' }]);
      },
    });
  },
});

/**
 * An idle worker gets the first message alone, however many it asked for. So calls are released in rounds, to
 * make it fetch from a full queue.
 */
function heldAtCalls(model: BurstModel, capacity: number, gates: Calls[], callsEach: number): BurstTrial {
  const holds = gates.map((gate): Action => ({ do: 'hold', ...gate }));
  const trial = bounded('pulls', model, capacity, 0, holds);
  const rounds = Math.min(callsEach, MOST_ROUNDS);
  if (rounds === 0) return trial;
  const count = trial.count + rounds * capacity;
  const round: Action[] = [
    ...gates.map(({ service }): Action => ({ do: 'release', service, count: count * callsEach })),
    { do: 'gauge', quietMs: model.quietMs },
  ];
  return {
    ...trial,
    count,
    script: (burst) => [...trial.script(burst), ...Array.from({ length: rounds }, () => round).flat()],
    check: (first, history) =>
      checkBound('pulls', Math.max(inHand(first, history), mostInHand(history, callsEach)), capacity, 0),
  };
}

/** The services that this message calls, and the number of calls per message (0 if messages share calls). */
async function callsOf(
  session: Session,
  { history }: BurstModel,
): Promise<{ gates: Calls[]; callsEach: number }> {
  const gates: Calls[] = [];
  let calls = 0;
  for (const each of session.contract.services) {
    const { service, startUp, callsIn } = await probeService(session, each);
    if (callsIn(history).length > 0) gates.push({ service, except: startUp });
    calls += callsIn(history).length;
  }
  return { gates, callsEach: session.contract.promises.includes('batches') ? 0 : Math.floor(calls / PROBED) };
}
