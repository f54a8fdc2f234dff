import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { needs, project, report, stagecheck } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';
import { ORDER } from './in-memory.ts';

const input = { ...ORDER, properties: { ...ORDER.properties, ref: { type: 'integer' } } };
const laws = ['--law', 'passthrough', '--seed', '1'];
const jqStage = (filter, contract = {}) => ({
  ...oneStage({
    contract: { input, errors: undefined, examples: ['e.ndjson'], ...contract },
    stage: { run: `jq -c '${filter}'` },
  }),
  'contracts/e.ndjson': '{"id":1,"cents":5,"city":"Oslo"}\n',
});

test(
  "the examples' findings come first, extremes are folded, and one cause is one finding",
  needs('jq'),
  async () => {
    const filter = [
      'del(.city)',
      'if .cents == 0 then .cents = null else . end',
      'if .name then .name |= (explode | map(if . == 0 then 120 else . end) | implode) else . end',
      'del(.ref)',
    ].join(' | ');
    const contract = {
      rules: { 'keeps-cents': 'output.cents == input.cents' },
      writes: ['/ref'],
      waive: { 'error-store': 'jq stops', framing: 'slow', deterministic: 'slow' },
    };
    const { stdout } = await stagecheck(['check', '--seed', '1'], {
      cwd: project(jqStage(filter, contract)),
    });
    assert.match(stdout, /Your example: contracts\/e.ndjson:1/);
    assert.match(stdout, /When: +\/cents zero/);
    const ending = stdout.slice(stdout.indexOf('- deterministic'));
    const titles = ending.match(/^(✗ .*?(?= {2})|Only on extreme)|When: +\S+ \w+/gm);
    assert.deepEqual(
      titles.map((each) => each.replace(/ +/g, ' ')),
      ['✗ passthrough', '✗ passthrough, rules', 'Only on extreme', 'When: /name nul'],
    );
    assert.match(stdout, /^ {2}✗ passthrough {2}A string was changed\. When: .* add {2}"nul": "say why"$/m);
  },
);

test('accepted findings pass, show in every report, and are flagged once fixed', needs('jq'), async () => {
  const cwd = project(jqStage('del(.city)', { input: ORDER }));
  const shown = /Accepted for s: passthrough \(at \/city\): A field was dropped\./;
  assert.equal((await stagecheck(['check', ...laws, '--accept'], { cwd })).code, 0);
  const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: join(cwd, 'summary') };
  const { code, stdout } = await stagecheck(['check', ...laws, '-f', 'junit:j.xml'], { cwd, env });
  assert.equal(code, 0);
  assert.match(stdout, shown);
  await stagecheck(['docs'], { cwd });
  for (const file of ['summary', 'j.xml', 'reports/specs/contracts/s.md'])
    assert.match(readFileSync(join(cwd, file), 'utf8').replaceAll('\\', ''), shown, file);

  project(jqStage('.', { input: ORDER }), cwd);
  const fixed = await report(['check', ...laws], { cwd });
  assert.deepEqual([fixed.code, fixed.accepted.map(({ state }) => state)], [0, ['unneeded']]);
});
