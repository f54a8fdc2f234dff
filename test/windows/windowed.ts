// A contract and a stage for any way to aggregate, from one description with its times in ms.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { Session } from '../../src/engine/session.ts';
import { judgeAggregate, streamFor } from '../../src/laws/windows/judge-aggregate.ts';
import { project } from '../support/cli.ts';
import { ERRORS } from '../support/stages.ts';

export const LAWS = ['windows', 'watermarks', 'message-order', 'late-data', 'batch-equals-stream'];

const ms = (count) => (typeof count === 'number' ? `${count}ms` : count);

export function contractFor(spec) {
  const { size, every, offset, gap, delay, combine, isUnstated, onTime, early, late } = spec;
  const isGlobal = !size && !gap;
  const fixed = {
    ...(every ? { hopping: ms(size), every: ms(every) } : { tumbling: ms(size) }),
    offset: ms(offset),
  };
  const stated = { count: 'count', top: { top: 3, of: '/item' } }[combine] ?? { [combine]: '/value' };
  return {
    stage: 's',
    kind: 'aggregate',
    input: {
      type: 'object',
      required: ['key', 'at', 'value', 'item'],
      properties: {
        key: { type: ['string', 'integer'], minimum: 0, maximum: 99 },
        at: { type: 'integer' },
        value: { type: 'number', minimum: -1e6, maximum: 1e6 },
        item: { type: 'string' },
      },
    },
    output: { type: 'object', required: ['key'] },
    errors: spec.stores ? ERRORS : undefined,
    aggregate: {
      key: '/key',
      time: '/at',
      unit: 'ms',
      window: isGlobal ? 'global' : gap ? { session: ms(gap) } : fixed,
      lateness: ms(spec.lateness),
      watermark: isGlobal
        ? undefined
        : delay === undefined
          ? { message: { watermark: 0 }, time: '/watermark' }
          : { delay: ms(delay) },
      triggers: { early, onTime, late },
      panes: spec.discards ? 'discarding' : 'accumulating',
      tooLate: spec.stores ? 'store' : 'drop',
      combine: isUnstated ? undefined : stated,
      pane: {
        start: '/start',
        end: '/end',
        result: '/result',
        timing: '/timing',
        ...(combine === 'top' && !isUnstated && { item: '/item', score: '/count' }),
      },
    },
  };
}

export function windowedProject(spec, variant = 'sound', { contract = {}, stage = {}, more = {} } = {}) {
  return project({
    'contracts/s.contract.json': { ...contractFor(spec), ...contract },
    'stages/s/stage.json': {
      contract: 's',
      run: 'exec node windower.mjs',
      env: { SPEC: JSON.stringify(spec), VARIANT: variant },
      ...stage,
    },
    'stages/s/windower.mjs': readFileSync(join(import.meta.dirname, 'stages', 'windower.mjs')),
    ...more,
  });
}

/** Calls the laws themselves, since starting the command would be most of the time. Gives the verdict of each. */
export async function verdicts(cwd, seed = 1, laws = LAWS, shrinks = true) {
  const session = new Session(new Runner(subjectOf(new Project(cwd).stage('s')), seed));
  // All or nothing, or the load on the machine would decide how small a fault gets.
  session.listRationMs = shrinks ? Infinity : -1;
  const all = {};
  for (const law of laws) {
    const stream = await streamFor(session, law);
    const verdict = await judgeAggregate(session, law, stream);
    all[law] = { ...verdict, caveats: [...session.runner.caveats] };
  }
  return all;
}

/** The faults that a law tells as its own. */
export function blame(all) {
  return Object.values(all).flatMap(({ faults }) => faults.filter(({ explainedBy }) => !explainedBy));
}
