import { join } from 'node:path';
import { loadContract } from '../../src/contract/load-contract.ts';
import { stageForCommand } from '../../src/contract/stage.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { statusOf } from '../../src/core/verdict.ts';
import { checkPastAccepted } from '../../src/engine/accepting/check-past-accepted.ts';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Session } from '../../src/engine/session.ts';
import { lawNamed } from '../../src/laws/catalogue.ts';
import { project } from '../support/cli.ts';

export const ORDER = {
  type: 'object',
  required: ['id', 'cents'],
  additionalProperties: false,
  properties: {
    id: { type: 'integer', minimum: 1, maximum: 99999 },
    cents: { type: 'integer', minimum: -5000, maximum: 5000 },
    name: { type: 'string', maxLength: 40 },
    city: { type: 'string', maxLength: 40 },
  },
};

export function subjectFor(contract = {}, files = {}) {
  const folder = project({
    's.contract.json': { stage: 's', input: ORDER, id: '/id', ...contract },
    ...files,
  });
  return subjectOf(stageForCommand(loadContract(join(folder, 's.contract.json')), { shell: 'f' }, folder));
}

export const crashIf = (isBad) => (message) => {
  if (isBad(message)) throw new Error('bad');
  return [message];
};

/** Judges a function as `check` does. `faults` are those that are not accepted. */
export async function judge(subject, stage, { laws = ['no-loss'], seed = 1, accepted = [], ...rest } = {}) {
  const checked = await checkPastAccepted({
    subject,
    laws: laws.map((name) => lawNamed(name)),
    accepted,
    sessionFor: (each) => new Session(new MemoryRunner(each, seed, () => stage)),
    ...rest,
  });
  return {
    ...checked,
    faults: checked.judgements.flatMap(({ verdict }) => verdict.faults),
    statuses: checked.judgements.map(({ verdict }) => statusOf(verdict)),
  };
}
