// Stages whose source names its own queues.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { freePort } from '../../src/rig/platform/free-port.ts';
import { project, report, stagecheck } from '../support/cli.ts';
import { feature, MESSAGE, oneStage } from '../support/stages.ts';
import { needsWith, PYTHON } from './wired.ts';

const MOVER = `
import os, sys, redis
server = redis.Redis.from_url(os.environ["URL"])
if sys.argv[1] == "jobs":
    server.rpush("spare", '{"id": 99}')
while True:
    server.rpush(sys.argv[2], server.blpop(sys.argv[1])[1])
`;
const list = (name) => ({ transport: 'redis-list', name });
const mover = (from, to) => ({
  contract: 's',
  run: `exec ${PYTHON} ../mover.py ${from} ${to}`,
  input: list(from),
  output: list(to),
  env: { URL: '${input.url}' },
  timeout: '30s',
});
const ECHO = [
  'When upstream sends: >> {"id": 1} // {"id": 2}',
  'Then downstream receives the messages unchanged',
];

describe('fixed names', needsWith(['redis-server'], 'redis'), () => {
  test('are empty at each run, and two stages of a pipeline may share one', async () => {
    const cwd = project({
      'contracts/s.contract.json': { stage: 's', input: MESSAGE, id: '/id' },
      'stages/mover.py': MOVER,
      'stages/first/stage.json': mover('jobs', 'middle'),
      'stages/second/stage.json': mover('middle', 'done'),
      'stages/later/stage.json': mover('spare', 'done'),
      'contracts/both.pipeline.json': { pipeline: 'both', stages: ['first', 'second'] },
      'features/a.feature': feature({ chain: ECHO }, 'Given the "both" pipeline'),
      // The first stage has left a message under this one's name.
      'features/b.feature': feature({ later: ECHO }, 'Given the "later" stage'),
    });
    const { scenarios, errors } = await report(['test'], { cwd });
    assert.deepEqual([scenarios.map(({ status }) => status), errors], [['passed', 'passed'], []]);
  });

  test('are refused on a broker of the user’s, before it is reached', async () => {
    const refusal = async (stage, env) => {
      const { code, output } = await stagecheck(['check', 's'], { cwd: project(oneStage({ stage })), env });
      assert.equal(code, 2);
      return output;
    };
    const own = `redis://127.0.0.1:${await freePort()}`;
    assert.match(
      await refusal({ input: list('celery') }, { STAGECHECK_REDIS_URL: own }),
      /fixed name "celery" needs a private broker.*Leave out STAGECHECK_REDIS_URL/s,
    );
    assert.match(
      await refusal({ input: { transport: 'redis-stream', group: 'workers', address: own } }),
      /stage\.json.*fixed group "workers" needs a private broker.*Leave out "address"/s,
    );
  });
});
