// Holds the YAML of the manual to the published schemas, as the commands do.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readPromises } from '../../src/contract/promises/promises.ts';
import { readSettingsFile } from '../../src/contract/settings-file.ts';
import { project, ROOT } from '../support/cli.ts';
import { checkCommand, wordsOf } from './commands.ts';
import { read } from './pages.ts';

const CONTRACT = { stage: 'a', input: true };
const keysOf = (sort) => Object.keys(JSON.parse(read(`schemas/${sort}.schema.json`)).properties);

/** A block is a whole file, which its first key tells, or some keys of one. */
function asFile(value, page) {
  const hasOnly = (keys) => Object.keys(value).every((key) => keys.includes(key));
  if (page.endsWith('reference/pipeline.md')) return ['pipeline', { pipeline: 'a', stages: ['a'], ...value }];
  if (page.endsWith('reference/stage-file.md')) return ['stage', { contract: 'a', ...value }];
  if ('pipeline' in value) return ['pipeline', value];
  if ('contract' in value) return ['stage', value];
  if ('stage' in value) return ['contract', value];
  if (value.input?.transport) return ['stage', { contract: 'a', ...value }];
  if (hasOnly(keysOf('stage')) && !hasOnly(keysOf('contract'))) return ['stage', { contract: 'a', ...value }];
  return ['contract', { ...CONTRACT, ...value }];
}

export function checkYaml({ page, text }) {
  const value = parse(text);
  if (value.jobs) {
    const runs = Object.values(value.jobs).flatMap(({ steps }) => steps.flatMap(({ run }) => run ?? []));
    for (const run of runs) checkCommand(wordsOf(run.replace(/\$\{\{.*?\}\}/g, '1')), ROOT);
    return;
  }
  const [sort, file] = asFile(value, page);
  const source = readSettingsFile(join(project({ 'block.json': file }), 'block.json'), sort);
  // The schema only suggests their names.
  if (sort === 'contract') readPromises(source);
  const [, named = sort] =
    /\$schema=.*node_modules\/stagecheck\/schemas\/(\w+)\.schema\.json$/m.exec(text) ?? [];
  assert.equal(named, sort);
  const [ours] = /npx stagecheck .*/.exec(file.run ?? '') ?? [];
  if (ours) checkCommand(wordsOf(ours), ROOT);
}
