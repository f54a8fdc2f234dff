// Screening indexes each line of the traffic, on any thread. The indexes of the latest blocks stay in shared memory, so
// that a line need not be read again when its output comes.

import { type Indexer, PADDING } from './indexer.ts';
import { type IndexMemory, indexMemory, JsonIndex, NONE } from './json-index.ts';
import type { Shape } from './shape.ts';

const RING_BYTES = 8 * 2 ** 20;
/** Where values are shorter on average, the last lines of a block are left to the parser. */
const BYTES_PER_NODE = 4;
/**
 * The most bytes in one block, and in all that are still being screened when the next is placed. With a gap of that size
 * at the ring's end, these take three quarters of it, so no block is overwritten while a thread works on it.
 */
export const MOST_BYTES_SCREENED = RING_BYTES / 4;

/** A block's index, as the main thread keeps it. */
export interface BlockIndex {
  /** `undefined` if the line has no index, or later blocks have taken its memory. It holds until the next call. */
  lineAt(root: number): JsonIndex | undefined;
}

/** Where a block has been copied to. */
export interface Placement {
  start: number;
  /** How many bytes the ring had given out before it. */
  position: number;
}

export class IndexRing {
  readonly memory: IndexMemory = indexMemory(RING_BYTES, RING_BYTES / BYTES_PER_NODE, SharedArrayBuffer);
  private readonly line = new JsonIndex(this.memory);
  private position = 0;

  /** Copies a block in, over the oldest ones. One that is too large gets no place. */
  place(block: Buffer): Placement | undefined {
    if (block.length > MOST_BYTES_SCREENED) return undefined;
    const size = BYTES_PER_NODE * nodesFor(block);
    const left = RING_BYTES - (this.position % RING_BYTES);
    const position = size > left ? this.position + left : this.position;
    const start = position % RING_BYTES;
    this.position = position + size;
    // `set` is slow on shared memory.
    if (block.length > 0) this.line.bytes.fill(block, start, start + block.length);
    return { start, position };
  }

  /** `shapes` are those of the thread that has indexed the block. */
  indexAt({ position }: Placement, shapes: Shape[]): BlockIndex {
    return {
      lineAt: (root) =>
        root === NONE || this.position - position > RING_BYTES ? undefined : this.line.turnTo(root, shapes),
    };
  }
}

/** For an indexer that has the ring's memory. */
export function openInRing(indexer: Indexer, block: Buffer, start: number): boolean {
  return indexer.open(block, start, start / BYTES_PER_NODE, nodesFor(block));
}

function nodesFor(block: Buffer): number {
  return Math.ceil((block.length + PADDING) / BYTES_PER_NODE);
}
