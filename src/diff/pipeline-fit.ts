import type { Stage } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import type { Places } from '../json/places.ts';
import type { SchemaNode } from '../schema/node.ts';
import { type Inclusion, inclusionOf, type Verdict, worstOf } from './inclusion.ts';
import { afterStage, freePlaces, loosened } from './passed-through.ts';
import { sameSchema } from './same-schema.ts';
import { newSolver } from './solver.ts';

export { type OrderingConflict, type OrderingReport, orderingConflicts } from './ordering.ts';

export interface Consumer {
  name: string;
  needs: SchemaNode;
}

/** Whether all that can come out of `from` is allowed by `to`. A witness is a message that the contracts allow there. */
export interface Edge extends Inclusion {
  /** A stage, or the pipeline where any stage may be its last. */
  from: string;
  to: string;
  toConsumer: boolean;
}

export interface Fit {
  verdict: Verdict;
  edges: Edge[];
}

/** Whether each stage's output fits what comes next, from the contracts alone. */
export function fitOf(subject: Subject, consumers: readonly Consumer[] = []): Fit {
  const { stages } = subject;
  const isAnyOrder = subject.pipeline?.order === 'any' && stages.length > 1;
  const contracts = stages.map(({ contract }) => contract);

  function edge(
    from: string,
    gives: Giving,
    { name: to, needs }: Consumer,
    toConsumer: boolean,
    writers = contracts,
  ): Edge {
    // Most stages of a pipeline share one schema, and then there is nothing to work out.
    const schema = sameSchema(gives.declared, needs) ? needs : credible(gives);
    return {
      from,
      to,
      toConsumer,
      ...inclusionOf(schema, needs, { usage: { writers }, sides: { from, to } }),
    };
  }
  const asConsumer = ({ name, contract }: Stage): Consumer => ({ name, needs: contract.input });

  const edges: Edge[] = [];
  let end: Giving = { declared: true, known: subject.contract.input };
  if (isAnyOrder) {
    for (const first of stages)
      for (const second of stages.filter((stage) => stage !== first))
        edges.push(
          edge(first.name, inAnyOrder(subject, first, second), asConsumer(second), false, [first.contract]),
        );
    end = afterAll(subject);
  } else {
    for (const [index, { name, contract }] of stages.entries()) {
      // Each stage is taken to get valid input, so that one misfit is reported once.
      end = {
        declared: contract.output,
        known: afterStage(withInput(end.known, contract.input, edges.at(-1)), contract),
      };
      const [next, writers] = [stages[index + 1], contracts.slice(0, index + 1)];
      if (next) edges.push(edge(name, end, asConsumer(next), false, writers));
    }
  }
  const last = isAnyOrder ? subject.name : (stages.at(-1)?.name ?? subject.name);
  edges.push(...consumers.map((consumer) => edge(last, end, consumer, true)));
  return { verdict: worstOf(edges.map(({ verdict }) => verdict)), edges };
}

interface Giving {
  /** The output schema alone. */
  declared: SchemaNode;
  /** That, and all that passthrough adds. */
  known: SchemaNode;
}

/** After a misfit, what was known may contradict the input, and from a contradiction every later edge would pass. */
function withInput(known: SchemaNode, input: SchemaNode, arrival: Edge | undefined): SchemaNode {
  return arrival?.verdict === 'compatible' ? { allOf: [known, input] } : input;
}

/**
 * Any of the other stages may have run before `first`. Each of those has its own edge to `second`, so what is asked
 * here is only whether `first` spoils a message that would have suited `second` until then.
 */
function inAnyOrder({ stages, contract }: Subject, first: Stage, second: Stage): Giving {
  const others = stages.filter((stage) => stage !== first && stage !== second);
  const before = loosened(
    [contract.input],
    others.flatMap((stage) => freePlaces(stage.contract)),
  );
  const inputs = { allOf: [before, first.contract.input, second.contract.input] };
  const known = isSatisfiable(inputs)
    ? afterStage(inputs, first.contract)
    : afterStage(first.contract.input, first.contract);
  return { declared: first.contract.output, known };
}

/** Whichever stage came last, each one's output still holds wherever no other stage writes. */
function afterAll({ stages, contract }: Subject): Giving {
  const freeIn = (some: Stage[]): Places => some.flatMap((stage) => freePlaces(stage.contract));
  const outputs = stages.map((stage) => stage.contract.output);
  const lasting = stages.map((stage) => {
    const others = freeIn(stages.filter((other) => other !== stage));
    return loosened([afterStage(loosened([contract.input], others), stage.contract)], others);
  });
  const [first = true] = outputs;
  const declared = outputs.every((output) => sameSchema(output, first)) ? first : { anyOf: outputs };
  return { declared, known: { allOf: [declared, ...lasting] } };
}

/** A contract whose output contradicts its own passthrough would otherwise fit everything. */
function credible({ declared, known }: Giving): SchemaNode {
  return isSatisfiable(known) ? known : declared;
}

function isSatisfiable(schema: SchemaNode): boolean {
  return newSolver()([schema]).kind !== 'none';
}
