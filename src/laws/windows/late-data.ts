import { defineLaw } from '../../engine/law.ts';
import { WINDOWED } from '../conditions.ts';
import { judgeWindows, LATE_EVENTS } from './events.ts';

export const lateData = defineLaw({
  name: 'late-data',
  about: `
    An event behind the watermark counts in each of its windows until the watermark reaches the window's end plus the
    \`lateness\`, and yields the late panes that \`triggers\` asks for. From then on it changes nothing, and with
    \`tooLate: store\` it is in the error store once.`,
  isListed: ({ contract }) => contract?.aggregation !== undefined,
  applies: WINDOWED,
  title: 'Late events are counted, dropped or stored',
  sentence: 'late events are handled as the contract says',
  sends: [LATE_EVENTS],
  judge: judgeWindows('late-data'),
});
