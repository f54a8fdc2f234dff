import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { SetupError } from '../../src/contract/files/setup-error.ts';
import { rawBody } from '../../src/io/transports/http/message.ts';
import { IndexRing } from '../../src/tools/replay/indexed/index-ring.ts';
import { WorkerScreener } from '../../src/tools/replay/screener.ts';
import { project } from '../support/cli.ts';

test('a body that never ends is given up at the limit', async () => {
  const megabyte = Buffer.alloc(2 ** 20);
  const endless = new Readable({ read: () => endless.push(megabyte) });
  await assert.rejects(rawBody(endless), /longer than 128 MB/);
});

test('a refusal in a worker of replay is still a refusal, with its place', async (t) => {
  const cwd = project({ 'a.contract.json': { stage: 'a', input: { $ref: '#/input' } } });
  const [ring, block] = [new IndexRing(), Buffer.from('{}\n')];
  const screener = new WorkerScreener(join(cwd, 'a.contract.json'), ring);
  t.after(() => screener.stop());
  await assert.rejects(screener.screen(block, ring.place(block)), (error) => {
    assert.match(error.message, /a\.contract\.json:\d+: /);
    return error instanceof SetupError;
  });
});
