import type { Subject } from '../../contract/subject.ts';
import { itemsOfShard, type Shard } from '../../core/shard.ts';
import { mayShareProcess } from '../../engine/early/early-runs.ts';
import type { TrafficBlock } from './traffic-blocks.ts';

const LF = 0x0a;
const FIRST_STRETCH = 10;

/** The files that one shard replays, each with its part of the lines. */
export function filesOfShard(files: string[], subject: Subject, shard: Shard): [file: string, part: Shard][] {
  const dealt = itemsOfShard(files, shard);
  if (maySplitTraffic(subject)) return dealt;
  return dealt.flatMap(([file, { index }]): typeof dealt =>
    index === 1 ? [[file, { index, total: 1 }]] : [],
  );
}

/** Whether each message can be judged without those that came before it. */
function maySplitTraffic(subject: Subject): boolean {
  return [subject, ...subject.stages].every(
    ({ contract }) =>
      mayShareProcess({ ...subject, contract }) &&
      !contract.control &&
      !contract.tombstones?.input &&
      contract.inputs.size === 0,
  );
}

/**
 * Blanks out the lines of the other shards, so that each line keeps its number. The shards take stretches in turn.
 * Those grow with each round, so that a short file is shared evenly and a long one keeps most neighbours together.
 */
export async function* linesOfShard(
  blocks: AsyncIterable<TrafficBlock>,
  shard: Shard,
): AsyncGenerator<TrafficBlock> {
  if (shard.total === 1) return yield* blocks;
  let [stretch, left] = [0, FIRST_STRETCH];
  for await (const { lines: block, wires } of blocks) {
    const pieces: Buffer[] = [];
    for (let start = 0, end = 0; start < block.length; start = end) {
      let count = 0;
      for (; count < left && end < block.length; count++) end = block.indexOf(LF, end) + 1 || block.length;
      const isOwn = stretch % shard.total === shard.index - 1;
      pieces.push(isOwn ? block.subarray(start, end) : Buffer.alloc(count, LF));
      left -= count;
      if (left === 0) left = FIRST_STRETCH * (1 + Math.floor(++stretch / shard.total));
    }
    yield { lines: Buffer.concat(pieces), wires };
  }
}
