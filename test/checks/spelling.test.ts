import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadContract } from '../../src/contract/load-contract.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { checkIntegersKept, checkSpelling } from '../../src/judge/checks/spelling.ts';
import { project, report } from '../support/cli.ts';
import { nodeStage, oneStage, runScenarios } from '../support/stages.ts';

const [INTEGER, NUMBER] = [{ type: 'integer' }, { type: 'number' }];
const KEYS = {
  stage: 'c',
  input: { properties: { n: INTEGER, price: NUMBER } },
  output: { properties: { n: INTEGER, price: NUMBER, total: INTEGER, either: { anyOf: [INTEGER, NUMBER] } } },
  writes: ['/total', '/note', '/either'],
  carries: { '/copy': '/from' },
};
const contractOf = (keys) =>
  loadContract(join(project({ 'c.contract.json': { ...KEYS, ...keys } }), 'c.contract.json'));
const PLAIN = contractOf({});

function judge(sent, received, contract = PLAIN) {
  const [input, output] = [sent, received].map((text) => messageFromBytes(Buffer.from(text)));
  return [checkSpelling, checkIntegersKept]
    .flatMap((check) => check(output, [input], contract))
    .filter(({ explainedBy }) => !explainedBy)
    .map(({ law, place }) => `${law} /${place.join('/')}`)
    .join();
}

for (const [sent, received, expected] of [
  ['{"n":1071}', '{"n":1071.0}', 'passthrough /n'],
  ['{"x":[1,1000]}', '{"x":[1, 1e3 ]}', 'passthrough /x/*'],
  ['{"from":{"a":7}}', '{"from":{"a":7},"copy":{"a":7.00}}', 'passthrough /copy/a'],
  ['{"price":2.0}', '{"price":2.0,"total":2.0E+2}', 'conforms /total'],
  ['{"n":1.0}', '{"n":1.0,"total":2.0}', ''],
  ['{"x":1.0}', '{"x":1}', ''],
  ['{"price":5}', '{"price":5.0,"either":1.0,"note":3.0}', ''],
  ['{"n":1000000000000000000000}', '{"n":1e+21}', ''],
  ['{"x":"1.0,"}', '{"x":"1.0,"}', ''],
  ['{"x":"😀"}', '{"x":"\\ud83d\\uDE00","note":"\\\\ud83d"}', ''],
  ['{"x":"😀"}', '{"x":"😀","note":"a\\ud83d"}', 'conforms /note'],
  ['{"x":"\\ud83d\\ude00"}', '{"x":"😀","note":{"\\uDE00":1}}', 'conforms /note/\ude00'],
  ['{"x":"\\ude00"}', '{"x":"\\ude00","note":"\\ude00"}', ''],
  ['{"x":"\\"\\\\ud83d\\""}', '{"x":"\\"\\\\ud83d\\"","note":"\\ud83d"}', ''],
])
  test(`${sent} as ${received} is ${expected ? 'damage' : 'sound'}`, () =>
    assert.equal(judge(sent, received), expected));

test('each can be waived', () => {
  const contract = contractOf({
    waive: { 'integer-spelling': 'no one minds', 'conforms /note': 'a preview' },
  });
  assert.equal(judge('{"n":1}', '{"n":1.0,"total":1.0,"note":"\\ud83d"}', contract), '');
});

test('replay and scenarios see both', async () => {
  const files = oneStage({
    contract: { writes: ['/first'] },
    code: nodeStage(`out(JSON.stringify({ ...m, first: m.text?.[0] }).replace('1071', '1071.0'))`),
  });
  const traffic = '{"id":1,"text":"a"}\n{"id":2,"text":"😀"}\n{"id":3,"count":1071}\n';
  const send = (line) => [`When upstream sends: >> ${line}`, 'Then downstream receives 1 message'];
  const { named, cwd } = await runScenarios(
    { ...files, 'traffic.ndjson': traffic },
    { cut: send('{"id":2,"text":"😀"}'), float: send('{"id":1071}'), sound: send('{"id":1,"text":"a"}') },
  );
  assert.deepEqual(
    Object.values(named).map(({ status }) => status),
    ['failed', 'failed', 'passed'],
  );
  assert.deepEqual((await report(['replay', 's', 'traffic.ndjson'], { cwd })).broken, [
    'conforms',
    'passthrough',
  ]);
});

test('the replay of an aggregate sees half a pair, unless one went in', async () => {
  const cwd = project({
    ...oneStage({ contract: { kind: 'aggregate' }, code: nodeStage('out({ id: 1, text: m.text[0] })') }),
    'whole.ndjson': '{"id":1,"text":"😀"}\n',
    'half.ndjson': '{"id":1,"text":"\\ud83d"}\n',
  });
  assert.deepEqual((await report(['replay', 's', 'whole.ndjson'], { cwd })).broken, ['conforms']);
  assert.equal((await report(['replay', 's', 'half.ndjson'], { cwd })).code, 0);
});
