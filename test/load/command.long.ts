import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { project, ROOT, stagecheck } from '../support/cli.ts';
import { nodeStage, oneStage } from '../support/stages.ts';

const PROMPT = { promises: ['ordered', 'streaming'] };
const sleep = (ms) => `await new Promise((wake) => setTimeout(wake, ${ms}));`;
const onLinux = { skip: process.platform !== 'linux' && 'needs /proc' };

async function load(files, args, cwd = project(files)) {
  const { code, stdout } = await stagecheck(['load', '--json', ...args.split(' ')], { cwd });
  return { code, cwd, ...JSON.parse(stdout) };
}

/** `n` counts the messages, and the one that wakes the stage is number 1. */
const counting = (body, contract = PROMPT) =>
  oneStage({ contract, code: nodeStage(`n++; ${body}`, 'let n = 0;') });

describe('load', { concurrency: 4 }, () => {
  test('one stall shows in the latency of every message that was due meanwhile', async () => {
    // Each message fills the pipe, so a sender that timed from its own writes would see only a few slow ones.
    const traffic = JSON.stringify({ id: 1, text: 'x'.repeat(200_000) });
    const files = { ...counting(`if (n === 2) ${sleep(1000)} out(line)`), traffic };
    const { latencyMs, backlog, messages } = await load(
      files,
      's --traffic traffic --rate 100 --messages 100',
    );
    assert.equal(messages, 100);
    assert.ok(latencyMs.max >= 990 && latencyMs.p50 >= 480, JSON.stringify(latencyMs));
    assert.ok(backlog.peak >= 95);
  });

  test('start-up is not counted', async () => {
    const code = nodeStage(
      'out(line); writeFileSync("span", `${Date.now() - up}`)',
      `import { writeFileSync } from 'node:fs'; ${sleep(1000)} const up = Date.now();`,
    );
    const { seconds, cwd } = await load(oneStage({ code }), 's --messages 5');
    assert.ok(1000 * seconds < Number(readFileSync(join(cwd, 'stages/s/span'), 'utf8')) + 1000);
  });

  test('a straggler is not hidden by the repeats that overtake it', async () => {
    const files = counting('n === 2 ? setTimeout(out, 500, line) : out(line)', {});
    const { latencyMs } = await load({ ...files, t: '{"id":1}' }, 's --traffic t --rate 100 --messages 60');
    assert.ok(latencyMs.max >= 490);
  });

  test('with no id to tell repeats apart, the latency is not known', async () => {
    const files = counting('n === 2 ? setTimeout(out, 500, line) : out(line)', { id: undefined });
    const result = await load({ ...files, t: '{"id":1}' }, 's --traffic t --rate 1000 --messages 20');
    assert.deepEqual([result.code, result.latencyMs], [0, undefined]);
    assert.match(result.latencyUnknown, /could have come from several messages/);
  });

  for (const [kind, body, args = '--messages 200'] of [
    ['crash', 'if (n === 50) process.exit(3); out(line)'],
    ['quit', 'if (n === 50) process.exit(0); out(line)', '--duration 1m'],
    ['stored', 'if (n === 50) throw new Error("full"); out(line)', '--duration 1m'],
    ['lost', 'if (n !== 50) out(line)'],
    ['stray', 'out(line); if (n === 50) out(line)'],
    ['hang', `if (n === 50) ${sleep(1e6)} out(line)`, '--duration 1m --timeout 2s'],
    ['overloaded', `${sleep(20)} out(line)`, '--rate 2000 --messages 1000 --timeout 2s'],
  ]) {
    test(`a fault under load is exit 1, with no figures: ${kind}`, async () => {
      const { code, faults, throughput } = await load(counting(body), `s ${args}`);
      assert.deepEqual([code, faults[0].kind, throughput], [1, kind, undefined]);
    });
  }

  test('a rate that is not kept up is exit 1, with the figures that show it', async () => {
    const { code, backlog, throughput } = await load(
      counting(`${sleep(20)} out(line)`),
      's --rate 100 --duration 1s --timeout 1m',
    );
    assert.deepEqual([code, throughput < 60], [1, true]);
    assert.ok(backlog.isGrowing);
  });

  for (const [name, run, contract, isTimed] of [
    ['holds its output in a buffer', 'sed s/a/a/', {}, true],
    ['answers only at the end', 'sort', {}, true],
    ['drops messages', 'sed -n "p;n"', { kind: 'filter' }, true],
    ['answers twice', 'sed p', { kind: 'expand' }, true],
    ['sums up', 'wc -l', { kind: 'aggregate', output: {} }, false],
  ]) {
    test(`a sound stage is measured, though it ${name}`, async () => {
      const files = oneStage({ contract, stage: { run } });
      const [free, paced] = [
        await load(files, 's --messages 300'),
        await load(files, 's --rate 5000 --messages 300'),
      ];
      assert.deepEqual([free.code, free.messages, paced.code, 'latencyMs' in paced], [0, 300, 0, isTimed]);
    });
  }

  test('memory is that of the whole process group', onLinux, async () => {
    const code = nodeStage('out(line)', 'globalThis.held = Buffer.alloc(120 * 2 ** 20, 1);');
    const files = oneStage({ contract: PROMPT, code, stage: { run: 'cat | node stage.mjs | cat' } });
    assert.ok((await load(files, 's --messages 5')).peakMemoryBytes > 120 * 2 ** 20);
  });

  test('a stage that is slow to read holds back the one before it, and nothing is lost', async () => {
    const wide = nodeStage('for (let i = 0; i < 40; i++) out(line)');
    const files = {
      ...counting(`if (n === 2) ${sleep(600)} out(line)`),
      'contracts/wide.contract.json': { stage: 'wide', kind: 'expand', input: {}, id: '/id', ...PROMPT },
      'stages/wide/stage.json': { contract: 'wide', run: 'node wide.mjs' },
      'stages/wide/wide.mjs': wide,
      'contracts/p.pipeline.json': { pipeline: 'p', stages: ['wide', 's'] },
      t: JSON.stringify({ id: 1, text: 'x'.repeat(100_000) }),
    };
    const { code, stages } = await load(files, 'p --traffic t --rate 1000 --messages 10');
    assert.deepEqual([code, stages[1].outputs], [0, 400]);
    assert.ok(stages[1].backlog.peak < 400);
  });

  test('copies share the work, and in sequence only one message is ever in the line', async () => {
    const files = counting('out(line); appendFileSync("seen", `${process.pid}\\n`)');
    files['stages/s/stage.mjs'] = `import { appendFileSync } from 'node:fs'; ${files['stages/s/stage.mjs']}`;
    const { cwd, backlog } = await load(files, 's --replicas s=3 --sequence --messages 9');
    const counts = {};
    for (const pid of readFileSync(join(cwd, 'stages/s/seen'), 'utf8').trim().split('\n'))
      counts[pid] = (counts[pid] ?? 0) + 1;
    assert.deepEqual([Object.values(counts).sort(), backlog.peak], [[1, 4, 4, 4], 1]);
  });

  test('each station of the factory is measured alone, and planned from that', async () => {
    const { stages, plan } = await load(
      {},
      'factory --messages 6 --target 90',
      join(ROOT, 'examples/factory'),
    );
    for (const at of [0, 1, 2]) {
      assert.equal(plan.stages[at].replicas, Math.ceil(90 / stages[at].alone.throughput));
      assert.ok(stages[at].latencyUnknown && stages[at].outputs === 6);
    }
  });

  test('names stay text in the terminal and on the page', async () => {
    const traffic = '<b>\u001b[2J';
    const cwd = project({ ...oneStage({ contract: PROMPT }), [traffic]: '{"id":1}\nnot json\n' });
    const args = [
      'load',
      'contracts/s.contract.json',
      '--traffic',
      traffic,
      '--duration',
      '300ms',
      '--',
      'cat',
    ];
    const { code, stdout } = await stagecheck(args, { cwd });
    const page = readFileSync(join(cwd, 'reports/runs/load/s.html'), 'utf8');
    assert.deepEqual([code, stdout.includes('\u001b'), /<b>|<script|https?:/.test(page)], [0, false, false]);
    assert.match(stdout, /Left out: 1 invalid message/);
  });

  test('what cannot be measured is exit 2, with the reason', async () => {
    const filter = oneStage({ contract: { kind: 'filter' }, stage: { run: 'sed d' } });
    for (const [files, args, reason] of [
      [filter, 's --messages 5', /nothing came out/],
      [filter, 's --sequence', /every stage must be a map/],
      [filter, 's --replicas t=2', /"t" is not a stage/],
      [filter, 's --backlog 5', /needs --target/],
      [filter, 's --rate 0', /above 0/],
      [oneStage({ stage: { run: './absent' } }), 's', /cannot start/],
    ]) {
      const { code, errors } = await load(files, args);
      assert.equal(code, 2, args);
      assert.match(errors[0], reason);
    }
  });
});
