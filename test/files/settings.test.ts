// Contracts, stage files and schemas, as people save and type them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { project } from '../support/cli.ts';

function stageOf({ contract = '', stage = 'run: cat\n', schema = '{}', files = {} }) {
  const root = project({
    'contracts/s.contract.yaml': `stage: s\ninput: s.yaml\n${contract}`,
    'contracts/s.yaml': schema,
    'stages/s/stage.yaml': `contract: s\n${stage}`,
    ...files,
  });
  return new Project(root).stage('s');
}

test('a setting that is text keeps its spelling', () => {
  const { contract, env, wiring } = stageOf({
    contract: 'version: 1.10\nheaders: { v: 2.0 }\n',
    stage:
      'run: cat\ninput: { transport: kafka, partitions: 2 }\n' +
      'env: { PY: &py 3.10, SAME: *py, <<: { ZIP: 01234 }, ID: 1e3, MASK: 0x1F, ON: True, LAND: no }\n',
  });
  assert.deepEqual([contract.version, contract.envelope.headers], ['1.10', { v: '2.0' }]);
  assert.deepEqual(env, {
    PY: '3.10',
    SAME: '3.10',
    ZIP: '01234',
    ID: '1e3',
    MASK: '0x1F',
    ON: 'True',
    LAND: 'no',
  });
  assert.deepEqual(wiring.input.options, { partitions: '2' });
});

test('a command on several lines has no CR in it', () => {
  const { command } = stageOf({ stage: 'run: |\r\n  cat |\r\n  cat\r\n' });
  assert.equal(command.shell, 'cat |\ncat\n');
});

test('dates and "no" are text, even under a directive for YAML 1.1', () => {
  const { input } = stageOf({ schema: '%YAML 1.1\n---\nenum: [no, 2024-01-02, 12:30]\n' }).contract;
  assert.deepEqual(
    ['no', '2024-01-02', '12:30', false].map((value) => accepts(input, value)),
    [true, true, true, false],
  );
});

test('a $ref finds a file with spaces, accents and signs in its name', () => {
  const { input } = stageOf({
    contract: 'schemas: { "https://schemas.example/": copies }\n',
    schema: 'allOf: [{ $ref: "100% é.json" }, { $ref: "https://schemas.example/a b é.json" }]',
    files: { 'contracts/100% é.json': { minimum: 1 }, 'contracts/copies/a b é.json': { maximum: 1 } },
  }).contract;
  assert.deepEqual(
    [0, 1, 2].map((value) => accepts(input, value)),
    [false, true, false],
  );
});

test('a key may come again in another object, or inside a string', () => {
  const text = String.raw`{"title": "\"title\": {\\", "not": {"title": "}", "const": 1}, "const": 2}`;
  const { input } = stageOf({ schema: '$ref: a.json', files: { 'contracts/a.json': text } }).contract;
  assert.equal(accepts(input, 2), true);
});

const inJson = (text) => ({ schema: '$ref: a.json', files: { 'contracts/a.json': text } });

for (const [name, [parts, message]] of Object.entries({
  '"no" for false': [
    { contract: 'stateful: no\n' },
    /yaml:3: "stateful" must be true or false\n\s+Write false/,
  ],
  '"yes" in a schema': [{ schema: 'type: string\nnullable: yes\n' }, /s\.yaml:2: .*\n\s+Write true/],
  '"off" for a schema': [{ schema: 'additionalProperties: Off\n' }, /s\.yaml:1: .*\n\s+Write false/],
  'a command that YAML takes for a value': [
    { stage: 'run: true\n' },
    /yaml:2: "run" must be text\n\s+Quote it: "true"/,
  ],
  'a value that became a comment': [{ contract: 'id: #/id\n' }, /yaml:3: "id" has no value\n.*comment/],
  'no-break spaces as indentation': [
    { contract: 'errors:\n\u00a0\u00a0original: /m\n' },
    /yaml:4: .*\n.*no-break space/,
  ],
  'a no-break space after a key': [{ contract: 'id:\u00a0/id\nkind: map\n' }, /yaml:3: .*\n.*no-break space/],
  'a folder of examples': [
    { contract: 'examples: ../stages\n' },
    /yaml:3: "\.\.\/stages" is a folder\n.*stages\/\*/,
  ],
  'a tab': [{ contract: 'errors:\n\toriginal: /m\n' }, /yaml:4: not valid YAML: Tabs/],
  'a key twice in YAML': [{ contract: 'reads: [/a]\nreads: [/b]\n' }, /yaml:4: .*"reads" is given twice/],
  'a key twice in JSON': [
    inJson('{"not": {},\n"n\\u006ft" : true}'),
    /a\.json:2: the key "not" is given twice/,
  ],
  'two documents': [{ contract: '---\nstage: t\n' }, /yaml:3: .*a second document starts here/],
  'a tag of another tool': [{ contract: 'output: !include s.yaml\n' }, /yaml:3: .*the tag !include/],
  'a tag of YAML 1.1': [{ schema: 'const: !!binary aGk=' }, /yaml:1: .*the tag !!binary/],
  'CR line ends': [{ schema: '# a\rtype: object\r' }, /s\.yaml: its lines end in CR alone/],
  'Latin-1': [
    { schema: Buffer.from('type: object\ntitle: é\n', 'latin1') },
    /s\.yaml:2: this line is not UTF-8/,
  ],
  'UTF-16 with no mark': [inJson(Buffer.from('{}', 'utf16le')), /a\.json: this file is not UTF-8/],
  'a folder for a file': [{ contract: 'output: .\n' }, /yaml:3: cannot read .*: it is a folder/],
})) {
  test(`${name} is refused with the cause`, () => assert.throws(() => stageOf(parts), { message }));
}
