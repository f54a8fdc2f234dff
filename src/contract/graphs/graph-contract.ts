import type { Contract } from '../contract.ts';
import { mayWriteAll } from '../contract.ts';
import { contractAsWired } from '../ports/as-wired.ts';
import { PASSES_NOTHING } from '../ports/envelope.ts';
import { FRAMING_NAMES } from '../promises/names.ts';
import type { SchemaNode } from '../schema/node.ts';
import type { Stage } from '../stage.ts';
import { type Edge, isFromUpstream, isToDownstream, promisedOn, shapeOf, sourceOf } from './graph.ts';

const NEED_SINGLE_PATH = ['ordered', 'idempotent', 'streaming', ...FRAMING_NAMES] as const;

/** The named outputs of a pipeline are its sinks. */
export function sinksOf(edges: readonly Edge[], stages: readonly Stage[]): Contract['outputs'] {
  const names = new Set(edges.flatMap(({ sink }) => sink ?? []));
  const into = (name: string): Edge[] => edges.filter(({ sink }) => sink === name);
  return new Map([...names].map((name) => [name, promisedByAny(into(name), stages)]));
}

/**
 * Seen from outside, a graph's outputs cannot be paired with its inputs. So the whole graph counts as an
 * aggregate, and the laws that count messages are applied to each of its stages.
 */
export function contractOfGraph(
  joined: Contract,
  edges: readonly Edge[],
  stages: readonly Stage[],
): Contract {
  const exits = edges.filter(isToDownstream);
  const last = stages[exits.find(({ port }) => port === 'output')?.from ?? -1];
  const demanded = edges.filter(isFromUpstream).flatMap(({ schema }) => schema ?? []);
  return {
    ...joined,
    kind: 'aggregate',
    input: demanded.length > 0 ? { allOf: [joined.input, ...demanded] } : joined.input,
    output: promisedByAny(exits, stages),
    when: undefined,
    writes: [],
    envelope: { ...joined.envelope, ...PASSES_NOTHING, outputKey: undefined, outputHeaders: undefined },
    promises: [],
    codecs: { input: joined.codecs?.input, output: last && contractAsWired(last).codecs?.output },
    inapplicable: { ...joined.inapplicable, ...inapplicableOf(edges, stages, joined.preamble.length > 0) },
  };
}

function inapplicableOf(
  edges: readonly Edge[],
  stages: readonly Stage[],
  hasPreamble: boolean,
): Contract['inapplicable'] {
  const { order, reaches } = shapeOf(edges);
  const merges = order.filter(
    (stage) =>
      edges.filter((edge) => edge.to === stage && (edge.input === undefined || !sourceOf(edge))).length > 1,
  );
  const raced = stages.find(
    ({ contract }, index) =>
      (contract.stateful || contract.kind === 'aggregate') &&
      merges.some((merge) => merge === index || reaches(merge, index)),
  );
  // A source waits its turn. Anything else that feeds a lookup runs beside the messages that look it up.
  const racedLookup = edges.find(
    (edge) => stages[edge.to ?? -1]?.contract.joins.get(edge.input ?? '')?.isLookup && !sourceOf(edge),
  );
  const lookupRace = racedLookup && `the edge "${racedLookup.name}" feeds a lookup in no fixed order`;
  const aggregate = stages.find(({ contract }) => contract.kind === 'aggregate');
  const counting = stages.map(({ contract }) => contract).filter(({ kind }) => kind !== 'aggregate');

  const uncounted = hasPreamble
    ? 'inside a graph, what comes of the preamble cannot be told from the rest'
    : counting.length === 0
      ? 'each stage is an aggregate'
      : undefined;
  return {
    ...Object.fromEntries(NEED_SINGLE_PATH.map((name) => [name, 'a graph has no single path for a message'])),
    'no-loss': hasPreamble ? uncounted : undefined,
    'no-duplicates': uncounted,
    passthrough:
      uncounted ?? (counting.every(mayWriteAll) ? 'each stage may write the whole message' : undefined),
    'message-order': lookupRace ?? (aggregate && `"${aggregate.name}" is an aggregate`),
    deterministic:
      lookupRace ?? (raced && `"${raced.name}" remembers, and a merge feeds it in no fixed order`),
  };
}

function promisedByAny(edges: readonly Edge[], stages: readonly Stage[]): SchemaNode {
  const [only = true, ...others] = new Set(
    edges.map((edge) => promisedOn(edge, (stages[edge.from as number] as Stage).contract)),
  );
  return others.length > 0 ? { anyOf: [only, ...others] } : only;
}
