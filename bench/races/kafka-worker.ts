// `check` of a FastStream worker on Kafka, beside an earlier version of stagecheck. Each check starts its own broker.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { project, ROOT } from '../../test/support/cli.ts';
import { EARLIER, earlierStagecheck } from '../earlier.ts';
import { STAGECHECK } from '../measure.ts';

export function* races() {
  const earlier = earlierStagecheck();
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
