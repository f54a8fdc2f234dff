import { Indexer, PADDING } from './indexer.ts';
import { indexMemory, type JsonIndex } from './json-index.ts';

/** A line that is past one of these is left to the parser. */
const MOST = { bytes: 16 * 2 ** 20, nodes: 2 ** 21 };

/** Indexes one message at a time, in memory of its own. */
export class LineIndexer {
  private indexer = new Indexer(indexMemory(0, 0));

  /** The index holds until the next call. A message that has none may still be JSON, and parsing must decide. */
  read(message: Buffer): JsonIndex | undefined {
    if (message.length > MOST.bytes) return undefined;
    if (message.length + PADDING > this.indexer.line.bytes.length) {
      const size = 2 * message.length + PADDING;
      this.indexer = new Indexer(indexMemory(size, Math.min(size, MOST.nodes)), this.indexer.shapes);
    }
    const { indexer } = this;
    indexer.line.bytes.set(message);
    const isOpen = indexer.open(message, 0, 0, Math.min(message.length, MOST.nodes));
    return isOpen && indexer.readLine(0) === message.length ? indexer.line : undefined;
  }
}
