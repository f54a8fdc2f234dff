import { parentPort, workerData } from 'node:worker_threads';
import { loadContract } from '../contract/load-contract.ts';
import { screen } from './screen.ts';

const contract = loadContract(workerData as string);

parentPort?.on('message', ({ buffer, byteOffset, byteLength }: Uint8Array) => {
  const screened = screen(Buffer.from(buffer, byteOffset, byteLength), contract);
  parentPort?.postMessage(screened, [buffer as ArrayBuffer]);
});
parentPort?.postMessage('ready');
