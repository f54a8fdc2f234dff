// Bad input gives the file, the line, the cause and a remedy, and exit 2.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, report, stagecheck } from '../support/cli.ts';

const CONTRACT = 'contracts/s.contract.yaml';
const FEATURE = 'features/a.feature';
const head = 'Feature: a\n  Scenario: b\n    Given the "s" stage\n';
const sound = {
  [CONTRACT]: 'stage: s\ninput: s.schema.json\n',
  'contracts/s.schema.json': '{ "type": "object" }',
  'stages/s/stage.yaml': 'contract: s\nrun: cat\n',
  [FEATURE]: `${head}    When upstream sends:\n      | id |\n      | 1 |\n    Then downstream receives the messages unchanged\n`,
};
const contract = (lines) => ({ [CONTRACT]: sound[CONTRACT] + lines });
const schema = (text) => ({ 'contracts/s.schema.json': text });
const stage = (lines) => ({ 'stages/s/stage.yaml': `contract: s\n${lines}` });

test('the project that these cases spoil is sound', async () => {
  assert.equal((await stagecheck(['test'], { cwd: project(sound) })).code, 0);
});

const cases = {
  'a misspelt key': [
    contract('wirtes: [/a]\n'),
    /s\.contract\.yaml:3: unknown key "wirtes"\n\s+Did you mean "writes"\?/,
  ],
  'a misspelt required key': [
    { [CONTRACT]: 'stage: s\ninptu: {}\n' },
    /yaml:2: unknown key "inptu"\n\s+Did you mean "input"/,
  ],
  'a misspelt nested key': [
    contract('errors:\n  original: /m\n  atempts: 3\n'),
    /yaml:5: unknown key "errors.atempts"\n\s+Did you mean "attempts"/,
  ],
  'a misspelt kind': [
    contract('kind: fitler\n'),
    /yaml:3: "kind" cannot be "fitler"\n\s+Did you mean "filter"/,
  ],
  'a name for a pointer': [contract('writes:\n  - /a\n  - b\n'), /yaml:5: "writes.1" is not a JSON Pointer/],
  'a pointer for a list': [contract('reads: /a\n'), /yaml:3: "reads" must be a list/],
  'a misspelt waiver': [contract('waive: { int46: why }\n'), /yaml:3: .*"int46".*\n\s+Did you mean "int64"/],
  'keeps on a map': [contract('keeps: {}\n'), /yaml:3: "keeps" is for filters/],
  'broken YAML': [contract('writes: [/a\nreads: x: y\n'), /yaml:\d: not valid YAML/],
  'an empty contract': [{ [CONTRACT]: '' }, /yaml:1: this is not a contract file/],
  'missing examples': [contract('examples: [gone.ndjson]\n'), /yaml:3: no file matches "gone.ndjson"/],
  'a missing schema': [
    { [CONTRACT]: 'stage: s\ninput: gone.json\n' },
    /yaml:2: cannot read contracts\/gone.json/,
  ],
  'a trailing comma in a schema': [
    schema('{\n"type": "object",\n}'),
    /s\.schema\.json:3: not JSON: expected a key/,
  ],
  'a misspelt type': [
    schema('{\n"properties": {\n"a": {\n"type": "strng"}}}'),
    /json:4: "strng" is not a JSON Schema type\n\s+Did you mean "string"/,
  ],
  'a bad pattern': [schema('{\n"pattern": "("}'), /json:2: the pattern .* cannot be read/],
  'a remote $ref': [
    schema('{\n"$ref": "https://schemas.example/a.json"}'),
    /json:2: \$ref .*\n.*Nothing is fetched.*schemas: \{ "https:\/\/schemas.example\/": FOLDER/,
  ],
  'a $ref to itself': [schema('{"allOf": [{"$ref": "#"}]}'), /json:1: \$ref "#" leads back to itself/],
  'UTF-16': [
    schema(Buffer.from('\ufeff{}', 'utf16le')),
    /json: this file is not UTF-8 text\n\s+Save it as UTF-8/,
  ],
  'a stage with no command': [stage(''), /stage\.yaml:1: a stage needs one way to run/],
  'a stage with a misspelt contract': [
    { 'stages/s/stage.yaml': 'run: cat\ncontract: z\n' },
    /stage\.yaml:2: there is no contract "z"/,
  ],
  'an unknown variable': [
    stage('run: cat\nenv: { A: "${run.dri}" }\n'),
    /\$\{run\.dri\}.*\n\s+Did you mean "run.dir"/,
  ],
  'a command that is not there': [
    stage('run: no-such-program\n'),
    /cannot start: it exited with status 127[\s\S]*no-such-program: .*not found/,
  ],
  'a program that fails to load': [
    stage('run: node -e "require(`./gone`)"\n'.replaceAll('`', "'")),
    /cannot start: it exited with status 1[\s\S]*Cannot find module/,
  ],
  'a failing build': [
    stage('build: echo no compiler; exit 4\nrun: cat\n'),
    /the build of "s" .* exited with status 4[\s\S]*no compiler/,
  ],
  'a misspelt stage': [
    { [FEATURE]: head.replace('"s"', '"z"') },
    /a\.feature:3: there is no stage "z"\n\s+Did you mean "s"/,
  ],
  'a mistyped step': [
    { [FEATURE]: `${head}    Then the "api" servise was caled 3 times\n` },
    /a\.feature:4: there is no step .*\n\s+The nearest is: the "api" service was called 3 times/,
  ],
  'broken Gherkin': [
    { [FEATURE]: `${head}    Whne upstream closes\n` },
    /a\.feature:4: Gherkin cannot take "Whne upstream closes" here/,
  ],
  'a doc string that is not JSON': [
    { [FEATURE]: `${head}    When upstream sends:\n"""\n{"a": 1,\n b: 2}\n"""\n` },
    /a\.feature:7: the doc string is not JSON/,
  ],
  'a bad line in recorded traffic': [
    {
      [FEATURE]: `${head}    When upstream sends the messages in "t.ndjson"\n`,
      'features/t.ndjson': '{}\n\n{"a": oops}\n{}\n',
    },
    /t\.ndjson:3: not JSON/,
  ],
  'a cut-off line in recorded traffic': [
    {
      [FEATURE]: `${head}    When upstream sends the messages in "t.ndjson"\n`,
      'features/t.ndjson': '{}\n{"a": 1,"b":\n{}\n{}\n',
    },
    /t\.ndjson:2: not JSON/,
  ],
  'a scenario that does nothing': [{ [FEATURE]: head }, /a\.feature:2: this scenario sends nothing/],
  'a feature with CR line ends': [
    { [FEATURE]: sound[FEATURE].replaceAll('\n', '\r') },
    /its lines end in CR alone/,
  ],
  'a feature with no scenario': [{ [FEATURE]: 'Feature: a\n' }, /has no scenarios/],
  'a step file that does not load': [{ 'steps/mine.ts': 'throw new Error("broken steps")' }, /broken steps/],
};

for (const [name, [files, message]] of Object.entries(cases)) {
  test(name, async () => {
    const { code, output } = await stagecheck(['test'], { cwd: project({ ...sound, ...files }) });
    assert.match(output, message);
    assert.equal(code, 2);
  });
}

const usages = [
  [['test', 'features/gone.feature'], /there is no feature at/],
  [['test', '--tags', '@none'], /No scenario was found/],
  [['test', '--stage', 's'], /CONTRACT=STAGE/],
  [['test', '--stage', 'other=s'], /implements "s", not "other"/],
  [['test', '--seed', 'x'], /whole number/],
  [['check', 's', '--law', 'pasthrough'], /Did you mean "passthrough"/],
  [['check', '--', 'cat'], /needs a contract/],
  [['check', CONTRACT, '--', 'no-such-program'], /cannot start/],
];

for (const [args, message] of usages) {
  test(`stagecheck ${args.join(' ')}`, async () => {
    const { code, verdict, errors } = await report(args, { cwd: project(sound) });
    assert.match(errors.join('\n'), message);
    assert.deepEqual([code, verdict], [2, 'error']);
  });
}

test('a missing toolchain is a named skip, and an error in CI', async () => {
  const cwd = project({
    ...sound,
    'stages/t/stage.yaml': 'contract: s\nrun: cat\nneeds: [no-such-compiler]\n',
    'features/b.feature': sound[FEATURE].replace('"s"', '"t"'),
  });
  const [local, ci] = await Promise.all(['', 'true'].map((CI) => stagecheck(['test'], { cwd, env: { CI } })));
  assert.match(local.stdout, /skipped: "t" needs no-such-compiler/);
  assert.deepEqual([local.code, ci.code], [0, 2]);
});

test('a byte-order mark, CRLF and an odd folder name change nothing', async () => {
  const saved = Object.entries(sound).map(([name, text]) => [
    `my (décor) [1]/${name}`,
    `\ufeff${text.replaceAll('\n', '\r\n')}`,
  ]);
  const folder = project(Object.fromEntries(saved));
  for (const [args, cwd] of [
    [['test'], `${folder}/my (décor) [1]/stages`],
    [['test', 'my (décor) [1]/features/a.feature:2'], folder],
  ]) {
    const { code, scenarios } = await report(args, { cwd });
    assert.deepEqual([code, scenarios.length], [0, 1]);
  }
});
