import assert from 'node:assert/strict';
import { stage, Then } from 'stagecheck';

Then('the archive holds only {string}', async function (name) {
  assert.deepEqual(await stage(this).resource('archive').snapshot(), [name]);
});
