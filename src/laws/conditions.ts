// Which stages a law applies to. Each is also a `Given` step.
import type { Contract } from '../contract/contract.ts';
import { whyNoFileJob } from '../contract/promises/batch-job.ts';
import { accepts } from '../contract/schema/validator.ts';
import type { Subject } from '../contract/subject.ts';
import type { Condition } from '../engine/law.ts';
import { expectsTombstones } from '../generate/corpus/tombstones.ts';

function condition(sentence: string, whyNot: (subject: Subject) => string | false | undefined): Condition {
  const applies: Condition = (subject) => {
    const no = whyNot(subject);
    return no ? { no } : true;
  };
  return Object.assign(applies, { sentence });
}

/** A graph as a whole has the kind aggregate, but outputs can be traced through each of its stages. */
function isUntraceable({ contract, pipeline }: Subject): boolean {
  return contract.kind === 'aggregate' && !pipeline?.graph;
}

export const TRACEABLE = condition(
  'each output comes from one message',
  (subject) => isUntraceable(subject) && 'the kind is aggregate',
);

/** `TRACEABLE`, for a law that the window laws cover when the contract has "aggregate". */
export function traceableOr(how: string): Condition {
  const applies: Condition = (subject) =>
    isUntraceable(subject) && subject.contract.aggregation
      ? { no: `the kind is aggregate: ${how}`, isCovered: true }
      : TRACEABLE(subject, undefined);
  return Object.assign(applies, { sentence: TRACEABLE.sentence });
}

export const TRACEABLE_OR_WINDOWED = condition(
  'each output comes from one message or one window',
  (subject) =>
    isUntraceable(subject) &&
    !subject.contract.aggregation &&
    'the kind is aggregate, and the contract has no "aggregate"',
);

export const WINDOWED = condition(
  'its contract says how it aggregates',
  ({ contract }) => !contract.aggregation && 'the contract has no "aggregate"',
);

export const HAS_EXAMPLES = condition(
  'its contract has examples',
  ({ contract }) => contract.examples().length === 0 && 'the contract has no examples',
);

export const HAS_RULES = condition(
  'its contract has rules',
  ({ stages }) =>
    stages.every(({ contract }) => contract.rules.length === 0) && 'the contract has no "rules"',
);

export const HAS_INPUTS = condition(
  'its contract has named inputs',
  ({ contract }) => contract.inputs.size === 0 && 'the contract has no "inputs"',
);

export const NOT_ONLY_LOOKUPS = condition(
  'it has a named input that is no lookup',
  ({ contract: { inputs, joins } }) =>
    [...inputs.keys()].every((name) => joins.get(name)?.isLookup) &&
    'a lookup sees only what came before it, by design',
);

export function isDeletingSink(contract: Contract): boolean {
  return Boolean(contract.query) && expectsTombstones(contract) && accepts(contract.keeps ?? true, null);
}

export const DELETING_SINK = condition(
  'it is a sink that takes tombstones',
  ({ contract }) => !isDeletingSink(contract) && 'it is not a sink whose input allows tombstones',
);

export const STATELESS = condition(
  'it is not stateful',
  ({ contract }) => contract.stateful && 'the stage is stateful by design',
);

export const SINGLE_STAGE = condition(
  'it is a single stage',
  ({ pipeline }) => pipeline && 'this is a pipeline, whose stages are checked one by one',
);

export const ANY_ORDER = condition(
  'its stages may run in any order',
  ({ pipeline }) => pipeline?.order !== 'any' && 'the order of the stages is fixed',
);

export const LIMITS_READS = condition(
  'its contract limits what it reads',
  ({ contract }) => !contract.reads && 'the contract has no "reads"',
);

export const NAMES_SERVICES: Condition = Object.assign(
  condition(
    'its contract names services',
    ({ contract }) => contract.services.length === 0 && 'the contract has no "services"',
  ),
  { isOfContract: true },
);

export const STATES_ATTEMPTS = condition(
  'its contract states services and attempts',
  ({ contract: { services, errors } }) =>
    !(services.length > 0 && errors?.attempts) && 'the contract has no "services" with "errors.attempts"',
);

export const BATCH_JOB = condition('it is a batch job', ({ stages }) => whyNoFileJob(stages));

export const CONDITIONS: Condition[] = [
  TRACEABLE,
  TRACEABLE_OR_WINDOWED,
  WINDOWED,
  HAS_EXAMPLES,
  HAS_RULES,
  HAS_INPUTS,
  NOT_ONLY_LOOKUPS,
  DELETING_SINK,
  STATELESS,
  SINGLE_STAGE,
  ANY_ORDER,
  LIMITS_READS,
  NAMES_SERVICES,
  STATES_ATTEMPTS,
  BATCH_JOB,
];
