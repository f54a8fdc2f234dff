// Verifies a message pact with pact-js, through one process of the stage for all messages.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { MessageProviderPact } from '@pact-foundation/pact';

const stage = spawn(process.execPath, ['total.js'], { stdio: ['pipe', 'pipe', 'inherit'] });
const outputs = createInterface({ input: stage.stdout })[Symbol.asyncIterator]();
const provider = (line) => async () => {
  stage.stdin.write(`${line}\n`);
  return JSON.parse((await outputs.next()).value);
};
const lines = readFileSync('orders.ndjson', 'utf8').trim().split('\n');
const messageProviders = Object.fromEntries(lines.map((line) => [JSON.parse(line).id, provider(line)]));
await new MessageProviderPact({
  provider: 'total',
  logLevel: 'error',
  pactUrls: [resolve('pact.json')],
  messageProviders,
}).verify();
stage.stdin.end();
