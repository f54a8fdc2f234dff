import { defineLaw } from '../../engine/law.ts';
import { EXAMPLES } from '../../engine/traffic.ts';
import { HAS_EXAMPLES, WINDOWED } from '../conditions.ts';
import { EDGE_EVENTS, judgeWindows } from './events.ts';

const judged = { sentence: 'each event counts in exactly the right windows', judge: judgeWindows('windows') };

export const windows = defineLaw({
  name: 'windows',
  about: `
    Each event counts in exactly the right windows. Events fall on and beside the edges of windows, exactly one gap
    apart, before 1970 and after 2038, and between two sessions that they join. With a \`combine\`, each pane must have
    the right result. Without, each window must have its panes, and the same result when its events are sent alone.

    The rules are Apache Beam's. The end of the input closes every window, and a window with no event has no
    pane. A count trigger may fire late, an on-time pane with nothing new may be left out, and tied items
    may come in any order. A mean, or a sum that doubles cannot hold exactly, may be off by one part in 10⁹.

    Limits: an event may be in at most 10,000 windows. A pane that a timer fires seconds later is not seen.
    Recovery of open windows after a kill is not checked. The laws of windows are skipped where the
    transport reorders messages and the result depends on their order.`,
  isListed: ({ contract }) => contract?.aggregation !== undefined,
  applies: WINDOWED,
  parts: [
    { title: 'Events at the edges', sends: [EDGE_EVENTS], ...judged },
    { title: 'Recorded events', applies: HAS_EXAMPLES, sends: [EXAMPLES], ...judged },
  ],
});
