import { spawnSync } from 'node:child_process';
import { CLI, environment } from '../test/support/cli.ts';

export interface Contender {
  /** A shell command. */
  command: string;
  cwd: string;
  /** The exit status that shows that it did the work. Default: 0. */
  exits?: number;
  /** Where it does only a share of the work to save time, what to multiply its time by. */
  scale?: number;
}

export interface Race {
  work: string;
  baseline: Contender & { name: string };
  ours: Contender;
  /** How many times faster than the baseline we aim to be. */
  target?: number;
  rounds?: number;
}

export const STAGECHECK = `"${process.execPath}" "${CLI}"`;

export function seconds({ command, cwd, exits = 0, scale = 1 }: Contender) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(command, {
    cwd,
    shell: true,
    // Extra certificates double the start of Node, which would flatter whoever starts it less often.
    env: environment({ NODE_EXTRA_CA_CERTS: undefined }),
    maxBuffer: 2 ** 28,
  });
  if (status !== exits)
    throw new Error(`${command} exited with ${status}\n${stdout}${stderr}`.slice(0, 4000));
  return (scale * (performance.now() - started)) / 1000;
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Whole process against whole process, in turns, so that a change in the machine's load falls on both. */
export function race({ work, baseline, ours, target, rounds = 5 }: Race) {
  rounds = Number(process.env.ROUNDS ?? rounds);
  const pairs = Array.from({ length: rounds }, () => [seconds(baseline), seconds(ours)]);
  const [theirTime, ourTime] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  const ratio = theirTime / ourTime;
  const aim = target === undefined ? '' : `${target}×${ratio >= target ? '' : ' (not met)'}`;
  console.log(
    `| ${work} | ${baseline.name}: ${theirTime.toFixed(2)} s | ${ourTime.toFixed(2)} s | ${ratio.toFixed(ratio < 10 ? 2 : 0)}× | ${aim} |`,
  );
}
