import { statSync } from 'node:fs';
import type { Subject } from '../../contract/subject.ts';
import { type Shard, WHOLE } from '../../core/shard.ts';
import type { Screened } from './screen.ts';
import { screenAll } from './screeners.ts';
import { STDIN, trafficBlocks } from './traffic-blocks.ts';
import { linesOfShard } from './traffic-shards.ts';

/** Each block of the traffic, with the share of it that has been read, where its size is known. */
export async function* screenedTraffic(
  file: string,
  subject: Subject,
  part: Shard = WHOLE,
): AsyncGenerator<[Screened, number | undefined]> {
  const size = file === STDIN ? 0 : statSync(file).size;
  let read = 0;
  const blocks = trafficBlocks(file, subject.contract, (bytes) => (read = bytes));
  for await (const screened of screenAll(linesOfShard(blocks, part), subject))
    yield [screened, size > 0 ? read / size : undefined];
}
