import type { Contract } from '../contract.ts';
import type { SchemaNode } from '../schema/node.ts';

/** A route that messages take. `from` and `to` are indexes into the list of stages. */
export interface Edge {
  /** As in `parse.links -> frontier`. */
  name: string;
  /** Absent for upstream, and for a source. */
  from?: number;
  /** `output`, `errors`, a named output, or the name of a source. */
  port: string;
  /** Absent for downstream, and for a sink. */
  to?: number;
  /** The named input that it feeds, and not the main one. */
  input?: string;
  sink?: string;
  /** The schema that the pipeline file gives this edge. */
  schema?: SchemaNode;
  /** The schema that the pipeline file gives the edge's source. */
  sends?: SchemaNode;
  /** The schema that the edge's sink requires. */
  needs?: SchemaNode;
  /** An edge from an error store carries the original message, and not the whole error record. */
  unwraps?: boolean;
}

/** A stage, by the name that a pipeline knows it by. */
export interface GraphMember {
  name: string;
  contract: Contract;
}

/** Stages that end together: one on its own, or all those of a loop. */
export interface Group {
  stages: number[];
  isLoop: boolean;
}

export interface GraphShape {
  /** The stages that upstream reaches, in topological order (ignoring the `back` edges). */
  order: number[];
  /** In the order in which they can end. */
  groups: Group[];
  /** The edges that lie on a cycle. */
  looping: Set<Edge>;
  /** The looping edges that close a cycle. Without these there is no cycle. */
  back: Set<Edge>;
  /** Whether one edge or more lead from one stage to the other. */
  reaches(from: number, to: number): boolean;
}

export function edgeName(source: string, port: string, target: string): string {
  return `${port === 'output' ? source : `${source}.${port}`} -> ${target}`;
}

/** Each stage feeds the next. Each named output goes to a sink of its name, and each named input has such a source. */
export function chainEdges(members: readonly GraphMember[]): Edge[] {
  return [
    { name: edgeName('upstream', 'output', members[0]?.name ?? ''), port: 'output', to: 0 },
    ...members.flatMap(({ name, contract }, from): Edge[] => {
      const next = members[from + 1];
      return [
        {
          name: edgeName(name, 'output', next?.name ?? 'downstream'),
          from,
          port: 'output',
          to: next && from + 1,
        },
        ...[...contract.outputs.keys()].map((port) => ({
          name: edgeName(name, port, port),
          from,
          port,
          sink: port,
        })),
      ];
    }),
    ...members.flatMap((member, to) =>
      [...member.contract.inputs.keys()].map((input) => sourceEdge(member, to, input)),
    ),
  ];
}

/** Feeds a named input from a source of its own name. */
export function sourceEdge({ name }: GraphMember, to: number, input: string): Edge {
  return { name: `${input} -> ${name}.${input}`, port: input, to, input };
}

export function isFromUpstream({ from, port }: Edge): boolean {
  return from === undefined && port === 'output';
}

/** The named input of the whole subject that an edge starts from. */
export function sourceOf({ from, port }: Edge): string | undefined {
  return from === undefined && port !== 'output' ? port : undefined;
}

export function isToDownstream({ to, sink }: Edge): boolean {
  return to === undefined && sink === undefined;
}

/** The schema that the producer's contract promises for an edge. Error records have none. */
export function promisedOn({ port, unwraps }: Edge, { input, output, outputs }: Contract): SchemaNode {
  if (port === 'errors') return unwraps ? input : true;
  return outputs.get(port) ?? output;
}

/** The schemas that messages on an edge must fit, besides the one that their producer promises. */
export function demandsOn(
  { schema, to, input, sink, needs, sends, port }: Edge,
  members: readonly GraphMember[],
): [title: string, schema: SchemaNode][] {
  const taker = to === undefined ? undefined : members[to];
  const all: [string, SchemaNode | undefined][] = [
    ["the edge's schema", schema],
    [`what the "${port}" source sends`, sends],
    input === undefined
      ? [`the input of "${taker?.name}"`, taker?.contract.input]
      : [`the "${input}" input of "${taker?.name}"`, taker?.contract.inputs.get(input)],
    [`what the "${sink}" sink needs`, needs],
  ];
  return all.filter((each): each is [string, SchemaNode] => each[1] !== undefined);
}

export function shapeOf(edges: readonly Edge[]): GraphShape {
  /** The stages reachable from `start`, in reverse post-order. */
  const walkFrom = (start: number | undefined): number[] => {
    const [seen, finished] = [new Set<number>(), [] as number[]];
    const visit = (stage: number | undefined): void => {
      for (const { from, to } of edges) {
        if (from !== stage || to === undefined || seen.has(to)) continue;
        seen.add(to);
        visit(to);
        finished.unshift(to);
      }
    };
    visit(start);
    return finished;
  };
  const order = walkFrom(undefined);
  const reached = new Map(order.map((stage) => [stage, walkFrom(stage)]));
  const reaches = (from: number, to: number): boolean => reached.get(from)?.includes(to) ?? false;
  const groups = order.flatMap((stage): Group[] => {
    const stages = order.filter((each) => each === stage || (reaches(stage, each) && reaches(each, stage)));
    return stages[0] === stage ? [{ stages, isLoop: reaches(stage, stage) }] : [];
  });
  const looping = edges.filter(({ from = -1, to = -1 }) => reaches(to, from));
  const back = looping.filter(({ from = -1, to = -1 }) => order.indexOf(to) <= order.indexOf(from));
  return { order, groups, looping: new Set(looping), back: new Set(back), reaches };
}

/** The ports through which a stage feeds a loop that it is in. */
export function loopPortsOf(edges: readonly Edge[], stage: number): string[] {
  return [...shapeOf(edges).looping].flatMap(({ from, port }) => (from === stage ? [port] : []));
}
