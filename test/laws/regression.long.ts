// The command and the scenario that a failure gives are run: each fails on the faulty stage and passes on the fixed one.
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLI, project, report, run, stagecheck } from '../support/cli.ts';
import { CALL, ERRORS, feature, nodeStage, oneStage } from '../support/stages.ts';

const bin = project({ stagecheck: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
chmodSync(join(bin, 'stagecheck'), 0o755);

const COPY = nodeStage('out(line)');
const writing = (value, before) => nodeStage(`out({ ...m, n: ${value} })`, before);
const WRITES = { writes: ['/n'], waive: { int64: 'JSON.parse' } };
const retrying = (attempts) =>
  nodeStage(
    `for (let attempt = 1; !(await call(m.id % 2)).ok; attempt++) if (attempt === ${attempts}) throw new Error('down'); out(line)`,
    CALL,
  );

/** Each: the law, the faulty stage, the fixed one, and what the contract needs to say. */
const faults = [
  ['passthrough', nodeStage('out(m)'), COPY],
  [
    'conforms',
    writing('m.text === "" ? null : 1'),
    writing('1'),
    { ...WRITES, output: { properties: { n: { type: 'integer' } } } },
  ],
  ['no-loss', nodeStage('if (line.length > 65536) process.exit(0); out(line)'), COPY],
  ['no-loss', nodeStage('if (!/" : /.test(line)) out(line)'), COPY],
  ['no-duplicates', nodeStage('out(line); if (line.includes("\\u2028")) out(line)'), COPY],
  ['deterministic', writing('Math.floor(Date.now() / 1000)'), writing('1'), WRITES],
  ['message-order', writing('last = m.text ?? last', 'let last;'), writing('m.text'), WRITES],
  ['reads', writing('m.id % 2'), writing('m.text?.length'), { ...WRITES, reads: ['/text'] }],
  ['framing', COPY.replace(".setEncoding('utf8')", ''), COPY],
  [
    'error-store',
    nodeStage('out(line)').replace('console.error(', 'if (!line.includes("\\ufffd")) console.error('),
    COPY,
  ],
  [
    'retries',
    retrying(2),
    retrying(3),
    { errors: { ...ERRORS, attempts: 3 }, services: { api: { env: 'API' } } },
  ],
  [
    'ordered',
    nodeStage('all.unshift(line)', 'const all = []; process.once("beforeExit", () => all.forEach(out));'),
    COPY,
    { promises: ['ordered'] },
  ],
  [
    'idempotent',
    writing('[m.n ?? 0].flat().concat(1)'),
    writing('[1]'),
    { ...WRITES, promises: ['idempotent'] },
  ],
];

async function failsThenPasses(cwd, { repeat, keep }, fixed) {
  const statuses = async () => {
    const runs = [
      run('sh', ['-c', repeat], { cwd, env: { PATH: `${bin}:${process.env.PATH}` } }),
      stagecheck(['test', 'kept.feature'], { cwd }),
    ];
    return (await Promise.all(runs)).map(({ code }) => code);
  };
  await run('cp', [keep, 'kept.feature'], { cwd });
  assert.deepEqual(await statuses(), [1, 1]);
  project({ 'stages/s/stage.mjs': fixed }, cwd);
  assert.deepEqual(await statuses(), [0, 0]);
}

for (const [index, [law, code, fixed, contract]] of faults.entries()) {
  const target =
    index % 2 === 0
      ? ['s']
      : ['contracts/s.contract.json', '--', 'sh', '-c', 'exec node "$0"', 'stages/s/stage.mjs'];
  test(`${law}, found by check ${target[0]}`, async () => {
    const cwd = project(oneStage({ code, contract }));
    const { counterexamples } = (
      await report(['check', '--seed', '1', '--law', law, ...target], { cwd })
    ).law(law);
    assert.ok(counterexamples[0].input.length <= 3);
    await failsThenPasses(cwd, counterexamples[0], fixed);
  });
}

test("a user's scenario on recorded messages is shrunk and kept", async () => {
  const traffic = Array.from({ length: 200 }, (_, id) =>
    JSON.stringify({ id, text: 'some text', rare: id === 137 ? false : undefined }),
  );
  const steps = [
    'When upstream sends the messages in "t.ndjson"',
    'Then downstream receives the messages unchanged',
  ];
  const cwd = project({
    ...oneStage({ code: nodeStage('out({ ...m, rare: m.rare || undefined })') }),
    'features/a.feature': feature({ steps }),
    't.ndjson': traffic.join('\n'),
  });
  const [counterexample] = (await report(['test'], { cwd })).scenarios[0].counterexamples;
  assert.deepEqual(counterexample.input, ['{"id":137,"rare":false}']);
  await failsThenPasses(cwd, counterexample, COPY);
});

test("a literal expectation, and a scenario with a step of the user's, are reported unshrunk", async () => {
  const send = 'When upstream sends: >> {"id": 1, "text": "abc"} {"id": 2, "x": null}';
  const cwd = project({
    ...oneStage({ code: nodeStage('out({ ...m, x: undefined })') }),
    'steps/own.mjs': "import { Given } from 'stagecheck'; Given('something outside', () => {});",
    'features/a.feature': feature({
      literal: [send, 'Then downstream receives: >> {"id": 1, "text": "abc"} {"id": 2, "x": null}'],
      outside: [
        'And something outside',
        send,
        'Then everything that the stage does not write passes through',
      ],
    }),
  });
  for (const { counterexamples } of (await report(['test'], { cwd })).scenarios) {
    assert.deepEqual([counterexamples[0].extent, counterexamples[0].input.length], ['unshrunk', 2]);
  }
});

test('a failure that does not recur is still reported, with its batch', async () => {
  const code = nodeStage(
    'if (m.text === "" && !fs.existsSync("seen")) return fs.writeFileSync("seen", ""); out(line)',
    'import fs from "node:fs";',
  );
  const [{ extent, input }] = (
    await report(['check', 's', '--seed', '1', '--law', 'no-loss'], { cwd: project(oneStage({ code })) })
  ).law('no-loss').counterexamples;
  assert.equal(extent, 'once');
  assert.ok(input.length > 1);
});
