import { defineLaw } from '../../engine/law.ts';
import { WINDOWED } from '../conditions.ts';
import { ADVANCING_EVENTS, judgeWindows } from './events.ts';

export const batchEqualsStream = defineLaw({
  name: 'batch-equals-stream',
  about: `
    Late events aside, each window has the same final result whether watermarks close it or the end of the input does.
    So a stage that leaves windows open when its input ends breaks this law, and no other.`,
  isListed: ({ contract }) => contract?.aggregation !== undefined,
  applies: WINDOWED,
  title: 'The end of the input is the last watermark',
  sentence: 'a batch gives the same results as a stream',
  sends: [ADVANCING_EVENTS],
  judge: judgeWindows('batch-equals-stream'),
});
