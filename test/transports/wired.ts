// Stages on brokers, in projects of their own. They all implement one contract.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatAddress, variableFor } from '../../src/io/transports/address.ts';
import { findBroker } from '../../src/rig/resources/private-broker.ts';
import { needs, PYTHON, project, report } from '../support/cli.ts';
import { brokerNamed } from '../support/endpoints.ts';

export { PYTHON };

/** Posts with text get `seen: true`. Few generated messages, so that a check is short. */
export const SEEN = {
  stage: 'seen',
  input: {
    type: 'object',
    required: ['id'],
    properties: { id: { type: 'integer' }, text: { type: 'string' } },
  },
  id: '/id',
  when: { required: ['text'] },
  writes: ['/seen'],
  promises: ['ordered', 'streaming'],
  errors: { original: '/message', reason: '/error' },
};

/** Like `needs`, for programs and for modules of Python. */
export function needsWith(programs, ...modules) {
  const isImportable = (name) => spawnSync(PYTHON, ['-c', `import ${name}`]).status === 0;
  const missing = process.env.CI ? undefined : modules.find((name) => !isImportable(name));
  return missing ? { skip: `needs Python's ${missing}` } : needs(...programs);
}

/** Gives commands this process's servers, so that each is started once a test file. */
export async function addressesOf(...names) {
  const entries = [];
  for (const broker of names.map(brokerNamed)) {
    const address = await findBroker(broker);
    const query = String(new URLSearchParams(address.options));
    entries.push([variableFor(broker, 'URL'), formatAddress(address, broker) + (query && `?${query}`)]);
  }
  return Object.fromEntries(entries);
}

/** A project with the one stage "seen". `files` names programs in test/transports/stages/. */
export function wiredProject(stage, { contract = {}, files = [], more = {} } = {}) {
  const programs = [...files, 'seen.py'].map((name) => [
    `stages/seen/${name}`,
    readFileSync(join(import.meta.dirname, 'stages', name)),
  ]);
  return project({
    'contracts/seen.contract.json': { ...SEEN, ...contract },
    'stages/seen/stage.json': { contract: 'seen', timeout: '20s', ...stage },
    ...Object.fromEntries(programs),
    ...more,
  });
}

/** `laws` limits the check, which a faulty twin needs no more of. */
export function checkWired(cwd, env, ...laws) {
  return report(['check', 'seen', '--seed', '1', ...laws.flatMap((law) => ['--law', law])], { cwd, env });
}

export function assertHeld(result, ...laws) {
  assert.equal(
    result.code,
    0,
    JSON.stringify([result.errors, result.laws.filter(({ status }) => status === 'broken')]).slice(0, 3000),
  );
  for (const law of laws) assert.equal(result.law(law).status, 'held', law);
}

export const MESSAGE_LAWS = [
  'conforms',
  'no-loss',
  'no-duplicates',
  'passthrough',
  'message-order',
  'deterministic',
];
