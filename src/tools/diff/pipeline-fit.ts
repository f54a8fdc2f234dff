import type { Contract } from '../../contract/contract.ts';
import {
  demandsOn,
  isToDownstream,
  promisedOn,
  shapeOf,
  type Edge as Way,
} from '../../contract/graphs/graph.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import type { Places } from '../../core/json/places.ts';
import { afterStage, freePlaces, loosened } from './passed-through.ts';
import { type Compatibility, type Inclusion, inclusionOf, worstOf } from './schemas/inclusion.ts';
import { sameSchema } from './schemas/same-schema.ts';
import { newSolver } from './schemas/solver.ts';

export { type OrderingConflict, type OrderingReport, orderingConflicts } from './ordering.ts';

export interface Consumer {
  name: string;
  needs: SchemaNode;
}

/** Whether all that can come out of `from` is allowed by `to`. A witness is a message that the contracts allow there. */
export interface EdgeFit extends Inclusion {
  /** A stage, or the pipeline where any stage may be its last. */
  from: string;
  to: string;
  toConsumer: boolean;
  /** In a pipeline of a fixed order: the name of the edge, and which of its schemas this is about. */
  way?: { name: string; demand: string };
}

export interface Fit {
  verdict: Compatibility;
  edges: EdgeFit[];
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
    writers: Pick<Contract, 'writes' | 'output'>[] = contracts,
  ): EdgeFit {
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

  const edges: EdgeFit[] = [];
  const ends: [from: string, Giving][] = [];
  if (isAnyOrder) {
    for (const first of stages)
      for (const second of stages.filter((stage) => stage !== first))
        edges.push(
          edge(first.name, inAnyOrder(subject, first, second), asConsumer(second), false, [first.contract]),
        );
    ends.push([subject.name, afterAll(subject)]);
  } else {
    const { order, back, reaches } = shapeOf(subject.edges);
    const arriving = new Map<Way, SchemaNode>();
    for (const index of order) {
      const { name, contract } = stages[index] as Stage;
      const arrivals = subject.edges.flatMap((way) => {
        if (way.to !== index) return [];
        if (back.has(way)) return [{ allOf: [contract.input, way.schema ?? true] }];
        return [arriving.get(way) ?? { allOf: [subject.contract.input, contract.input] }];
      });
      const input = arrivals.length === 1 ? (arrivals[0] as SchemaNode) : { anyOf: arrivals };
      const earlier = contracts.filter((_, each) => each === index || reaches(each, index));
      for (const way of subject.edges.filter(({ from }) => from === index)) {
        const gives = givenOn(way, input, contract);
        const demands = demandsOn(way, stages);
        const isNamed = contract.outputs.has(way.port);
        const writers = isNamed ? [{ output: gives.declared, writes: [[]] }] : earlier;
        const to = stages[way.to ?? -1]?.name ?? way.sink ?? 'downstream';
        const fits = (isUnstated(way) ? [] : demands).map(([demand, needs]) => ({
          ...edge(name, gives, { name: to, needs }, false, writers),
          way: { name: way.name, demand },
        }));
        edges.push(...fits);
        // Each stage is taken to get valid input, so that one misfit is reported once. After a misfit, what was known
        // may contradict that, and from a contradiction every later edge would pass.
        const known = fits.every(({ verdict }) => verdict === 'compatible') ? [gives.known] : [];
        arriving.set(way, { allOf: [...known, ...demands.map(([, schema]) => schema)] });
        if (isToDownstream(way) && !isUnstated(way)) ends.push([name, gives]);
      }
    }
  }
  for (const [from, gives] of ends) edges.push(...consumers.map((each) => edge(from, gives, each, true)));
  return { verdict: worstOf(edges.map(({ verdict }) => verdict)), edges };
}

interface Giving {
  /** The output schema alone. */
  declared: SchemaNode;
  /** That, and all that passthrough adds. */
  known: SchemaNode;
}

/** No contract has a schema for its error records, so only a run can hold them to anything. */
export function isUnstated({ port, unwraps }: Way): boolean {
  return port === 'errors' && !unwraps;
}

function givenOn(way: Way, input: SchemaNode, contract: Contract): Giving {
  const declared = promisedOn(way, contract);
  if (way.port === 'output') return { declared, known: afterStage(input, contract) };
  return { declared, known: way.unwraps ? input : declared };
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
