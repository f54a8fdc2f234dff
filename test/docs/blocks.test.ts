// Every fenced block of the manual must be of a kind that is checked, or be one of the samples.

import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { ROOT } from '../support/cli.ts';
import { checkShell, checkUsage, parseCommand, wordsOf } from './commands.ts';
import { checkGherkin } from './gherkin.ts';
import { blocksIn, MANUAL, proseOf, read } from './pages.ts';
import { SAMPLES } from './samples.ts';
import { checkYaml } from './settings.ts';

const TESTS = globSync('test/*/*.ts', { cwd: ROOT }).map(read);
const isRunByTest = (page) => TESTS.some((text) => text.includes(`read('${page}')`));
const isPlayed = (page) => TESTS.some((text) => text.includes(`play('${page}'`));

function assertRunAsFile({ page, title }) {
  assert.ok(title && isRunByTest(page), 'no test runs this code');
}

const KINDS = {
  console: ({ page }) => assert.ok(isPlayed(page), `No test plays this page. Add play('${page}') to one.`),
  sh: checkShell,
  'text usage': checkUsage,
  gherkin: checkGherkin,
  yaml: checkYaml,
  js: assertRunAsFile,
  ts: assertRunAsFile,
  'ts types': ({ page }) =>
    assert.equal(page, 'docs/reference/api.md', 'only that page is made from the source'),
  python: assertRunAsFile,
  sql: assertRunAsFile,
  'text diagram': ({ text }) => assert.match(text, /[─►]/),
};

const shows = (block) => (sample) => sample.page === block.page && block.text.startsWith(sample.start);

async function check(block, context) {
  const sample = SAMPLES.find(shows(block));
  if (sample?.checkedIn) return assert.ok(read(sample.checkedIn).includes(`${basename(block.page)}'`));
  if (sample) return sample.check(block.text, context);
  // The page's own commands use its files, except for a CI workflow.
  if (block.title && isPlayed(block.page) && !block.title.includes('.github/')) return;
  const kinds = Object.keys(KINDS).join(', ');
  assert.ok(
    block.kind in KINDS,
    `Nothing checks this block. Mark it as one of ${kinds}, or add it to test/docs/samples.ts.`,
  );
  KINDS[block.kind](block);
}

const BLOCKS = MANUAL.flatMap((page) => blocksIn(page));
for (const block of BLOCKS) test(`${block.page}:${block.line}`, (context) => check(block, context));

test('no fence is passed over, and each sample is still in the manual', () => {
  assert.deepEqual(
    MANUAL.filter((page) => /```|~~~/.test(proseOf(page))),
    [],
  );
  for (const sample of SAMPLES)
    assert.equal(BLOCKS.filter((block) => shows(block)(sample)).length, 1, `${sample.page}: ${sample.start}`);
});

test('the tutorial and each guide have commands, and a test plays them', () => {
  const hasCommands = (page) => BLOCKS.some((block) => block.page === page && block.kind === 'console');
  const guides = MANUAL.filter((page) => /^docs\/(tutorial|guides\/)/.test(page));
  assert.deepEqual(
    guides.filter((page) => !isPlayed(page) || !hasCommands(page)),
    [],
  );
});

test('the commands in the prose parse, though they may leave arguments out', () => {
  const commands = MANUAL.flatMap((page) => [...proseOf(page).matchAll(/`(?:npx )?stagecheck ([^`]+)`/g)]);
  assert.ok(commands.length > 10);
  for (const [span, command] of commands) {
    try {
      parseCommand(wordsOf(command));
    } catch (error) {
      assert.match(error.code, /^commander\.(missing|help$)/, `${span}: ${error.message}`);
    }
  }
});

for (const [kind, text, complaint] of [
  ['', 'stagecheck test', /Nothing checks/],
  ['json', '{}', /Nothing checks/],
  ['ts', 'go();', /no test runs/],
  ['console', '$ true', /No test plays/],
  ['text diagram', 'stagecheck test', /did not match/],
  ['sh', 'stagecheck test && stagecheck check --sede 1', /unknown option/],
  ['sh', 'npx stagecheck check --law lossless', /no law/],
  ['sh', 'stagecheck check contracts/gone.contract.yaml', /there is no contracts/],
  ['sh', 'npm run gone', /no script/],
  ['sh', 'make', /no test knows/],
  ['text usage', 'stagecheck replay STAGE [TRAFFIC]', /missing required argument/],
  ['gherkin', 'Then downstream recieves nothing', /0 definitions/],
  ['gherkin', 'When upstream sends:', /goes with a colon/],
  ['yaml', 'promises: [orderd]', /orderd/],
  ['yaml', 'contract: a\nrnu: cat', /unknown key/],
]) {
  test(`a faulty block is caught: ${JSON.stringify(text)} as "${kind}"`, () => {
    const [block] = blocksIn('CHANGELOG.md', `\`\`\`${kind}\n${text}\n\`\`\`\n`);
    return assert.rejects(check(block), complaint);
  });
}
