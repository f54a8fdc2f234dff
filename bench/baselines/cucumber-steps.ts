// A suite as one writes it by hand with Cucumber, tsx and ajv: a process for each scenario.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Given, Then, When } from '@cucumber/cucumber';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

const validate = addFormats(new Ajv()).compile(
  JSON.parse(readFileSync('contracts/order.schema.json', 'utf8')),
);

Given('the {string} stage', function (name: string) {
  this.script = `stages/${name}/${name}.js`;
});

When('upstream sends:', function (text: string) {
  const { status, stdout } = spawnSync(process.execPath, [this.script], {
    input: `${JSON.stringify(JSON.parse(text))}\n`,
  });
  assert.equal(status, 0);
  this.outputs = String(stdout)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
});

Then('downstream receives:', function (text: string) {
  assert.ok(this.outputs.every((output) => validate(output)));
  assert.deepEqual(this.outputs, [JSON.parse(text)]);
});
