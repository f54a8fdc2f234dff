import { parentPort, workerData } from 'node:worker_threads';
import { loadContract } from '../../contract/load-contract.ts';
import { screenFor } from './screen.ts';
import type { ScreenerReply } from './screeners.ts';

const screen = screenFor(loadContract(workerData as string));

parentPort?.on('message', ({ buffer, byteOffset, byteLength }: Uint8Array) => {
  const block = Buffer.from(buffer, byteOffset, byteLength);
  const screened = screen(block);
  const reply: ScreenerReply = screened.lines === block ? { ...screened, lines: undefined } : screened;
  parentPort?.postMessage(reply);
});
parentPort?.postMessage('ready');
