import { pathToFileURL } from 'node:url';
import { ROOT } from '../../test/support/cli.ts';
import { EARLIER, earlierStagecheck } from '../earlier.ts';
import { summaryProject } from '../github.ts';
import { STAGECHECK } from '../measure.ts';
import { CONTRACT, order, orderProject } from '../orders.ts';

const withContract = (more) => ({ 'contracts/total.contract.json': { ...CONTRACT, ...more } });
const THREE_PROMISES = { promises: ['ordered', 'streaming', 'idempotent'] };
const ROUNDING = { waive: {} };
const SLOW = 'sleep 3; node total.js';
const FROM_CODE = `import { check } from '${pathToFileURL(ROOT)}/dist/src/api/index.js';
process.exit((await check({ target: 'total' })).verdict === 'pass' ? 0 : 1);`;

/** No other tool checks these laws, so the baseline is an earlier version. `before` undoes what a round has left. */
function againstEarlier(makeProject, words: string, { exits = 0, before = '' } = {}) {
  const running = (stagecheck: string) => ({
    command: `${before}${stagecheck} ${words}`,
    cwd: makeProject(),
    exits,
  });
  return { baseline: { name: EARLIER, ...running(earlierStagecheck()) }, ours: running(STAGECHECK) };
}

function againstOneStart(contract, exits = 0) {
  const cwd = orderProject({
    ...withContract(contract),
    'stages/total/stage.json': { contract: 'total', run: SLOW },
  });
  return {
    baseline: { name: 'one start', command: `cd stages/total; ${SLOW} </dev/null`, cwd },
    ours: { command: `${STAGECHECK} check total`, cwd, exits },
    rounds: 3,
  };
}

export function* races() {
  const checking = (files, exits = 0) => againstEarlier(() => orderProject(files), 'check total', { exits });
  yield { work: '`check`, a sound stage', ...checking({}), target: 2, rounds: 15 };
  yield { work: '`check`, a stage that rounds integers', ...checking(withContract(ROUNDING), 1) };
  const examples = Array.from({ length: 10_000 }, (_, index) => JSON.stringify(order(index, 6))).join('\n');
  yield {
    work: '`check`, a sound stage, 10,000 examples of 1 KB',
    ...checking({ ...withContract({ examples: ['orders.ndjson'] }), 'contracts/orders.ndjson': examples }),
    rounds: 3,
  };
  yield {
    work: "`check`, GitHub's webhooks",
    ...againstEarlier(() => summaryProject(100), 'check summary --seed 1'),
    rounds: 3,
  };
  yield {
    work: "`init`, 100 of GitHub's webhooks",
    ...againstEarlier(
      () => summaryProject(100),
      'init --name drafted contracts/github-events.ndjson -- node stages/summary/summary.js',
      { before: 'rm -rf contracts/drafted.* stages/drafted features; ' },
    ),
    target: 4,
    rounds: 3,
  };
  const cwd = orderProject({ 'check.mjs': FROM_CODE });
  yield {
    work: '`check` from code',
    baseline: { name: 'the command', command: `${STAGECHECK} check total`, cwd },
    ours: { command: 'node check.mjs', cwd },
    rounds: 15,
  };
  yield { work: '`check`, a sound stage that takes 3 s to start', ...againstOneStart(THREE_PROMISES) };
  yield {
    work: '`check`, the same stage when it rounds integers',
    ...againstOneStart({ ...THREE_PROMISES, ...ROUNDING }, 1),
  };
}
