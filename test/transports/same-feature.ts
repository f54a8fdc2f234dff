// One feature and one program, for every transport. Only the wiring differs.
import assert from 'node:assert/strict';
import { transportOf } from '../../src/io/transports/catalogue.ts';
import { CLI, project, report } from '../support/cli.ts';
import { feature, nodeStage, oneStage } from '../support/stages.ts';
import { addressesOf } from './wired.ts';

const CONTRACT = {
  when: { required: ['text'] },
  writes: ['/mood'],
  promises: ['ordered', 'streaming'],
  errors: { original: '/message', reason: '/error', attempts: 2 },
  services: { moods: { env: 'MOODS' } },
};

const CODE = nodeStage(
  `if (m.text === undefined) return out(line);
   out({ ...m, mood: await mood(m.text).catch(() => mood(m.text)) });`,
  `import { get } from 'node:http';
   import { json } from 'node:stream/consumers';
   const mood = (text) => new Promise((resolve, reject) =>
     get(process.env.MOODS + '/' + text, (answer) => answer.statusCode === 200 ? resolve(json(answer)) : reject(new Error('down', answer.resume()))));`,
);

const STEPS = [
  'And the "moods" service answers: >> "glad"',
  'And the "moods" service always fails "GET /never"',
  'When upstream sends: >> {"id": 1, "text": "hello"} {"id": 2, "text": "never"} {"id": 9007199254740993}',
  'And upstream sends the raw line: >> not json',
  'Then downstream receives: >> {"id": 1, "text": "hello", "mood": "glad"} {"id": 9007199254740993}',
  'And the error store holds 2 records',
  'And the "moods" service was called 3 times',
];

export async function passesTheSameFeature(transport, options, rounds) {
  const { broker } = transportOf(transport);
  const wire = { transport, ...options };
  const stage = {
    run: 'exec node "$CLI" pipe --from "$FROM" --to "$TO" --errors "$ERRORS" -- node stage.mjs',
    input: wire,
    output: wire,
    errors: wire,
    env: { CLI, FROM: '${input.endpoint}', TO: '${output.endpoint}', ERRORS: '${errors.endpoint}' },
    timeout: '30s',
  };
  const scenarios = Object.fromEntries(
    Array.from({ length: rounds }, (_, round) => [`round ${round}`, STEPS]),
  );
  const cwd = project({
    ...oneStage({ contract: CONTRACT, stage, code: CODE }),
    'features/a.feature': feature(scenarios),
  });
  const result = await report(['test'], { cwd, env: broker ? await addressesOf(broker.name) : {} });
  const unpassed = result.scenarios.filter(({ status }) => status !== 'passed');
  assert.deepEqual([result.code, result.scenarios.length, unpassed, result.errors], [0, rounds, [], []]);
  assert.doesNotMatch(result.notes.join(), /quiet period/);
}
