import { availableParallelism } from 'node:os';
import { takesLabelsFromMessages } from '../../contract/ports/label-limits.ts';
import type { Subject } from '../../contract/subject.ts';
import { IndexRing, MOST_BYTES_SCREENED } from './indexed/index-ring.ts';
import type { Screened } from './screen.ts';
import { localScreener, WorkerScreener } from './screener.ts';
import type { TrafficBlock } from './traffic-blocks.ts';

const MOST_WORKERS = 3;
const BLOCKS_PER_WORKER = 4;
/** Workers take time to start, so they do only once screening has taken this long, and this share of the time. */
const WORTH_WORKERS = { ms: 40, share: 0.15 };
/** A smaller block is screened sooner than it is handed over. */
const WORTH_HANDING_OVER_BYTES = 4096;

/** Screens blocks in their order: on other cores where they are free, and on this one where they are not. */
export async function* screenAll(
  blocks: AsyncIterable<TrafficBlock>,
  { contract, pipeline }: Subject,
): AsyncGenerator<Screened> {
  const ring = new IndexRing();
  const workers: WorkerScreener[] = [];
  const ahead: { screened: Promise<Screened>; bytes: number }[] = [];
  const { legs = [], maxBytes } = contract;
  // A worker loads the contract's file, which knows nothing of a pipeline, or of what the stage's wires can carry.
  const count =
    pipeline || takesLabelsFromMessages(contract) ? 0 : Math.min(availableParallelism() - 1, MOST_WORKERS);
  const [screen, screenCarried] = [
    localScreener(contract, ring),
    localScreener({ ...contract, legs: [] }, ring),
  ];
  const hasOnlyInputLeg = legs.length === 1 && !legs[0]?.needsBytes && maxBytes === undefined;
  const startedAt = performance.now();
  let spentMs = 0;

  async function screened({ lines, wires }: TrafficBlock): Promise<Screened> {
    const isCarried = legs.length === 0 || (hasOnlyInputLeg && wires !== undefined);
    const placement = ring.place(lines);
    const worker = workers.find(({ isReady, blocksInHand }) => isReady && blocksInHand < BLOCKS_PER_WORKER);
    if (worker && placement && isCarried && lines.length >= WORTH_HANDING_OVER_BYTES)
      return { ...(await worker.screen(lines, placement)), wires };
    const before = performance.now();
    const result = (isCarried ? screenCarried : screen)(lines, placement);
    if (isCarried) spentMs += performance.now() - before;
    return { ...result, wires };
  }

  const bytesAhead = (): number => ahead.reduce((sum, { bytes }) => sum + bytes, 0);
  try {
    for await (const block of blocks) {
      const worthMs = Math.max(WORTH_WORKERS.ms, WORTH_WORKERS.share * (performance.now() - startedAt));
      while (spentMs > worthMs && workers.length < count)
        workers.push(new WorkerScreener(contract.file, ring));
      const next = { screened: screened(block), bytes: block.lines.length };
      // The promise is awaited later, in order. Until then, its rejection must not count as unhandled.
      next.screened.catch(() => {});
      ahead.push(next);
      while (ahead.length > 4 * BLOCKS_PER_WORKER * workers.length || bytesAhead() > MOST_BYTES_SCREENED)
        yield await (ahead.shift() as typeof next).screened;
    }
    for (const { screened } of ahead) yield await screened;
  } finally {
    for (const worker of workers) worker.stop();
  }
}
