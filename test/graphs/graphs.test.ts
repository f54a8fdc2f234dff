import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { badEnding, eventsOf, messagesOf } from '../../src/core/script/history.ts';
import { batchScript } from '../../src/core/script/script.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { fitOf } from '../../src/tools/diff/pipeline-fit.ts';
import { CLI, report, run } from '../support/cli.ts';
import { feature, MESSAGE } from '../support/stages.ts';
import { byName, factsOf, graph, requiring, stagesProject } from './stages.ts';

const linking = (body) => [{ outputs: { links: MESSAGE } }, `${body}; out(line)`];
const STAGES = {
  a: [],
  b: [{ writes: ['/b'] }, 'out({ ...m, b: 1 })'],
  lossy: [{}, ''],
  picky: [{ input: { allOf: [MESSAGE, { required: ['text'] }] } }],
  once: [{ kind: 'filter', stateful: true }, 'if (!seen.has(m.id)) out(line); seen.add(m.id)'],
  tree: linking('if (m.id < 8) for (const id of [2 * m.id, 2 * m.id + 1, 1]) emit("links", { id })'),
  spin: linking('emit("links", m)'),
  stray: linking('if (m.id === 1) emit("links", { id: "2" })'),
  flaky: [{}, 'if (!seen.has(m.id)) { seen.add(m.id); throw new Error("not yet") } out(line)'],
  slow: [{}, 'await new Promise((resolve) => setTimeout(resolve, 100)); out(line)', { stop: 'signal' }],
  hoard: [
    { outputs: { links: MESSAGE } },
    'out(line); if (m.id === 1) process.on("exit", () => emit("links", { id: 2 }))',
    { timeout: '1s' },
  ],
};
const selfLoop = (name, more) =>
  graph(name, name, [`upstream -> ${name}`, `${name} -> downstream`, `${name}.links -> ${name}`], more);
const fan = (name, other) =>
  graph(
    name,
    `b, ${other}, a`,
    ['upstream -> a', `a -> [b, ${other}, copy]`, 'b -> downstream', `${other} -> downstream`],
    'sinks: { copy: true }',
  );
const GRAPHS = {
  ...fan('fan', 'once'),
  ...fan('leak', 'lossy'),
  ...fan('misfit', 'picky'),
  ...graph('crawl', 'once, tree', [
    'upstream -> once',
    'once -> tree',
    'tree -> downstream',
    'tree.links -> once',
  ]),
  ...graph('retry', 'flaky, slow', [
    'upstream -> flaky',
    'flaky -> downstream',
    'flaky.errors -> slow, carries: original',
    'slow -> flaky',
  ]),
  ...graph('strict', 'a', ['upstream -> a', 'a -> downstream, schema: { required: [text] }']),
  ...selfLoop('spin', 'loops: { messages: 20 }'),
  ...selfLoop('stray'),
  ...selfLoop('hoard'),
};
const ONE = 'When upstream sends: >> {"id": 1}';

async function runGraphs(steps) {
  const scenarios = Object.entries(steps).map(([name, own]) => [
    name,
    [`Given the "${name}" pipeline`, ONE, ...own],
  ]);
  const files = { ...GRAPHS, 'features/a.feature': feature(Object.fromEntries(scenarios), '') };
  const result = await report(['test'], { cwd: stagesProject(STAGES, files) });
  return { named: byName(result), notes: result.notes };
}

test('broadcast, merge, a crawl and a retry loop each run to their end', async () => {
  const { named } = await runGraphs({
    fan: [
      'Then downstream receives, in any order: >> {"id": 1} // {"id": 1, "b": 1}',
      'And the "copy" output receives: >> {"id": 1}',
      'And the edge "a -> b" carries 1 message',
      'And no message is lost',
    ],
    crawl: ['Then downstream receives 15 messages', 'And the edge "tree.links -> once" carries 21 messages'],
    retry: [
      'Then downstream receives the message unchanged',
      'And the edge "flaky.errors -> slow" carries: >> {"id": 1}',
      'And the error store is empty',
      'And no message is lost',
    ],
  });
  assert.equal(Object.keys(named).length, 3);
  for (const { status, reason } of Object.values(named)) assert.equal(status, 'passed', reason);
});

test('a failure names the stage and the edge', async () => {
  const any = ['Then no message is lost'];
  const { named, notes } = await runGraphs({
    leak: any,
    misfit: any,
    strict: any,
    stray: any,
    spin: any,
    hoard: any,
  });
  const where = (name) => [factsOf(named[name]).stage, factsOf(named[name]).edge];
  assert.deepEqual(where('leak'), ['lossy', 'lossy -> downstream']);
  assert.deepEqual(where('misfit'), ['a', 'a -> picky']);
  assert.deepEqual(where('strict'), ['a', 'a -> downstream']);
  assert.deepEqual(where('stray'), ['stray', 'stray.links -> stray']);
  assert.match(notes.join(), /quiet period was taken as the end of a loop in "hoard"/);
  assert.match(named.spin.reason, /sent 21 messages round the edge "spin.links -> spin"/);
  assert.match(named.hoard.reason, /was closing, when a message came along the edge "hoard.links -> hoard"/);
});

test('a loop that was closed in haste is run again, and one that is slow and endless is ended', async () => {
  const later = (body) => linking(`setTimeout(() => { ${body} }, 200)`);
  const stages = {
    timer: later('if (m.id === 1) emit("links", { id: 2 })'),
    plod: [{}, 'await new Promise((resolve) => setTimeout(resolve, 20)); out(line)'],
  };
  const plod = graph('plod', 'plod', ['upstream -> plod', 'plod -> plod'], 'loops: { within: 300ms }');
  const project = new Project(stagesProject(stages, { ...selfLoop('timer'), ...plod }));
  const [timed, endless] = await Promise.all(
    ['timer', 'plod'].map((name) =>
      new Runner(project.pipeline(name), 1).run(batchScript([], [messageFromValue({ id: 1 })])),
    ),
  );
  assert.deepEqual([messagesOf(timed, 'received').length, badEnding(timed)], [2, undefined]);
  assert.match(badEnding(endless).detail, /still sending messages round the edge "plod -> plod" after 0.3 s/);
});

test('each edge is proved from the contracts, with what passes through', () => {
  const scored = { allOf: [MESSAGE, requiring('score', 'integer')] };
  const project = new Project(
    stagesProject(
      { ...STAGES, score: [{ writes: ['/score'], output: scored }], rank: [{ input: scored }] },
      {
        ...GRAPHS,
        ...graph('through', 'score, a, rank', [
          'upstream -> score',
          'score -> a',
          'a -> rank',
          'rank -> downstream',
        ]),
        ...graph('around', 'score, a, rank', [
          'upstream -> [score, a]',
          'score -> a',
          'a -> rank',
          'rank -> downstream',
        ]),
      },
    ),
  );
  const misfits = (name) =>
    fitOf(project.pipeline(name)).edges.flatMap(({ verdict, way }) =>
      verdict === 'compatible' ? [] : way.name,
    );
  assert.deepEqual(['crawl', 'retry', 'through', 'around', 'misfit', 'strict'].map(misfits), [
    [],
    [],
    [],
    ['a -> rank'],
    ['a -> picky'],
    ['a -> downstream'],
  ]);
});

test('a stalled consumer holds back the producer two edges away, and nothing is lost', async () => {
  const cat = [{}, '', { run: 'cat' }];
  const files = graph('p', 'a, b', ['upstream -> a', 'a -> b', 'b -> downstream']);
  const rig = await new Runner(
    new Project(stagesProject({ a: cat, b: cat }, files)).pipeline('p'),
    1,
  ).openRig();
  const messages = Array.from({ length: 800 }, (_, id) => messageFromValue({ id, text: 'x'.repeat(10_000) }));
  try {
    await rig.perform({ do: 'stall' });
    await rig.perform({ do: 'send', messages });
    await rig.perform({ do: 'await', until: { of: 'carried', edges: [1], count: 100 } });
    await rig.perform({ do: 'await', until: { of: 'carried', edges: [1], count: 400 }, atMostMs: 200 });
    assert.ok(eventsOf(rig.history, 'relayed').length < 400);
    await rig.perform({ do: 'resume' });
    await rig.perform({ do: 'close' });
    assert.deepEqual([messagesOf(rig.history, 'received').length, badEnding(rig.history)], [800, undefined]);
  } finally {
    await rig.stop();
  }
});

test('a bad graph is refused, with its line', () => {
  const whole = ['upstream -> a', 'a -> downstream'];
  const cases = [
    ['a', ['upstream -> a', 'a -> donwstream'], '', 5, /"donwstream" is nothing that a can feed/],
    ['a', [...whole, 'a.links -> a'], '', 6, /there is no output "a.links"/],
    ['a, b', [...whole, 'b -> [b, downstream]'], '', 2, /nothing from upstream reaches "b"/],
    ['tree', ['upstream -> tree', 'tree -> downstream'], '', 2, /the output "tree.links" goes nowhere/],
    ['a', whole, 'sinks: { lake: true }', 6, /nothing feeds the sink "lake"/],
    ['a', whole, 'sinks: { a: true }', 6, /the name "a" is taken/],
    ['a', [...whole, 'a -> downstream'], '', 6, /is there twice/],
    ['a', ['upstream -> a', 'a -> downstream, carries: original'], '', 5, /from an error store/],
    ['a', whole, 'order: any', 6, /a graph has one order/],
    ['batch', ['upstream -> batch', 'batch -> batch'], '', 2, /cannot be in a loop/],
  ];
  const files = cases.map(([stages, edges, more], at) => graph(`p${at}`, stages, edges, more));
  const project = new Project(
    stagesProject({ ...STAGES, batch: [{}, '', { input: 'file' }] }, Object.assign({}, ...files)),
  );
  for (const [at, [, , , line, problem]] of cases.entries())
    assert.throws(
      () => project.pipeline(`p${at}`),
      ({ message }) => problem.test(message) && message.includes(`p${at}.pipeline.yaml:${line}`),
    );
});

test('the specs draw a graph, and load and replay say that they take none', async () => {
  const cwd = stagesProject(STAGES, { ...GRAPHS, traffic: '{"id": 1}\n' });
  await run(process.execPath, [CLI, 'docs'], { cwd });
  const page = readFileSync(join(cwd, 'reports/specs/pipelines/crawl.md'), 'utf8');
  assert.match(page, /n1\["once"\]\n {2}n2\["tree"\][\s\S]*n2 -->\|"links"\| n1/);
  for (const [command, ...more] of [['load'], ['replay', 'traffic']]) {
    const args = [CLI, command, 'contracts/crawl.pipeline.yaml', ...more];
    const { code, stdout, stderr } = await run(process.execPath, args, { cwd });
    assert.equal(code, 2);
    assert.match(stdout + stderr, new RegExp(`${command} takes a stage or a chain, and "crawl" is a graph`));
  }
});
