// Small batch jobs, and the proof of a law on them without starting the command.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { judgeOn } from '../../src/engine/judge-law.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { Session } from '../../src/engine/session.ts';
import { project } from '../support/cli.ts';
import { ROUNDS, soaked } from '../support/soak.ts';

const MESSAGE = {
  type: 'object',
  required: ['id'],
  properties: { id: { type: 'integer', minimum: 0, maximum: 999 } },
};
const ENV = { IN: '${input.name}', OUT: '${output.name}', DIR: '${run.dir}' };

export const COPY = 'cat "$IN" > "$OUT"';
export const INTO_PLACE = '> "$OUT.part" && mv "$OUT.part" "$OUT"';
export const ATOMIC_COPY = `cat "$IN" ${INTO_PLACE}`;
export const COUNTS = { kind: 'aggregate', id: undefined, output: { type: 'object' } };

export function mailer(variant, promises = [{ deduplicates: { service: 'mail' } }]) {
  return {
    // Extra certificates would treble the cost of each start.
    run: 'NODE_EXTRA_CA_CERTS= exec node mailer.mjs',
    env: { VARIANT: variant },
    contract: { promises, services: { mail: { env: 'MAIL', response: { type: 'object' } } } },
  };
}

/** Each job is a shell command, or a stage file with its `contract` written in. Together they are the pipeline "p". */
export function filesOf(jobs, pipeline = {}) {
  const files = { 'contracts/p.pipeline.json': { pipeline: 'p', stages: Object.keys(jobs), ...pipeline } };
  for (const [name, job] of Object.entries(jobs)) {
    const { contract, env, ...stage } = typeof job === 'string' ? { run: job } : job;
    const wiring =
      stage.input === 'stdin' ? { env } : { input: 'file', output: 'file', env: { ...ENV, ...env } };
    files[`contracts/${name}.contract.json`] = { stage: name, input: MESSAGE, id: '/id', ...contract };
    files[`stages/${name}/stage.json`] = { contract: name, ...wiring, ...stage };
    files[`stages/${name}/mailer.mjs`] = readFileSync(join(import.meta.dirname, 'stages/mailer.mjs'));
  }
  return files;
}

async function verdictOn(law, job, seed) {
  const jobs = new Project(project(filesOf(job.stages ?? { s: job }, job.pipeline)));
  const session = new Session(new Runner(job.stages ? jobs.pipeline('p') : subjectOf(jobs.stage('s')), seed));
  // Long enough in all for a full disk to tear a line.
  const valid = [1, 2, 3, 4].map((id) => messageFromValue({ id, text: 'x'.repeat(300) }));
  session.shrinkingMs = Infinity;
  return judgeOn(session, law, { valid, invalid: [] });
}

/** `sound` gives jobs by name. `faulty`, `skipped` and `unknown` give each job with what the report must say. */
export function prove(name, law, { sound, faulty, skipped = {}, unknown = {} }) {
  const each = (title, job, check) =>
    test(soaked(`${name}: ${title}`), async () => {
      for (let seed = 1; seed <= ROUNDS; seed++) check(await verdictOn(law, job, seed));
    });
  for (const [title, job] of Object.entries(sound))
    each(`${title} keeps it`, job, ({ faults, unknown, cases }) =>
      assert.deepEqual(
        [faults.map(({ summary, facts }) => [summary, facts]), unknown, cases],
        [[], undefined, 4],
      ),
    );
  for (const [title, [job, expected]] of Object.entries(faulty))
    each(`${title} is caught`, job, ({ faults: [fault], skipped }) => {
      assert.match(`${fault?.summary} ${fault?.cause}`, expected, `${fault?.summary ?? skipped}`);
      assert.equal(fault.law, name);
      assert.match(fault.extent, /shrunk|confirmed/);
    });
  for (const [status, jobs] of Object.entries({ skipped, unknown }))
    for (const [title, [job, expected]] of Object.entries(jobs))
      each(`${title} is ${status}`, job, (verdict) => assert.match(String(verdict[status]), expected));
}
