// Steps of this project's own. The payloads are nested inside index files, where no shipped step would find them.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { stage, Then, When } from 'stagecheck';

const PACKAGE = dirname(createRequire(import.meta.url).resolve('@octokit/webhooks-examples/package.json'));

/** There is a folder for github.com, and one for each release of GitHub Enterprise Server. */
function publishedPayloads(): unknown[] {
  return readdirSync(PACKAGE, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('index.json'))
    .sort()
    .flatMap((file): { examples: unknown[] }[] => JSON.parse(readFileSync(join(PACKAGE, file), 'utf8')))
    .flatMap(({ examples }) => examples);
}

When('upstream sends every payload that GitHub publishes', function () {
  return stage(this).send(...publishedPayloads());
});

Then('one of the summaries is {string}', async function (expected: string) {
  const events = await stage(this).received<{ summary: string }>();
  assert.ok(
    events.some(({ summary }) => summary === expected),
    `None of ${events.length} summaries is "${expected}".`,
  );
});
