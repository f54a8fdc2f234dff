import { type Path, valueAt } from '../../core/json/pointer.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import { isBatchJob } from '../promises/batch-job.ts';
import type { SchemaNode } from '../schema/node.ts';
import { parseDuration, type Stage } from '../stage.ts';
import {
  type Edge,
  edgeName,
  type GraphMember,
  isFromUpstream,
  isToDownstream,
  shapeOf,
  sourceEdge,
  sourceOf,
} from './graph.ts';
import { loadNeedsAt, loadSendsAt } from './needs.ts';

/** The `edges` and `loops` of a pipeline that is not a plain chain. */
export interface Graph {
  edges: Edge[];
  /** A loop that exceeds either limit is taken to be endless. */
  loops: { messages: number; withinMs: number };
}

interface AsWritten {
  edges?: { from: string; to: string | string[]; carries?: 'record' | 'original' }[];
  sources?: Record<string, unknown>;
  sinks?: Record<string, unknown>;
  loops?: { messages?: number; within?: string | number };
  consumers?: unknown;
  order?: string;
}

type Refuse = (path: Path, problem: string, remedy: string) => never;

const ENDS = ['upstream', 'downstream'];

/** `undefined` for a chain. */
export function readGraph(source: DataFile, members: readonly GraphMember[]): Graph | undefined {
  const written = source.value as unknown as AsWritten;
  const refuse: Refuse = (path, problem, remedy) => {
    throw new SetupError(problem, remedy, source.locate(path));
  };
  if (!written.edges) {
    const key = (['sources', 'sinks', 'loops'] as const).find((each) => written[each]);
    return key && refuse([key], `"${key}" is for a pipeline with "edges"`, 'Add them, or remove it.');
  }
  if (written.order === 'any') refuse(['order'], 'a graph has one order', 'Remove "order", or "edges".');
  const [names, sinks] = [members.map(({ name }) => name), Object.keys(written.sinks ?? {})];
  const sources = Object.keys(written.sources ?? {});
  const places: Path[] = [
    ...names.map((_, at) => ['stages', String(at)]),
    ...sinks.map((name) => ['sinks', name]),
    ...sources.map((name) => ['sources', name]),
  ];
  const all = [...names, ...sinks, ...sources];
  for (const [at, name] of all.entries())
    if (ENDS.includes(name) || all.indexOf(name) < at || (name === 'output' && sources.includes(name)))
      refuse(
        places[at] as Path,
        `the name "${name}" is taken`,
        'In a graph, each stage, source and sink has its own.',
      );
  const takers = new Map<string, Pick<Edge, 'to' | 'input'>>(
    members.flatMap(({ name, contract }, to) => [
      [name, { to }],
      ...[...contract.inputs.keys()].map((input) => [`${name}.${input}`, { to, input }] as const),
    ]),
  );

  const folders = Object.assign({}, ...members.map(({ contract }) => contract.schemaFolders));
  const schemaAt = (...path: string[]): SchemaNode | undefined =>
    valueAt(source.value, path) === undefined ? undefined : loadNeedsAt(source, path, folders);
  const edges: Edge[] = [];
  for (const [index, { from: origin, to: targets, carries }] of written.edges.entries()) {
    const at = (key: string): Path => ['edges', String(index), key];
    const { from, port } = readOrigin(origin, members, sources, (...why) => refuse(at('from'), ...why));
    if (carries && port !== 'errors')
      refuse(at('carries'), '"carries" is for an edge from an error store', 'Remove it.');
    for (const target of [targets].flat()) {
      const known = [...takers.keys(), ...(from === undefined ? [] : ['downstream', ...sinks])];
      if (!known.includes(target))
        refuse(at('to'), `"${target}" is nothing that ${origin} can feed`, suggest(target, known));
      const name =
        from === undefined ? `${origin} -> ${target}` : edgeName(names[from] as string, port, target);
      if (edges.some((edge) => edge.name === name))
        refuse(at('to'), `the edge "${name}" is there twice`, 'Remove one.');
      const end =
        takers.get(target) ?? (sinks.includes(target) && { sink: target, needs: schemaAt('sinks', target) });
      const sends = sources.includes(origin) ? loadSendsAt(source, ['sources', origin], folders) : undefined;
      const schema = schemaAt(...at('schema'));
      edges.push({ name, from, port, ...end, schema, sends, unwraps: carries === 'original' });
    }
  }
  for (const name of sources.filter((each) => !edges.some((edge) => sourceOf(edge) === each)))
    refuse(['sources', name], `the source "${name}" feeds nothing`, 'Add an edge from it, or remove it.');
  if (!edges.some(isFromUpstream))
    refuse(['edges'], 'no edge leads from upstream', 'Add one to the first stage.');
  for (const { to = 0, input } of takers.values())
    if (input !== undefined && !edges.some((edge) => edge.to === to && edge.input === input))
      edges.push(sourceEdge(members[to] as GraphMember, to, input));
  requireWhole(edges, members, refuse);
  for (const name of sinks.filter((each) => !edges.some(({ sink }) => sink === each)))
    refuse(['sinks', name], `nothing feeds the sink "${name}"`, 'Add an edge to it, or remove it.');
  if (written.consumers && !edges.some(isToDownstream))
    refuse(['consumers'], 'nothing feeds downstream, where the consumers are', 'Add an edge to it.');
  const { messages = 1000, within = '60s' } = written.loops ?? {};
  return { edges, loops: { messages, withinMs: parseDuration(String(within)) } };
}

export function refuseLoopedBatches(source: DataFile, { edges }: Graph, stages: readonly Stage[]): void {
  const { reaches } = shapeOf(edges);
  for (const [index, stage] of stages.entries()) {
    if (!(reaches(index, index) && isBatchJob(stage))) continue;
    throw new SetupError(
      `"${stage.name}" is started once all its input is there, so it cannot be in a loop`,
      'If it keeps reading, give it "stop: signal".',
      source.locate(['stages', String(index)]),
    );
  }
}

function readOrigin(
  origin: string,
  members: readonly GraphMember[],
  sources: readonly string[],
  refuse: (problem: string, remedy: string) => never,
): Pick<Edge, 'from' | 'port'> {
  const known = new Map<string, Pick<Edge, 'from' | 'port'>>([['upstream', { port: 'output' }]]);
  for (const port of sources) known.set(port, { port });
  for (const [from, { name, contract }] of members.entries()) {
    known.set(name, { from, port: 'output' });
    for (const port of contract.outputs.keys()) known.set(`${name}.${port}`, { from, port });
    if (contract.errors?.original) known.set(`${name}.errors`, { from, port: 'errors' });
    else if (origin === `${name}.errors`)
      refuse(`"${name}" has no error store`, 'Give its contract "errors.original".');
  }
  return known.get(origin) ?? refuse(`there is no output "${origin}"`, suggest(origin, [...known.keys()]));
}

function requireWhole(edges: Edge[], members: readonly GraphMember[], refuse: Refuse): void {
  const { order } = shapeOf(edges);
  for (const [index, { name, contract }] of members.entries()) {
    const at = ['stages', String(index)];
    if (!order.includes(index) || !edges.some(({ to, input }) => to === index && input === undefined))
      refuse(at, `nothing from upstream reaches "${name}"`, 'Add an edge to it, or remove it.');
    for (const port of ['output', ...contract.outputs.keys()]) {
      if (edges.some((edge) => edge.from === index && edge.port === port)) continue;
      const origin = port === 'output' ? name : `${name}.${port}`;
      refuse(
        at,
        `the output "${origin}" goes nowhere`,
        'Add an edge from it to a stage, a sink or downstream.',
      );
    }
  }
}
