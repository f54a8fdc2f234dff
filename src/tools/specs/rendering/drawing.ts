import type { Edge } from '../../../contract/graphs/graph.ts';
import { type GraphMember, isToDownstream, shapeOf } from '../../../contract/graphs/graph.ts';
import type { Drawing } from '../pages/page.ts';

/** The boxes and arrows of a pipeline that is not a simple chain. */
export function drawingOf(members: readonly GraphMember[], edges: readonly Edge[]): Drawing {
  const { order } = shapeOf(edges);
  const sinks = [...new Set(edges.flatMap(({ sink }) => sink ?? []))];
  const storing = order.filter(
    (stage) =>
      members[stage]?.contract.errors?.original &&
      !edges.some(({ from, port }) => from === stage && port === 'errors'),
  );
  const ends = [...(edges.some(isToDownstream) ? ['downstream'] : []), ...sinks];
  const nodes: Drawing['nodes'] = [
    { sort: 'end', name: 'upstream' },
    ...order.map((stage) => ({ sort: 'stage' as const, name: (members[stage] as GraphMember).name, stage })),
    ...ends.map((name) => ({ sort: 'end' as const, name })),
    ...(storing.length > 0 ? [{ sort: 'store' as const, name: 'error store' }] : []),
  ];
  const rowOf = (stage = -1): number => order.indexOf(stage) + 1;
  const arrows: Drawing['arrows'] = [
    ...edges.map(({ from, port, to, sink = 'downstream' }) => ({
      from: rowOf(from),
      to: to === undefined ? order.length + 1 + ends.indexOf(sink) : rowOf(to),
      label: port === 'output' ? '' : port,
      isFailure: port === 'errors',
    })),
    ...storing.map((stage) => ({ from: rowOf(stage), to: nodes.length - 1, label: '', isFailure: true })),
  ];
  return { nodes, arrows };
}
