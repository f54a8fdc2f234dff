import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { MESSAGE } from '../support/stages.ts';

const STAGES = {
  'reshapes-all': [`awk '{ print "{\\"id\\":-77" NR "}" }'`, []],
  'reshapes-and-drops': [`awk 'NR % 10 == 1 { print "{\\"id\\":-77" NR "}" }'`, ['no-loss']],
  'reshapes-and-repeats': [
    `awk '{ o = "{\\"id\\":-77" NR "}"; print o } NR % 3 == 0 { print o }'`,
    ['no-duplicates'],
  ],
  'adds-and-drops': [`awk 'NR % 3 { sub(/^{/, "{\\"added\\":1,"); print }'`, ['no-loss']],
};

test('damage that is waived hides no loss or repeat', async () => {
  const cwd = project({
    'contracts/s.contract.json': {
      stage: 's',
      input: MESSAGE,
      id: '/id',
      stateful: true,
      waive: { passthrough: 'it reshapes' },
    },
    ...Object.fromEntries(
      Object.entries(STAGES).map(([name, [run]]) => [`stages/${name}/stage.json`, { contract: 's', run }]),
    ),
  });
  const { laws } = await report(['check', '--law', 'no-loss', '--law', 'no-duplicates', '--seed', '1'], {
    cwd,
  });
  for (const [name, [, expected]] of Object.entries(STAGES)) {
    const own = laws.filter(({ stage }) => stage === name);
    const broken = own.filter(({ status }) => status === 'broken').map(({ law }) => law);
    assert.deepEqual([own.length, broken], [2, expected], name);
  }
});
