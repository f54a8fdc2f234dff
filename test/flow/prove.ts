// Proves a law of flow: a sound stage keeps it, and each faulty one is caught.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { reasonOf, statusOf } from '../../src/core/verdict.ts';
import { judgeOn } from '../../src/engine/judge-law.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { Session } from '../../src/engine/session.ts';
import { someMessages } from '../../src/generate/corpus/corpus.ts';
import { needs, project, report } from '../support/cli.ts';
import { ROUNDS, soaked } from '../support/soak.ts';
import { ERRORS, MESSAGE } from '../support/stages.ts';
import { addressesOf } from '../transports/wired.ts';

const SOAK_MESSAGES = 40;

/** A project with the one stage "s". `files` names programs in test/flow/stages/. */
export function flowProject({ contract = {}, stage = {}, files = [], more = {} }) {
  const programs = files.map((name) => [
    `stages/s/${name}`,
    readFileSync(join(import.meta.dirname, 'stages', name)),
  ]);
  return project({
    'contracts/s.contract.json': { stage: 's', input: MESSAGE, id: '/id', errors: ERRORS, ...contract },
    'stages/s/stage.json': { contract: 's', ...stage },
    ...Object.fromEntries(programs),
    ...more,
  });
}

async function throughCheck(name, cwd, brokers) {
  const result = await report(['check', 's', '--law', name, '--seed', '1'], {
    cwd,
    env: await addressesOf(...brokers),
  });
  const { status, reason } = result.law(name) ?? {};
  return { status, reason: reason ?? result.errors?.join() };
}

/** The soak calls the law itself, with a new seed each round, since starting the command would be most of its time. */
async function directly(law, stage, seed) {
  const runner = new Runner(subjectOf(stage), seed);
  const valid = someMessages(runner.subject.contract, seed, SOAK_MESSAGES);
  const verdict = await judgeOn(new Session(runner), law, { valid, invalid: [] });
  return { status: statusOf(verdict), reason: reasonOf(verdict) };
}

const soakedSoFar = new Map();

/** With FEWEST set, the soak takes only the first sound and the first two faulty variants of each law. */
function isSpare(name, expected) {
  const key = `${name} ${Boolean(expected)}`;
  soakedSoFar.set(key, (soakedSoFar.get(key) ?? 0) + 1);
  return Boolean(process.env.FEWEST) && soakedSoFar.get(key) > (expected ? 2 : 1);
}

/**
 * The program gets the name of each variant in VARIANT. `sound` lists those that keep the law, and `faulty` gives
 * for each of the others what the report must say.
 */
export function prove(
  name,
  law,
  { sound = ['sound'], faulty, on = 'stdio', brokers = [], skip = false, ...files },
) {
  const isPython = files.files?.some((file) => file.endsWith('.py'));
  describe(`${name}, on ${on}`, { skip: skip || (isPython && needs('python3').skip), concurrency: 3 }, () => {
    for (const [variant, expected] of [...sound.map((each) => [each]), ...Object.entries(faulty)]) {
      if (isSpare(name, expected)) continue;
      test(soaked(`${name}: ${variant} ${expected ? 'is caught' : 'keeps it'}`), async () => {
        const cwd = flowProject({
          ...files,
          stage: { ...files.stage, env: { ...files.stage?.env, VARIANT: variant } },
        });
        const stage = new Project(cwd).stage('s');
        for (let round = 1; round <= ROUNDS; round++) {
          const { status, reason } = await (process.env.SOAK
            ? directly(law, stage, round)
            : throughCheck(name, cwd, brokers));
          assert.equal(status, expected ? 'broken' : 'held', `round ${round}: ${reason}`);
          if (expected) assert.match(reason, expected);
        }
      });
    }
  });
}
