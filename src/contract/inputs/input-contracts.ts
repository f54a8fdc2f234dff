import { memo } from '../../core/json/memo.ts';
import type { Contract } from '../contract.ts';
import { type Edge, sourceOf } from '../graphs/graph.ts';
import { contractAsWired } from '../ports/as-wired.ts';
import { FILE } from '../ports/wiring.ts';
import type { Stage } from '../stage.ts';
import type { Subject } from '../subject.ts';
import { stageOfInput } from './as-main-input.ts';

/** The contract of whichever input an edge feeds, adjusted for its transport and format. */
export function takerOf({ to, input }: Edge, stages: readonly Stage[]): Contract {
  const stage = stages[to as number] as Stage;
  return contractAsWired(input === undefined ? stage : stageOfInput(stage, input));
}

/** For each named input of a stage or a pipeline, a contract that says what may be sent there. */
export const inputContractsOf = memo(
  ({ edges, stages, contract }: Subject): ReadonlyMap<string, Contract> => {
    const contractOf = (name: string, input: Contract['input']): Contract => {
      const edge = edges.find((each) => sourceOf(each) === name) as Edge;
      const taker = takerOf(edge, stages);
      return input === (stages[edge.to as number] as Stage).contract.inputs.get(edge.input ?? '')
        ? taker
        : {
            ...taker,
            input: { allOf: [taker.input, input] },
            id: contract.joins.get(name)?.partnerKey ?? taker.id,
          };
    };
    return new Map([...contract.inputs].map(([name, schema]) => [name, contractOf(name, schema)]));
  },
);

/** The stage that a named input of the subject feeds, as that input sees it. */
export function stageFedBy({ edges, stages }: Subject, name: string): Stage {
  const { to = 0, input } = edges.find((edge) => sourceOf(edge) === name) as Edge;
  return input === undefined ? (stages[to] as Stage) : stageOfInput(stages[to] as Stage, input);
}

/** Whether this is a named input that is wired to a file. */
export function isOnFiles(subject: Subject, name: string | undefined): boolean {
  return name !== undefined && stageFedBy(subject, name).wiring.input.transport === FILE.transport;
}
