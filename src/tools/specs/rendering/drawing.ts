import type { Edge } from '../../../contract/graphs/graph.ts';
import { type GraphMember, isToDownstream, shapeOf, sourceOf } from '../../../contract/graphs/graph.ts';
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
  const starts = [...new Set(edges.flatMap((edge) => sourceOf(edge) ?? [])), 'upstream'];
  const nodes: Drawing['nodes'] = [
    ...starts.map((name) => ({ sort: 'end' as const, name })),
    ...order.map((stage) => ({ sort: 'stage' as const, name: (members[stage] as GraphMember).name, stage })),
    ...ends.map((name) => ({ sort: 'end' as const, name })),
    ...(storing.length > 0 ? [{ sort: 'store' as const, name: 'error store' }] : []),
  ];
  const rowOf = (stage: number): number => starts.length + order.indexOf(stage);
  const arrows: Drawing['arrows'] = [
    ...edges.map(({ from, port, to, input, sink = 'downstream' }) => ({
      from: from === undefined ? starts.indexOf(port === 'output' ? 'upstream' : port) : rowOf(from),
      to: to === undefined ? starts.length + order.length + ends.indexOf(sink) : rowOf(to),
      label: [...new Set([from === undefined || port === 'output' ? [] : port, input ?? []].flat())].join(
        ' → ',
      ),
      isFailure: from !== undefined && port === 'errors',
    })),
    ...storing.map((stage) => ({ from: rowOf(stage), to: nodes.length - 1, label: '', isFailure: true })),
  ];
  return { nodes, arrows };
}
