import { parentPort, workerData } from 'node:worker_threads';
import { loadContract } from '../../contract/load-contract.ts';
import { Indexer } from './indexed/indexer.ts';
import { screenFor } from './screen.ts';
import type { ScreenerReply, ScreenerRequest, ScreenerSetup } from './screener.ts';

const { contractFile, memory } = workerData as ScreenerSetup;
const indexer = new Indexer(memory);
const screen = screenFor(loadContract(contractFile), indexer);

parentPort?.on('message', ({ start, length }: ScreenerRequest) => {
  const block = indexer.line.bytes.subarray(start, start + length);
  const { lines, ...screened } = screen(block, start);
  const reply: ScreenerReply = {
    ...screened,
    ...(lines !== block && { lines }),
    newShapes: indexer.shapes.takeNewShapes(),
  };
  parentPort?.postMessage(reply);
});
parentPort?.postMessage('ready');
