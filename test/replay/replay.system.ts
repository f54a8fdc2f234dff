import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { project, report } from '../support/cli.ts';
import { ERRORS, MESSAGE, nodeStage } from '../support/stages.ts';

const lines = (count, more = () => ({})) =>
  `${Array.from({ length: count }, (_, id) => JSON.stringify({ id, text: `tëxt ${id % 7}`, ...more(id) })).join('\n')}\n`;
const TRAFFIC = lines(5000);

async function replay(stage, { contract = {}, traffic = TRAFFIC, file = 't.ndjson', args = [] } = {}) {
  const cwd = project({
    'c.json': { stage: 's', input: MESSAGE, id: '/id', errors: ERRORS, ...contract },
    [file]: traffic,
    'stage.mjs': nodeStage(...[stage].flat()),
  });
  const command = stage.shell ? ['sh', '-c', stage.shell] : ['node', 'stage.mjs'];
  const result = await report(['replay', 'c.json', file, ...args, '--', ...command], {
    cwd,
    input: file === '-' ? traffic : '',
  });
  const faults = result.laws.flatMap(({ counterexamples }) => counterexamples);
  return { ...result, faults, found: faults.map(({ law, count, input }) => [law, count, input.length]) };
}

const NO_ID = { id: undefined };
const SHUFFLING = [
  'held.push(line); if (held.length === 50) held.splice(0).reverse().forEach(out)',
  'const held = []; process.once("beforeExit", () => held.forEach(out));',
];

for (const [name, stage, contract] of [
  ['copies', { shell: 'cat' }, { promises: ['ordered'] }],
  ['answers only at the end, in reverse', { shell: 'tac' }, NO_ID],
  ['answers out of order', SHUFFLING],
  ['re-orders keys and writes', 'out({ n: 1, text: m.text, id: m.id })', { ...NO_ID, writes: ['/n'] }],
  ['creates an object to write in', 'out({ ...m, meta: { n: 1 } })', { ...NO_ID, writes: ['/meta/n'] }],
  ['keeps one in a thousand', 'if (m.id % 1000 === 7) out(line)', { kind: 'filter', promises: ['ordered'] }],
  [
    'keeps what it should',
    'if (m.id % 2 === 0) out(line)',
    { kind: 'filter', keeps: { properties: { id: { multipleOf: 2 } } } },
  ],
  [
    'expands',
    'for (let n = 0; n < m.id % 4; n++) out({ ...m, n })',
    { kind: 'expand', writes: ['/n'], promises: ['ordered'] },
  ],
  [
    'expands and sorts',
    { shell: 'sed \'h;s/}$/,"n":1}/p;g;s/}$/,"n":2}/\' | sort -t: -k4' },
    { kind: 'expand', writes: ['/n'] },
  ],
  ['changes the shape', 'out({ key: m.id })', { carries: { '/key': '/id' }, output: {} }],
  ['rewrites all', 'out({ n: m.id })', { ...NO_ID, writes: [''], output: {} }],
  [
    'works on some',
    'out(m.id % 2 ? line : { ...m, n: 1 })',
    { writes: ['/n'], when: { properties: { id: { multipleOf: 2 } } } },
  ],
]) {
  test(`a sound stage that ${name} passes`, async () => {
    const { code, law, faults, errors } = await replay(stage, { contract });
    assert.deepEqual([faults, errors, code, law('no-loss').cases], [[], [], 0, 5000]);
  });
}

const RARE = 'm.id % 1000 === 7';

for (const [name, stage, found, contract] of [
  ['drops', `if (!(${RARE})) out(line)`, [['no-loss', 5, 1]]],
  ['repeats', `out(line); if (${RARE}) out(line)`, [['no-duplicates', 5, 1]]],
  ['stores', `if (${RARE}) throw new Error("no"); out(line)`, [['no-loss', 5, 1]]],
  ['damages', `out(${RARE} ? { id: m.id } : line)`, [['passthrough', 5, 1]]],
  ['damages, with no id', `out(${RARE} ? { id: m.id } : line)`, [['passthrough', 5, 1]], NO_ID],
  [
    'writes the wrong type',
    `out({ ...m, text: ${RARE} ? 1 : "" })`,
    [['conforms', 5, 1]],
    { writes: ['/text'] },
  ],
  [
    'writes outside "when"',
    `out(m.id % 2 && !(${RARE}) ? line : { ...m, n: 1 })`,
    [['passthrough', 5, 1]],
    { writes: ['/n'], when: { properties: { id: { multipleOf: 2 } } } },
  ],
  [
    'keeps too much',
    `if (m.id % 2 === 0 || ${RARE}) out(line)`,
    [['no-loss', 5, 1]],
    { kind: 'filter', keeps: { properties: { id: { multipleOf: 2 } } } },
  ],
  [
    'loses one and repeats another',
    `if (m.id !== 7) out(line); if (m.id === 8) out(line)`,
    [
      ['no-loss', 1, 1],
      ['no-duplicates', 1, 1],
    ],
  ],
]) {
  test(`a stage that ${name} is caught, with a count and one message`, async () => {
    const result = await replay(stage, { contract });
    assert.deepEqual([result.found, result.code], [found, 1]);
  });
}

for (const [name, stage] of [
  ['a little', SHUFFLING],
  ['wholly', { shell: 'tac' }],
]) {
  test(`a promise of order that is broken ${name} is caught`, async () => {
    assert.deepEqual((await replay(stage, { contract: { promises: ['ordered'] } })).broken, ['ordered']);
  });
}

test('a fault that takes thousands of messages to show is reported, though it does not recur alone', async () => {
  const { faults } = await replay(['if (++count !== 4000) out(line)', 'let count = 0;']);
  assert.deepEqual(
    faults.map(({ law, extent }) => [law, extent]),
    [['no-loss', 'once']],
  );
  assert.match(faults[0].facts.at(-1)[1], /t\.ndjson:4000/);
});

test('an output that is thousands of places late breaks a promise of order', async () => {
  const late = { shell: "awk 'NR==11{held=$0;next}{print}END{if(held)print held}'" };
  assert.deepEqual((await replay(late, { contract: { promises: ['ordered'] } })).broken, ['ordered']);
});

for (const shell of ['sort', 'tac']) {
  test(`${shell} passes on traffic that repeats itself`, async () => {
    const traffic = lines(5000, (id) => ({ id: (id * id) % 701 }));
    assert.equal((await replay({ shell }, { contract: NO_ID, traffic })).code, 0);
  });
}

test('a stage that only re-orders lines passes where ids repeat', async () => {
  const traffic = lines(5000, (id) => ({ id: id % 1500, text: `t${id}` }));
  const shell = 'awk \'{ print (NR * 7919) % 1009 + 1009 * int(NR / 1009), $0 }\' | sort -n | cut -d" " -f2-';
  const { code, faults } = await replay({ shell }, { traffic });
  assert.deepEqual([faults, code], [[], 0]);
});

for (const [name, times, found] of [
  ['no fault', '1', []],
  ['no loss', 'n % 10 ? 0 : 1', [['no-loss', 4500, 2]]],
  ['no late loss', 'n === 4000 ? 0 : 1', [['no-loss', 1, 0]]],
  ['no repeat', 'n % 10 === 1 ? 2 : 1', [['no-duplicates', 500, 2]]],
]) {
  test(`damage that is waived ${found.length > 0 ? 'hides' : 'is'} ${name}`, async () => {
    const stage = [`for (let left = ${times}; left--; ) out({ id: -1 - n }); n++`, 'let n = 0;'];
    const contract = { stateful: true, waive: { passthrough: 'it reshapes' } };
    assert.deepEqual((await replay(stage, { contract })).found, found);
  });
}

test('a loss and a late repeat are not taken for one damaged message', async () => {
  const { broken } = await replay({ shell: "awk 'NR==100{next}{print}NR==5{held=$0}NR==3000{print held}'" });
  assert.deepEqual(broken, ['no-loss', 'no-duplicates']);
});

test('an expand that yields more among others than alone is caught', async () => {
  const stage = ['if (last) out(last); out((last = { ...m, n: 1 }))', 'let last;'];
  assert.deepEqual((await replay(stage, { contract: { kind: 'expand', writes: ['/n'] } })).broken, [
    'no-duplicates',
  ]);
});

test('a crash does not hide a loss just before it', async () => {
  const { faults } = await replay({
    shell: `awk '/"id":1400,/{next} /"id":1500,/{exit 3} {print; fflush()}'`,
  });
  assert.deepEqual(faults.map(({ input }) => JSON.parse(input[0]).id).sort(), [1400, 1500]);
});

test('a log line at the head of the traffic is a bad line like any other', async () => {
  const { code, notes } = await replay({ shell: 'cat' }, { traffic: `[INFO] started\n${lines(3)}` });
  assert.deepEqual([code, /t.ndjson:1: it is not JSON/.test(notes[0])], [0, true]);
});

const LARGE = lines(30_000, () => ({ filler: 'x'.repeat(400) }));

test('a crash costs only its own message, and hides no fault after it', async () => {
  const stage = [
    'if (m.id === 100) { process.exitCode = 3; await new Promise(() => process.stdout.write("", () => process.exit())); } out(m.id === 29000 ? { id: m.id } : line)',
  ];
  const { broken, law } = await replay(stage, { traffic: LARGE });
  assert.deepEqual([broken, law('no-loss').cases], [['no-loss', 'passthrough'], 29_999]);
});

test('what is too much to hold is paired on disk', async () => {
  const [sound, faulty] = await Promise.all(
    ['tac', 'tac | sed \'/"id":12345,/d\''].map((shell) => replay({ shell }, { traffic: LARGE })),
  );
  assert.deepEqual([sound.code, faulty.found], [0, [['no-loss', 1, 1]]]);
});

test('bad lines are named by their numbers, and neither sent nor blamed', async () => {
  const { code, notes, law } = await replay('if (typeof m.id !== "number") process.exit(1); out(line)', {
    traffic: `${lines(2)}\n{"id": oops\n{"id":"x"}\n${lines(2)}`,
  });
  assert.deepEqual([code, law('no-loss').cases], [0, 4]);
  assert.match(
    notes[0],
    /2 lines of t.ndjson .*\n.*t\.ndjson:4: it is not JSON.*\n.*t\.ndjson:5: \/id must be integer/,
  );
});

const values = lines(3)
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

for (const [name, options] of Object.entries({
  gzip: { traffic: gzipSync(lines(3)), file: 't.ndjson.gz' },
  stdin: { traffic: lines(3), file: '-' },
  'gzip on stdin': { traffic: gzipSync(lines(3)), file: '-' },
  'a byte-order mark, CRLF and no final newline': {
    traffic: `\ufeff${lines(3).trim().replaceAll('\n', '\r\n\r\n')}`,
  },
  'an array': { traffic: JSON.stringify(values) },
  'a pretty-printed array': { traffic: JSON.stringify(values, null, 2) },
  'pretty-printed documents': { traffic: values.map((value) => JSON.stringify(value, null, 2)).join('\n') },
})) {
  test(`traffic may be ${name}`, async () => {
    const { code, law, notes } = await replay({ shell: 'cat' }, options);
    assert.deepEqual([code, law('passthrough').cases, notes], [0, 3, []]);
  });
}

for (const [name, stage, options, message] of [
  [
    'the gzip file is cut short',
    { shell: 'cat' },
    { traffic: gzipSync(TRAFFIC).subarray(0, 5000), file: 't.gz' },
    /cannot be read to its end/,
  ],
  ['no line is valid', { shell: 'cat' }, { traffic: '{}\n' }, /no valid message/],
  [
    'hardly a line is valid',
    { shell: 'cat' },
    { traffic: '{}\n'.repeat(50) + lines(1) },
    /hardly a valid message/,
  ],
  ['nothing is written', { shell: 'cat' }, { contract: { writes: ['/n'] } }, /never changed anything/],
  ['nothing comes out', { shell: 'sed d' }, { contract: { kind: 'filter' } }, /Nothing ever came out/],
  ['the stage cannot start', { shell: 'no-such-program' }, {}, /cannot start/],
]) {
  test(`there is no verdict where ${name}`, async () => {
    const { code, errors } = await replay(stage, options);
    assert.match(errors.join(), message);
    assert.equal(code, 2);
  });
}
