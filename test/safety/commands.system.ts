import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, ROOT } from '../support/cli.ts';
import { canaryProject, command, FORMATS, lines, REDACT, SECRETS, searched, TRAFFIC } from './canaries.ts';

const read = (page) => readFileSync(join(ROOT, 'docs', page), 'utf8');
const CONTRACT = 'contracts/people.contract.json';
const scenario = (stage, ...steps) =>
  [
    `Scenario: ${stage}`,
    `Given the "${stage}" stage`,
    'When upstream sends the messages in "traffic.ndjson"',
    ...steps,
  ].join('\n');
const PASSES = 'Then everything that the stage does not write passes through';

test('test, merge and docs show no canary, and the kept feature fails for the same reason', async () => {
  const cwd = canaryProject(
    {
      'features/a.feature': [
        'Feature: people',
        scenario('cuts', PASSES),
        scenario('stores', 'Then the error store is empty'),
        scenario('tears', 'Then every output fits the contract'),
        scenario('calls', 'Then the "crm" service was not called'),
        scenario('sound', 'Then my own step fails'),
        scenario('sound', 'Then downstream receives the messages unchanged'),
        scenario('sound', 'Then no message is lost'),
        scenario('unbuilt', PASSES),
      ].join('\n'),
      'stages/unbuilt/stage.json': {
        contract: 'people',
        run: 'cat',
        build: `echo $CI_DEPLOY_TOKEN https://me:${SECRETS.url}@127.0.0.1/; false`,
      },
      'steps/own.mjs': `import assert from 'node:assert';
        import { Then } from '@cucumber/cucumber';
        import { stage } from 'stagecheck';
        Then('my own step fails', async function () { assert.deepEqual(await stage(this).received(3), []); });`,
    },
    { services: { crm: { env: 'CRM' } } },
  );
  const run = await searched(cwd, ['test', ...FORMATS]);
  assert.equal(run.code, 1);
  const [sample] = /^A string was cut.*?(?=\n```)/ms.exec(read('safety.md'));
  assert.ok(run.stdout.replace(/^ {2}/gm, '').includes(sample), run.stdout);
  for (const shown of [
    /no account for x+[.+]x+@/,
    /\/people\?who=x+/,
    /api_key=\*\*\*/,
    /brand: 'visa'/,
    /the build of "unbuilt"/,
  ])
    assert.match(run.stdout, shown);
  assert.equal((await searched(cwd, ['merge', 'out/message', '--json', '-f', 'html:out/merged'])).code, 1);
  const { written } = await searched(cwd, ['docs']);
  const pages = written.map((name) => readFileSync(join(cwd, name), 'utf8')).join();
  for (const shown of [/redacted/, /x{6}\.x{6}@/, /<svg/]) assert.match(pages, shown);

  const kept = 'reports/runs/cuts/cuts.feature';
  assert.match(readFileSync(join(cwd, kept), 'utf8'), /# This input holds stand-ins/);
  assert.match((await searched(cwd, ['test', kept])).stdout, /A string was cut short/);
});

test('check and compare show no canary, though they run the command with its secret', async () => {
  const cwd = canaryProject();
  const guarded = [
    'sh',
    '-c',
    `test \${#2} = ${SECRETS.option.length} && exec python3 stage.py cuts "$@"`,
    'sh',
    '--token',
    SECRETS.option,
  ];
  const checked = await searched(cwd, [
    'check',
    CONTRACT,
    '--law',
    'passthrough',
    '--seed',
    '1',
    ...FORMATS,
    '--',
    ...guarded,
  ]);
  assert.match(checked.stdout, /A string was cut short.*Repeat:.*--token \*\*\*/s);
  const compared = await searched(cwd, [
    'compare',
    CONTRACT,
    '--old',
    command('sound').join(' '),
    '--new',
    'cuts',
    '--seed',
    '1',
    '--json',
    ...FORMATS,
  ]);
  assert.equal(compared.code, 1);
  assert.match(compared.stdout, /\/user\/email/);
});

test('replay and load show no canary, not even from a line that does not parse', async () => {
  const [first, ...others] = TRAFFIC;
  const spoilt = JSON.stringify(first).replace('"email":"', '"email":');
  const cwd = canaryProject(
    { 'spoilt.ndjson': `${lines(others)}${spoilt}\n${lines([{ ...first, id: first.user.email }])}` },
    { examples: undefined, generate: undefined },
  );
  const replayed = await searched(cwd, ['replay', 'stores', 'spoilt.ndjson', ...FORMATS]);
  assert.equal(replayed.code, 1);
  assert.match(replayed.stdout, /spoilt.ndjson:3: .*expected a JSON value/);
  const loaded = await searched(cwd, ['load', 'stores', '--traffic', 'traffic.ndjson', '--messages', '9']);
  assert.equal(loaded.code, 1);
  assert.match(loaded.stdout, /no account for x/);
});

test('the replay of an aggregate hides a key that its panes hold in another place', async () => {
  const pane = 'print(json.dumps({"who": json.loads(line)["user"]["email"], "from": 0, "count": 2}))';
  const cwd = project({
    'events.ndjson': lines(TRAFFIC.map((message) => ({ ...message, at: 1 }))),
    'stage.py': `import json, sys\nfor line in sys.stdin: ${pane}`,
    'a.contract.json': {
      stage: 'a',
      kind: 'aggregate',
      redact: REDACT,
      input: { type: 'object' },
      output: { properties: { who: { maxLength: 9 } } },
      aggregate: {
        key: '/user/email',
        time: '/at',
        unit: 'ms',
        window: { tumbling: '10s' },
        combine: 'count',
        pane: { key: '/who', start: '/from', result: '/count' },
      },
    },
  });
  const { code, output } = await searched(cwd, [
    'replay',
    'a.contract.json',
    'events.ndjson',
    '--',
    'python3',
    'stage.py',
  ]);
  assert.equal(code, 1, output);
  assert.match(output, /at +\/who\n.*"x{6}\.x{6}@/s);
});

test('init --redact writes no canary, and refuses a pointer that hides nothing', async () => {
  const cwd = project({ 'traffic.ndjson': lines(TRAFFIC) });
  const init = (pointers) =>
    searched(cwd, ['init', 'traffic.ndjson', ...pointers.flatMap((each) => ['--redact', each]), '--', 'cat']);
  const mistyped = await init(['/user/e-mail']);
  assert.deepEqual([mistyped.code, mistyped.written], [2, []]);
  const { code, output } = await init(REDACT);
  assert.equal(code, 0, output);
  assert.match(readFileSync(join(cwd, 'contracts/cat.contract.yaml'), 'utf8'), /redact: \[\/user\/email, /);
  assert.match(readFileSync(join(cwd, 'contracts/cat.input.schema.json'), 'utf8'), /"format": "email"/);
});
