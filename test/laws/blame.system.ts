// Faults that a count of outputs would miss.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { CALL, ERRORS, nodeStage, oneStage } from '../support/stages.ts';

const giving = (exhausted) => ({
  errors: { ...ERRORS, attempts: 1, exhausted },
  services: { api: { env: 'API' } },
});
const whenDown = (body) => `if ((await call(m.id % 2)).ok) out(line); else { ${body} }`;
const whenInvalid = (body) =>
  `if (Number.isInteger(m?.id) && typeof (m.text ?? '') === 'string' && m.text !== null) out((last = line)); else { ${body} }`;

describe('a stage', { concurrency: 2 }, () => {
  for (const [what, law, body, contract] of [
    [
      'passes on something else after its last try',
      'retries',
      whenDown('out("service down")'),
      giving('pass'),
    ],
    [
      'passes the message on before it exits',
      'retries',
      whenDown('out(line); process.exit(1)'),
      giving('exit'),
    ],
    ['repeats the last message for an invalid one', 'error-store', whenInvalid('out(last)')],
    ['makes up an output for an invalid message', 'error-store', whenInvalid('out({ oops: 1 })')],
    [
      'gives its later outputs the id 0',
      'passthrough',
      'out({ key: m.id }); if (m.text) out({ key: 0 })',
      { kind: 'expand', carries: { '/key': '/id' }, output: {}, waive: { int64: 'JSON.parse' } },
    ],
  ]) {
    test(`that ${what} breaks ${law}`, async () => {
      const cwd = project(
        oneStage({ code: nodeStage(body, contract?.services ? CALL : 'let last;'), contract }),
      );
      const result = await report(['check', 's', '--seed', '1', '--law', law], { cwd });
      assert.deepEqual(result.broken, [law]);
      assert.ok(result.law(law).counterexamples[0].input.length <= (law === 'error-store' ? 2 : 1));
    });
  }
});
