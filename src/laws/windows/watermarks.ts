import { defineLaw } from '../../engine/law.ts';
import { WINDOWED } from '../conditions.ts';
import { ADVANCING_EVENTS, judgeWindows } from './events.ts';

export const watermarks = defineLaw({
  name: 'watermarks',
  about: `
    No pane but an early one comes before the watermark reaches the end of its window: the watermark stops just short,
    and one more event must still count. A pane that is due comes with the input still open, both when nothing more is
    sent and while events keep coming. An early pane may come after more events than its count, but it must come.`,
  isListed: ({ contract }) => contract?.aggregation !== undefined,
  applies: WINDOWED,
  title: 'The watermark decides',
  sentence: 'panes come when the watermark passes, and not before',
  sends: [ADVANCING_EVENTS],
  judge: judgeWindows('watermarks'),
});
