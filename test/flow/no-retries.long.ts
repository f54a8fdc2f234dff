import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { CALL, ERRORS, nodeStage, oneStage } from '../support/stages.ts';

test('a stage that never retries is told which status it met', async () => {
  const cwd = project({
    ...oneStage({
      contract: {
        services: { api: { env: 'API' } },
        errors: { ...ERRORS, attempts: 3 },
        generate: 'examples',
        examples: ['e.json'],
      },
      code: nodeStage('if (!(await call(m.id)).ok) throw new Error("gave up"); out(line)', CALL),
    }),
    'contracts/e.json': [{ id: 7 }],
  });
  const [{ summary, cause }] = (await report(['check', '--law', 'retries'], { cwd })).law(
    'retries',
  ).counterexamples;
  assert.match(summary, /kept failing with status 503, a request was tried once/);
  assert.match(cause, /not among those that the client retries/);
});
