// On a broker too, silence counts only once the stage has taken its input.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { addressesOf, needsWith, PYTHON, wiredProject } from '../transports/wired.ts';

const WORKER = `
import os, time, redis
time.sleep(float(os.environ.get("START", 0)))
server = redis.Redis.from_url(os.environ["URL"])
while True:
    message = server.blpop(os.environ["IN"])[1]
    if b'"slow"' in message: time.sleep(0.7)
    if b'"drop"' not in message: server.rpush(os.environ["OUT"], message)
`;

const story = (first, second) => [
  `When upstream sends: >> {"id": 1, "text": "${first}"}`,
  'Then downstream receives nothing',
  `When upstream sends: >> {"id": 2, "text": "${second}"}`,
  'Then downstream receives 1 message',
];
const SLOW_START = 'And the stage runs with "START" set to "0.7"';

test(
  'a slow worker on Redis is judged by all that its messages lead to',
  needsWith(['redis-server'], 'redis'),
  async () => {
    const env = { URL: '${input.url}', IN: '${input.name}', OUT: '${output.name}' };
    const scenarios = {
      start: [SLOW_START, ...story('keep', 'drop')],
      work: story('slow', 'drop'),
      sound: [SLOW_START, ...story('drop', 'slow')],
    };
    const cwd = wiredProject(
      { run: `${PYTHON} worker.py`, input: 'redis-list', output: 'redis-list', env },
      {
        contract: { kind: 'filter', writes: [] },
        more: {
          'stages/seen/worker.py': WORKER,
          'features/a.feature': feature(scenarios, 'Given the "seen" stage'),
        },
      },
    );
    const [start, work, sound] = (await report(['test'], { cwd, env: await addressesOf('redis') })).scenarios;
    assert.match(start.reason, /received 1 message, and nothing was expected/);
    assert.match(work.reason, /More came later/);
    assert.equal(sound.status, 'passed', sound.reason);
  },
);
