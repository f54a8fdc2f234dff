// A user's project, with both forms of `module:` stage, and steps that import us and Cucumber.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { succeed } from './install.ts';

const input = { type: 'object', required: ['id'], properties: { id: { type: 'integer' } } };

export const usersProject = (type) => ({
  'package.json': { type },
  'contracts/examples.ndjson': '{"id":9007199254740993,"copies":1}\n{"id":2,"copies":2}\n{"id":3}\n',
  'contracts/copy.contract.json': { stage: 'copy', kind: 'expand', input, examples: ['examples.ndjson'] },
  'contracts/relay.contract.json': { stage: 'relay', input, id: '/id', examples: ['examples.ndjson'] },
  'stages/copy/stage.yaml': 'contract: copy\nmodule: copy.ts',
  'stages/copy/copy.ts': `export default (message: { copies?: number }) =>
    message.copies === 1 ? message : message.copies === 2 ? [message, message] : undefined;`,
  'stages/relay/stage.yaml': 'contract: relay\nmodule: relay.ts',
  'stages/relay/relay.ts': 'const input: NodeJS.ReadStream = process.stdin;\ninput.pipe(process.stdout);',
  'features/stages.feature': `Feature: Stages
    Scenario: A function
      Given the "copy" stage
      When we send one message for each number of copies
      Then the ids are "9007199254740993 2 2"
    Scenario: A program, in a conversation
      Given the "relay" stage
      When upstream sends the contract's examples
      Then downstream receives 3 messages
      When we send one message for each number of copies
      Then the ids are "9007199254740993 2 3"
      And downstream receives the messages unchanged`,
  // As a team has it that also runs plain cucumber-js.
  'steps/vocabulary.ts': "import 'stagecheck/steps';",
  'steps/send.ts': `import { stage, When } from 'stagecheck';
    When('we send one message for each number of copies', function () {
      return stage(this).send({ id: 9007199254740993n, copies: 1 }, { id: 2, copies: 2 }, { id: 3 });
    });`,
  'steps/look.ts': `import assert from 'node:assert/strict';
    import { Then } from '@cucumber/cucumber';
    import { stage } from 'stagecheck';
    Then('the ids are {string}', async function (ids: string) {
      const messages = await stage(this).received<{ id: number | bigint }>();
      assert.equal(messages.map(({ id }) => id).join(' '), ids);
    });`,
});

export async function assertSuitePasses(command, cwd) {
  assert.match(await succeed(command, cwd), /2 scenarios: 2 passed/);
}

export async function assertStagesAreChecked(cwd) {
  await succeed('npx stagecheck check --law passthrough --seed 1 --json > laws.json', cwd);
  const { laws } = JSON.parse(readFileSync(join(cwd, 'laws.json'), 'utf8'));
  assert.deepEqual(
    laws.map(({ status }) => status),
    ['held', 'held'],
  );
}
