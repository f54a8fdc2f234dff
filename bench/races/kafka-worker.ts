// `check` of a FastStream worker on Kafka, beside an earlier version of stagecheck. Each check starts its own broker.
import { execSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { project, ROOT } from '../../test/support/cli.ts';
import { STAGECHECK } from '../measure.ts';

/** The last version that made every run in turn. */
const EARLIER = 'f6cc241';

function buildEarlier(): string {
  const folder = project();
  execSync(`git archive ${EARLIER} | tar -x -C "${folder}"`, { cwd: ROOT });
  execSync('npm ci --silent && npm run --silent build', { cwd: folder });
  return folder;
}

export function* races() {
  const folder = process.env.EARLIER_BUILD ?? buildEarlier();
  const earlier = `"${process.execPath}" "${join(folder, 'dist/src/cli/main.js')}"`;
  const checking = (variables: string, args: string, exits: number) => {
    const contender = (stagecheck: string) => {
      const cwd = project();
      cpSync(join(ROOT, 'bench/kafka-worker'), cwd, { recursive: true });
      return { command: `${variables} ${stagecheck} check rates --seed 1 ${args}`, cwd, exits };
    };
    return { baseline: { name: EARLIER, ...contender(earlier) }, ours: contender(STAGECHECK), rounds: 1 };
  };
  yield { work: '`check`, FastStream on Kafka, three flow promises', target: 4, ...checking('', '', 0) };
  yield { work: '`no-loss`, when that worker drops messages', ...checking('DROPS=1', '--law no-loss', 1) };
}
