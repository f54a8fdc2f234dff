// Takes real tools from `init` to green, then plants a bug in each: npm run real-tools -- [NAME-FILTER]
// The tools are installed in REAL_TOOLS, or else under node_modules/.cache. No draft is edited.
import assert from 'node:assert/strict';
import { join, resolve } from 'node:path';
import { project, ROOT, stagecheck } from '../test/support/cli.ts';
import { install } from './real-tools/install.ts';
import { type RealTool, TOOLS } from './real-tools/tools.ts';

/** Findings are accepted on one seed, and all else runs on another, as it would in CI. */
const SEEDS = { accept: '1', gate: '2' };
const GATES = ['check', 'test'];

const chosen = TOOLS.filter(({ name }) => new RegExp(process.argv[2] ?? '').test(name));
assert(chosen.length > 0, `The filter matches none of: ${TOOLS.map(({ name }) => name).join(', ')}`);
const PATH = install(resolve(process.env.REAL_TOOLS ?? join(ROOT, 'node_modules/.cache/real-tools')));

interface Run {
  code: number;
  findings: string[];
}

async function judged(cwd: string, ...args: string[]): Promise<Run> {
  const { code, stdout } = await stagecheck([...args, '--json'], { cwd, env: { PATH } });
  const { findings: ofLaws = [], scenarios = [], errors } = JSON.parse(stdout);
  const findings = [...ofLaws, ...scenarios.flatMap(({ counterexamples }) => counterexamples)].map(
    ({ law, summary, facts, input }) =>
      `${law}: ${summary} ${[...facts.flat(), input.at(-1)].join(' ').slice(0, 400)}`,
  );
  return { code, findings: [...findings, ...errors] };
}

async function gates(cwd: string): Promise<Run[]> {
  const runs: Run[] = [];
  for (const gate of GATES) runs.push(await judged(cwd, gate, '--seed', SEEDS.gate));
  return runs;
}

function print(heading: string, findings: string[]): void {
  for (const finding of findings) console.log(`  ${heading}: ${finding}`);
}

/** A red run counts as a catch only if the same run was green without the bug. */
function verdictOn(sound: Run, faulty: Run): string {
  if (sound.code !== 0) return 'red without it';
  return ['missed', 'caught'][faulty.code] ?? 'no verdict';
}

async function measure({ name, traffic, format, command, setup, bug }: RealTool) {
  console.log(name);
  assert(setup.text.includes(bug.sound), `${setup.file} has no "${bug.sound}" to plant the bug in`);
  const cwd = project({ [traffic.file]: traffic.text, [setup.file]: setup.text });
  const options = ['--name', name, ...(format ? ['--message-format', format] : [])];
  const draft = await stagecheck(['init', traffic.file, ...options, '--', ...command], {
    cwd,
    env: { PATH },
  });
  if (draft.code > 1) {
    print('no draft', [draft.output.trim().split('\n').slice(-4).join(' ')]);
    return { tool: name, 'commands to green': 'never', bug: bug.about };
  }

  const { findings } = await judged(cwd, 'check', '--seed', SEEDS.accept);
  print('on the sound tool', findings);
  const needsAccept = draft.code !== 0 || findings.length > 0;
  if (needsAccept) await stagecheck(['check', '--accept', '--seed', SEEDS.accept], { cwd, env: { PATH } });
  const sound = await gates(cwd);
  for (const run of sound) print('still red', run.code === 0 ? [] : run.findings);

  project({ [setup.file]: setup.text.replace(bug.sound, bug.faulty) }, cwd);
  const faulty = await gates(cwd);
  for (const run of faulty) print('with the bug', run.code === 0 ? [] : run.findings);
  return {
    tool: name,
    'commands to green': sound.every(({ code }) => code === 0) ? 1 + Number(needsAccept) : 'more than 2',
    findings: findings.length,
    bug: bug.about,
    ...Object.fromEntries(GATES.map((gate, index) => [gate, verdictOn(sound[index], faulty[index])])),
  };
}

const rows: object[] = [];
for (const tool of chosen) rows.push(await measure(tool));
console.table(rows);
