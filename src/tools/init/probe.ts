import { isJsonMessage, type JsonMessage } from '../../core/message.ts';
import { eventsOf, messagesOf } from '../../core/script/history.ts';
import { withoutStoppers } from '../../engine/baseline/stoppers.ts';
import { withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { FaultSet } from '../../engine/shrinking/fault-set.ts';
import { GENERATED } from '../../engine/traffic.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { type Observation, observe } from './observe.ts';

/** What the stage did with generated messages, which reach branches that the traffic does not. */
export interface Probe {
  observations: Observation[];
  /** Every output, paired or not. */
  outputs: JsonMessage[];
  hasStored: boolean;
}

/** The messages that `check` would generate from the draft, but for the long lines. */
export async function generated(session: Session): Promise<JsonMessage[]> {
  return withoutLongMessages((await GENERATED.supply(session)).messages.filter(isJsonMessage));
}

export async function probe(session: Session): Promise<Probe> {
  const messages = await generated(session);
  if (messages.length === 0) return { observations: [], outputs: [], hasStored: false };
  const faults = new FaultSet(session, async (batch) => {
    const history = await session.run(batch);
    return { history, findings: judgeRun(history, session.subject) };
  });
  const usable = await withoutStoppers(session, messages, faults);
  const history = await session.run(usable);
  return {
    observations: await observe(session, usable),
    outputs: messagesOf(history, 'received').filter(isJsonMessage),
    hasStored: eventsOf(history, 'stored').length > 0,
  };
}
