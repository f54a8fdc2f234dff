// The laws of windows load their experiments only when a contract has "aggregate".

import type { Verdict } from '../../core/verdict.ts';
import type { Session } from '../../engine/session.ts';
import type { Source, Supply, Traffic } from '../../engine/traffic.ts';
import type { AggregateLaw } from './first-fault.ts';

const REMEDY = 'Check "aggregate.time", "unit" and "window" against the input schema.';

export const EDGE_EVENTS = events(
  'windows',
  'upstream sends events at the edges of windows',
  'Sends generated events on and beside the edges of windows, with ties and odd keys.',
);

export const ADVANCING_EVENTS = events(
  'watermarks',
  'upstream sends events as the watermark advances',
  'Sends generated events and watermarks. No event is late.',
);

export const LATE_EVENTS = events(
  'late-data',
  'upstream sends events that come late',
  'Sends generated events behind the watermark, within the lateness and past it.',
);

export function judgeWindows(law: AggregateLaw): (session: Session, traffic: Traffic) => Promise<Verdict> {
  return async (session, { stream = [] }) =>
    (await import('./judge-aggregate.ts')).judgeAggregate(session, law, stream);
}

function events(law: AggregateLaw, sentence: string, about: string): Source {
  async function supply(session: Session): Promise<Supply> {
    if (!session.contract.aggregation)
      return { messages: [], lack: `the contract of "${session.subject.name}" has no "aggregate"` };
    const { streamFor, shortfallOf } = await import('./judge-aggregate.ts');
    const [messages, shortfall] = [await streamFor(session, law), await shortfallOf(session, law)];
    if (!shortfall) return { messages };
    const problem = `${shortfall.problem}. ${REMEDY}`;
    return shortfall.isTotal
      ? { messages: [], lack: problem }
      : { messages, notes: [`This proves little: ${problem}`] };
  }
  return { sentence, about, supply };
}
