import type { Contract } from '../../contract/contract.ts';
import {
  demandsOn,
  type Edge,
  isToDownstream,
  promisedOn,
  shapeOf,
  sourceOf,
} from '../../contract/graphs/graph.ts';
import { nativesOf } from '../../contract/schema/native/native.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import type { Places } from '../../core/json/places.ts';
import { afterStage, freePlaces, loosened } from './passed-through.ts';
import { type Compatibility, type Inclusion, inclusionOf, worstOf } from './schemas/inclusion.ts';
import { sameSchema } from './schemas/same-schema.ts';
import { newSolver } from './schemas/solver.ts';

export { envelopeMisfitsOf } from './envelope-fit.ts';
export { orderingConflicts } from './ordering.ts';

export interface Consumer {
  name: string;
  needs: SchemaNode;
}

/** Whether `to` accepts everything that `from` can output. A witness is a message that `from` may send and `to` refuses. */
export interface EdgeFit extends Inclusion {
  /** A stage's name, or the pipeline's if any stage may come last. */
  from: string;
  to: string;
  toConsumer: boolean;
  /** In a fixed-order pipeline: the edge's name, and which of the edge's schemas was checked. */
  way?: { name: string; demand: string };
}

interface Fit {
  verdict: Compatibility;
  edges: EdgeFit[];
}

/** Whether each stage's output fits what comes next, from the contracts alone. */
export function fitOf(subject: Subject, consumers: readonly Consumer[] = []): Fit {
  const { stages } = subject;
  const isAnyOrder = subject.pipeline?.order === 'any' && stages.length > 1;
  const contracts = stages.map(({ contract }) => contract);

  function edgeFit(
    from: string,
    gives: OutputSchemas,
    { name: to, needs }: Consumer,
    toConsumer: boolean,
    writers: Pick<Contract, 'writes' | 'output'>[] = contracts,
  ): EdgeFit {
    // An Avro or Protobuf schema says all that is written. Most stages of a pipeline share one schema, and then there is nothing to work out.
    const isTyped = nativesOf(gives.declared).length > 0;
    const schema = isTyped
      ? gives.declared
      : sameSchema(gives.declared, needs)
        ? needs
        : satisfiableSchema(gives);
    return {
      from,
      to,
      toConsumer,
      ...inclusionOf(schema, needs, { usage: { writers }, sides: { from, to } }),
    };
  }
  const asConsumer = ({ name, contract }: Stage): Consumer => ({ name, needs: contract.input });

  const edges: EdgeFit[] = [];
  const ends: [from: string, OutputSchemas][] = [];
  if (isAnyOrder) {
    for (const first of stages)
      for (const second of stages.filter((stage) => stage !== first))
        edges.push(
          edgeFit(first.name, inAnyOrder(subject, first, second), asConsumer(second), false, [
            first.contract,
          ]),
        );
    ends.push([subject.name, afterAll(subject)]);
  } else {
    const { order, back, reaches } = shapeOf(subject.edges);
    const arriving = new Map<Edge, SchemaNode>();
    for (const way of subject.edges) {
      const { sends, name, port } = way;
      if (sends === undefined || sends === true) continue;
      for (const [demand, needs] of demandsOn({ ...way, sends: undefined }, stages)) {
        const taker = { name: (stages[way.to as number] as Stage).name, needs };
        edges.push({
          ...edgeFit(port, { declared: sends, known: sends }, taker, false, []),
          way: { name, demand },
        });
      }
    }
    for (const index of order) {
      const { name, contract } = stages[index] as Stage;
      const arrivals = subject.edges.flatMap((way) => {
        if (way.to !== index || way.input !== undefined) return [];
        if (back.has(way)) return [{ allOf: [contract.input, way.schema ?? true] }];
        const fromOutside = subject.contract.inputs.get(sourceOf(way) ?? '') ?? subject.contract.input;
        return [arriving.get(way) ?? { allOf: [fromOutside, contract.input] }];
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
          ...edgeFit(name, gives, { name: to, needs }, false, writers),
          way: { name: way.name, demand },
        }));
        edges.push(...fits);
        // Assume that each stage gets valid input, so that a mismatch is reported once.
        const declared = { allOf: demands.map(([, schema]) => schema) };
        const known = { allOf: [gives.known, ...declared.allOf] };
        const isFit = fits.every(({ verdict }) => verdict === 'compatible');
        arriving.set(way, isFit ? known : satisfiableSchema({ declared, known }));
        if (isToDownstream(way) && !isUnstated(way)) ends.push([name, gives]);
      }
    }
  }
  for (const [from, gives] of ends) edges.push(...consumers.map((each) => edgeFit(from, gives, each, true)));
  return { verdict: worstOf(edges.map(({ verdict }) => verdict)), edges };
}

interface OutputSchemas {
  /** The output schema alone. */
  declared: SchemaNode;
  /** The output schema, plus what is known of the fields that pass through. */
  known: SchemaNode;
}

/** Whether the edge carries error records. No contract has a schema for those, so only a run can check them. */
export function isUnstated({ port, unwraps }: Edge): boolean {
  return port === 'errors' && !unwraps;
}

function givenOn(way: Edge, input: SchemaNode, contract: Contract): OutputSchemas {
  const declared = promisedOn(way, contract);
  if (way.port === 'output') return { declared, known: afterStage(input, contract) };
  return { declared, known: way.unwraps ? input : declared };
}

/**
 * What `first` may send to `second`, after any of the other stages. Those stages have their own edges to `second`,
 * so this asks only whether `first` spoils a message that `second` would have accepted.
 */
function inAnyOrder({ stages, contract }: Subject, first: Stage, second: Stage): OutputSchemas {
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

/** The pipeline's output in any order: each stage's output schema still holds wherever no other stage writes. */
function afterAll({ stages, contract }: Subject): OutputSchemas {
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

/**
 * Falls back to the declared schema if passthrough contradicts it, since a schema that allows nothing would fit
 * every consumer.
 */
function satisfiableSchema({ declared, known }: OutputSchemas): SchemaNode {
  return isSatisfiable(known) ? known : declared;
}

function isSatisfiable(schema: SchemaNode): boolean {
  return newSolver()([schema]).kind !== 'none';
}
