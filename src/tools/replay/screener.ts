import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Contract } from '../../contract/contract.ts';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { IndexRing, Placement } from './indexed/index-ring.ts';
import { Indexer } from './indexed/indexer.ts';
import type { IndexMemory } from './indexed/json-index.ts';
import type { Shape } from './indexed/shape.ts';
import { type NewShapes, withNewShapes } from './indexed/shape-table.ts';
import { type Screened, screenFor } from './screen.ts';

export interface ScreenerSetup {
  contractFile: string;
  memory: IndexMemory;
}

/** A block in the ring. */
export interface ScreenerRequest {
  start: number;
  length: number;
}

/** A worker omits `lines` if the block is unchanged, to save a copy. */
export type ScreenerReply = Omit<Screened, 'lines'> & Partial<Screened> & { newShapes: NewShapes };

/** Screens on this thread. */
export function localScreener(
  contract: Contract,
  ring: IndexRing,
): (block: Buffer, placement?: Placement) => Screened {
  const indexer = new Indexer(ring.memory);
  const screen = screenFor(contract, indexer);
  return (block, placement) => ({
    ...screen(block, placement?.start),
    index: placement && ring.indexAt(placement, indexer.shapes.all),
  });
}

/** Screens on a thread of its own. */
export class WorkerScreener {
  isReady = false;
  private readonly worker: Worker;
  private readonly waiting: { resolve(reply: ScreenerReply): void; reject(error: unknown): void }[] = [];
  private shapes: Shape[] = [];

  constructor(
    contractFile: string,
    private readonly ring: IndexRing,
  ) {
    this.worker = new Worker(join(PACKAGE_ROOT, 'dist/src/tools/replay/screen-worker.js'), {
      workerData: { contractFile, memory: ring.memory } satisfies ScreenerSetup,
      // It is plain JavaScript, and a loader that the main thread was started with may not work in a worker.
      execArgv: [],
    });
    this.worker.on('message', (message: ScreenerReply | 'ready') => {
      if (message === 'ready') this.isReady = true;
      else this.waiting.shift()?.resolve(message);
    });
    this.worker.on('error', (thrown: SetupError) => {
      // An error loses its class between threads.
      const error =
        thrown.name === 'SetupError'
          ? new SetupError(thrown.problem, thrown.remedy, thrown.location)
          : thrown;
      this.isReady = false;
      for (const { reject } of this.waiting.splice(0)) reject(error);
    });
  }

  get blocksInHand(): number {
    return this.waiting.length;
  }

  async screen(block: Buffer, placement: Placement): Promise<Screened> {
    const { newShapes, ...screened } = await new Promise<ScreenerReply>((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      this.worker.postMessage({ start: placement.start, length: block.length } satisfies ScreenerRequest);
    });
    this.shapes = withNewShapes(this.shapes, newShapes);
    return { lines: block, ...screened, index: this.ring.indexAt(placement, this.shapes) };
  }

  stop(): void {
    void this.worker.terminate();
  }
}
