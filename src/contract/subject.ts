import type { Contract, Kind } from './contract.ts';
import { SetupError } from './files/setup-error.ts';
import type { Revision } from './git/other-repository.ts';
import { chainEdges, type Edge, isFromUpstream, shapeOf } from './graphs/graph.ts';
import { contractOfGraph, sinksOf } from './graphs/graph-contract.ts';
import { pinnedByLater } from './graphs/pinned.ts';
import type { Graph } from './graphs/read-graph.ts';
import { sourcesOf } from './graphs/sources.ts';
import { takerOf } from './inputs/input-contracts.ts';
import { joinLegs } from './ports/as-formatted.ts';
import { contractAsWired } from './ports/as-wired.ts';
import { isAllJson } from './ports/codecs.ts';
import { joinEnvelopes } from './ports/envelope.ts';
import { keyedWiresOf } from './ports/keyed-wires.ts';
import type { SchemaNode } from './schema/node.ts';
import type { Stage } from './stage.ts';

/** What a scenario tests: one stage, or several joined by edges. */
export interface Subject {
  name: string;
  /** For a pipeline, what follows from the contracts of its stages. */
  contract: Contract;
  stages: Stage[];
  edges: Edge[];
  pipeline?: Pipeline;
}

export interface Pipeline {
  name: string;
  file: string;
  description?: string;
  order: 'any' | 'fixed';
  /** What each consumer at its end needs. */
  consumers?: ReadonlyMap<string, SchemaNode>;
  /** Absent for a chain. */
  graph?: Graph;
  /** The revisions of other repositories that it names. */
  revisions?: Revision[];
}

const LOOSEST_FIRST: Kind[] = ['aggregate', 'expand', 'filter', 'map'];

export function subjectOf(stage: Stage): Subject {
  return { name: stage.name, contract: contractAsWired(stage), stages: [stage], edges: chainEdges([stage]) };
}

export function pipelineOf(pipeline: Pipeline, given: Stage[]): Subject {
  const neighbours = given.map(({ contract }) => contract);
  const stages = given.map((stage) => (isAllJson(stage) ? stage : { ...stage, neighbours }));
  const edges = pipeline.graph?.edges ?? chainEdges(stages);
  const wired = (index: number): Contract => contractAsWired(stages[index] as Stage);
  const fed = edges.filter(isFromUpstream).map((edge) => takerOf(edge, stages));
  const all = shapeOf(edges).order.map(wired);
  const joined = {
    ...joinContracts(pipeline, all, pipeline.order === 'any' ? all : fed),
    ...keyedWiresOf(shapeOf(edges).order.map((index) => stages[index] as Stage)),
    ...sourcesOf(edges, stages),
    outputs: sinksOf(edges, stages),
  };
  const contract = pipeline.graph ? contractOfGraph(joined, edges, stages) : joined;
  return { name: pipeline.name, contract, stages, edges, pipeline };
}

/**
 * The contract of a whole pipeline. `entries` are the contracts of the stages that may get a message straight from
 * upstream.
 */
function joinContracts(pipeline: Pipeline, all: Contract[], entries: Contract[]): Contract {
  const [first, last] = [all.find((each) => entries.includes(each)) ?? entries[0], all.at(-1)] as [
    Contract,
    Contract,
  ];
  const inputs = [...new Set(entries.map((contract) => contract.input))];
  const isFromExamples = entries.some((contract) => contract.generate === 'examples');
  const limits = all.flatMap((contract) => contract.maxBytes ?? []);
  const services = new Map(
    all.flatMap((contract) => contract.services).map((service) => [service.name, service]),
  );
  return {
    ...first,
    name: pipeline.name,
    file: pipeline.file,
    version: undefined,
    description: pipeline.description,
    kind: LOOSEST_FIRST.find((kind) => all.some((contract) => contract.kind === kind)) ?? 'map',
    input: inputs.length === 1 ? first.input : { allOf: inputs },
    output: last.output,
    when: all.every(({ when }) => when !== undefined)
      ? { anyOf: all.map(({ when }) => when ?? true) }
      : undefined,
    keeps: undefined,
    aggregation: undefined,
    reads: undefined,
    carries: [],
    rules: [],
    stageRules: all.flatMap(({ rules }) => rules),
    envelope: joinEnvelopes(all.map(({ envelope }) => envelope)),
    carriers: { input: first.carriers?.input, output: last.carriers?.output },
    writes: all.flatMap((contract) => [...contract.writes, ...contract.carries.map(({ to }) => to)]),
    redact: all.flatMap((contract) => contract.redact),
    volatile: all.flatMap((contract) => contract.volatile),
    numbers: all.every((contract) => contract.numbers === 'exact') ? 'exact' : 'double',
    examples: () => {
      const messages = entries.flatMap((contract) => contract.examples());
      return [
        ...new Map(messages.map((message) => [message.origin + message.bytes.toString(), message])).values(),
      ];
    },
    generate: isFromExamples ? 'examples' : 'schema',
    pinned: isFromExamples ? undefined : () => [...(first.pinned?.() ?? []), ...pinnedByLater(all)],
    maxBytes: limits.length > 0 ? Math.min(...limits) : undefined,
    promises: first.promises.filter(
      (promise) =>
        ['ordered', 'streaming'].includes(promise) &&
        all.every((contract) => contract.promises.includes(promise)),
    ),
    // Only the first stage meets the framing of the input.
    inapplicable: {
      ...first.inapplicable,
      outputKey: last.inapplicable?.outputKey,
      outputHeaders: last.inapplicable?.outputHeaders,
      ordered: all.find(({ inapplicable }) => inapplicable?.ordered)?.inapplicable?.ordered,
      streaming: all.find(({ inapplicable }) => inapplicable?.streaming)?.inapplicable?.streaming,
    },
    codecs: { input: first.codecs?.input, output: last.codecs?.output },
    legs: joinLegs(all),
    databases: all.flatMap(({ databases = [] }) => databases),
    query: last.query,
    longestLine: Math.min(...all.map(({ longestLine = Infinity }) => longestLine)),
    dropsRepeats: all.some((contract) => contract.dropsRepeats),
    stateful: all.some((contract) => contract.stateful),
    errors: all.find((contract) => contract.errors?.original)?.errors ?? first.errors,
    services: [...services.values()],
    waivers: [
      ...new Map(
        all.flatMap(({ waivers }) => waivers).map((waiver) => [JSON.stringify(waiver), waiver]),
      ).values(),
    ],
  };
}

/** Refuses a graph or several inputs, for commands and steps that follow each message from one end to the other. */
export function requireChain({ name, pipeline, contract }: Subject, what: string): void {
  const [input] = contract.inputs.keys();
  if (input !== undefined) {
    const problem = `${what} sends to one input, and "${name}" also has "${input}"`;
    throw new SetupError(
      problem,
      `Use a scenario, with: When the "${input}" input sends the messages in "FILE"`,
      { file: contract.file },
    );
  }
  if (!pipeline?.graph) return;
  const problem = `${what} takes a stage or a chain, and "${name}" is a graph`;
  throw new SetupError(problem, 'Name one of its stages.', { file: pipeline.file });
}

/** Why a pipeline cannot be run, if one of its stages is known by its contract alone. */
export function whyUnrunnable({ stages }: { stages: readonly Stage[] }): string | undefined {
  const reasons = stages.flatMap(({ name, command }) =>
    'absent' in command ? `"${name}" ${command.absent}` : [],
  );
  return reasons.length > 0 ? `the pipeline cannot be run, since ${reasons[0]}` : undefined;
}

export const CONTRACTS_ALONE_REMEDY =
  'The contracts alone can answer "stagecheck check PIPELINE --law fits".';

export function requireRunnable(subject: Subject): void {
  const problem = whyUnrunnable(subject);
  if (problem) throw new SetupError(problem, CONTRACTS_ALONE_REMEDY, { file: subject.contract.file });
}
