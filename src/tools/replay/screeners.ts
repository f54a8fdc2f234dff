import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { takesLabelsFromMessages } from '../../contract/ports/label-limits.ts';
import type { Subject } from '../../contract/subject.ts';
import { type Screened, screenFor } from './screen.ts';
import type { TrafficBlock } from './traffic-blocks.ts';

/** A worker omits `lines` if the block is unchanged, to save a copy. */
export type ScreenerReply = Omit<Screened, 'lines'> & Partial<Screened>;

interface Screener {
  worker: Worker;
  isReady: boolean;
  waiting: { resolve(screened: ScreenerReply): void; reject(error: unknown): void }[];
}

const MOST_WORKERS = 3;
const BLOCKS_PER_WORKER = 4;
/**
 * Workers cost start-up time and copying, so they start only once screening has taken this long, and this share of
 * the time.
 */
const WORTH_WORKERS = { ms: 60, share: 0.15 };

/** Screens blocks in their order: on other cores where they are free, and on this one where they are not. */
export async function* screenAll(
  blocks: AsyncIterable<TrafficBlock>,
  { contract, pipeline }: Subject,
): AsyncGenerator<Screened> {
  const screeners: Screener[] = [];
  const ahead: Promise<Screened>[] = [];
  const { legs = [], maxBytes } = contract;
  // A worker loads the contract's file, which knows nothing of a pipeline, or of what the stage's wires can carry.
  const count =
    pipeline || takesLabelsFromMessages(contract) ? 0 : Math.min(availableParallelism() - 1, MOST_WORKERS);
  const [screen, screenCarried] = [screenFor(contract), screenFor({ ...contract, legs: [] })];
  const hasOnlyInputLeg = legs.length === 1 && !legs[0]?.needsBytes && maxBytes === undefined;
  const startedAt = performance.now();
  let spentMs = 0;
  const screenHere = async (block: Buffer, isCarried: boolean): Promise<Screened> => {
    const before = performance.now();
    const screened = (isCarried ? screenCarried : screen)(block);
    if (isCarried) spentMs += performance.now() - before;
    return screened;
  };
  try {
    for await (const { lines, wires } of blocks) {
      const isCarried = legs.length === 0 || (hasOnlyInputLeg && wires !== undefined);
      const worthMs = Math.max(WORTH_WORKERS.ms, WORTH_WORKERS.share * (performance.now() - startedAt));
      while (spentMs > worthMs && screeners.length < count) screeners.push(startScreener(contract.file));
      const screener = screeners.find(
        ({ isReady, waiting }) => isReady && waiting.length < BLOCKS_PER_WORKER,
      );
      const screening = screener && isCarried ? delegate(screener, lines) : screenHere(lines, isCarried);
      const screened = screening.then((result) => ({ ...result, wires }));
      // The promise is awaited later, in order. Until then, its rejection must not count as unhandled.
      screened.catch(() => {});
      ahead.push(screened);
      while (ahead.length > 2 * BLOCKS_PER_WORKER * screeners.length)
        yield await (ahead.shift() as Promise<Screened>);
    }
    for (const screened of ahead) yield await screened;
  } finally {
    for (const { worker } of screeners) void worker.terminate();
  }
}

export function startScreener(contractFile: string): Screener {
  const worker = new Worker(join(PACKAGE_ROOT, 'dist/src/tools/replay/screen-worker.js'), {
    workerData: contractFile,
    // It is plain JavaScript, and a loader that the main thread was started with may not work in a worker.
    execArgv: [],
  });
  const screener: Screener = { worker, isReady: false, waiting: [] };
  worker.on('message', (message: ScreenerReply | 'ready') => {
    if (message === 'ready') screener.isReady = true;
    else screener.waiting.shift()?.resolve(message);
  });
  worker.on('error', (thrown: SetupError) => {
    // An error loses its class between threads.
    const error =
      thrown.name === 'SetupError' ? new SetupError(thrown.problem, thrown.remedy, thrown.location) : thrown;
    screener.isReady = false;
    for (const { reject } of screener.waiting.splice(0)) reject(error);
  });
  return screener;
}

export function delegate({ worker, waiting }: Screener, block: Buffer): Promise<Screened> {
  const screened = new Promise<Screened>((resolve, reject) =>
    waiting.push({ resolve: (result) => resolve({ ...result, lines: result.lines ?? block }), reject }),
  );
  // Copy rather than transfer: once any buffer has been detached, V8 adds a check to every buffer access.
  worker.postMessage(block);
  return screened;
}
