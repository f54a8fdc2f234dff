import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { globSync } from 'tinyglobby';
import { linux } from '../../src/rig/platform/system/linux.ts';
import { pipeReadersIn, portable, usagesIn } from '../../src/rig/platform/system/portable.ts';
import { needs, ROOT } from '../support/cli.ts';
import { eventually } from '../support/processes.ts';
import { oneStage, runScenarios } from '../support/stages.ts';

async function start(t, script, env = {}) {
  const child = spawn('sh', ['-c', `echo; ${script}`], { detached: true, env: { ...process.env, ...env } });
  t.after(() => process.kill(-child.pid, 'SIGKILL'));
  await once(child.stdout, 'data');
  return child.pid;
}

for (const [name, system] of Object.entries(
  process.platform === 'linux' ? { linux, portable } : { portable },
))
  describe(`the ${name} form`, needs('ps', 'lsof'), () => {
    test('finds processes by their mark, from Node and from a shell', async (t) => {
      const mark = `MARK_${randomUUID().slice(0, 8)}`;
      const [one, twelve] = [
        await start(t, 'read _', { [mark]: '1' }),
        await start(t, 'read _', { [mark]: '12' }),
      ];
      const both = [one, twelve].sort();
      assert.deepEqual(system.processesMarked(mark, '1'), [one]);
      assert.deepEqual(system.processesMarked(mark).sort(), both);
      const listed = execFileSync('sh', ['-c', system.listMarked, 'sh', mark], { encoding: 'utf8' });
      assert.deepEqual(listed.trim().split('\n').map(Number).sort(), both);
    });

    test('tells a working group from an idle one, and adds up its memory', async (t) => {
      const idle = await start(t, 'read _');
      const busy = await start(t, 'sleep 600 & sleep 600 & while :; do :; done');
      for (const meter of [system.usageMeter(), system.usageMeter({ mayLag: true })]) {
        await eventually(() => {
          const usages = meter([idle, busy]);
          const [small, large] = [usages.get(idle), usages.get(busy)];
          return large?.isWorking() && !small.isWorking() && large.residentBytes > 2 * small.residentBytes;
        });
      }
    });

    test('sees which members of a pipeline read a pipe', async (t) => {
      const group = await start(t, 'sleep 600 | cat | cat');
      const programs = () => system.membersOf(group).filter(({ isShell }) => !isShell);
      await eventually(() => programs().length === 3);
      const seen = programs().map(({ parent, readsPipe }) => `${parent === group} ${readsPipe}`);
      assert.deepEqual(seen.sort(), ['true false', 'true true', 'true true']);
    });
  });

test('a stage may open /dev/stdin, /dev/stdout and /dev/stderr, even after its input has ended', async () => {
  const run = 'sleep 0.2; echo hello > /dev/stderr && cat /dev/stdin > /dev/stdout';
  const echo = ['When upstream sends: >> {"id": 1}', 'Then downstream receives the messages unchanged'];
  assert.equal((await runScenarios(oneStage({ stage: { run } }), { echo })).code, 0);
});

test('the times, states and pipes of macOS are read', () => {
  const usages = usagesIn('  501   1200   0:00.25 Ss\n  501  40000  61:02.50 U+\n  777    800   0:00.01 I\n');
  const read = [...usages].map(([group, each]) => [
    group,
    each.residentBytes,
    each.cpuSeconds,
    each.isWorking(),
  ]);
  assert.deepEqual(read, [
    [501, 41_200 * 1024, 3662.75, true],
    [777, 800 * 1024, 0.01, false],
  ]);
  assert.deepEqual(
    pipeReadersIn('p7\nf0\ntunix\nn->0x1f\np8\nf0\ntPIPE\nn->0x2e\np9\nf0\ntFIFO\nn/tmp/in\n'),
    [8],
  );
});

test('only the Linux form uses /proc', () => {
  const users = globSync(['src/**/*.ts', 'steps/**/*.ts'], {
    cwd: ROOT,
    ignore: '**/platform/system/**',
  }).filter((file) => /['"` ]\/proc\b|process\.platform/.test(readFileSync(`${ROOT}/${file}`, 'utf8')));
  assert.deepEqual(users, []);
});
