import type { Edge } from '../../../contract/graphs/graph.ts';
import { type GraphMember, isToDownstream, shapeOf, sourceOf } from '../../../contract/graphs/graph.ts';
import type { Drawing } from '../../../report/html/content.ts';

/** The boxes and arrows of a pipeline that is not a simple chain. */
export function drawingOf(
  members: readonly GraphMember[],
  edges: readonly Edge[],
  consumers: string[],
): Drawing {
  const { order } = shapeOf(edges);
  const sinks = [...new Set(edges.flatMap(({ sink }) => sink ?? []))];
  const storing = order.filter(
    (stage) =>
      members[stage]?.contract.errors?.original &&
      !edges.some(({ from, port }) => from === stage && port === 'errors'),
  );
  const downstream = edges.some(isToDownstream) ? ['downstream'] : [];
  // Consumers hang from downstream, so no sink may come between.
  const ends = consumers.length > 0 ? [...sinks, ...downstream] : [...downstream, ...sinks];
  const starts = [...new Set(edges.flatMap((edge) => sourceOf(edge) ?? [])), 'upstream'];
  const nodes: Drawing['nodes'] = [
    ...starts.map((name) => ({ sort: 'end' as const, name })),
    ...order.map((stage) => ({ sort: 'stage' as const, name: (members[stage] as GraphMember).name, stage })),
    ...ends.map((name) => ({ sort: 'end' as const, name })),
    ...consumers.map((name) => ({ sort: 'consumer' as const, name })),
    ...(storing.length > 0 ? [{ sort: 'store' as const, name: 'error store' }] : []),
  ];
  const rowOf = (stage: number): number => starts.length + order.indexOf(stage);
  const firstEnd = starts.length + order.length;
  const arrows: Drawing['arrows'] = [
    ...edges.map(({ from, port, to, input, sink = 'downstream' }) => ({
      from: from === undefined ? starts.indexOf(port === 'output' ? 'upstream' : port) : rowOf(from),
      to: to === undefined ? firstEnd + ends.indexOf(sink) : rowOf(to),
      label: [...new Set([from === undefined || port === 'output' ? [] : port, input ?? []].flat())].join(
        ' → ',
      ),
      isFailure: from !== undefined && port === 'errors',
    })),
    ...consumers.map((_, at) => ({
      from: firstEnd + ends.length - 1,
      to: firstEnd + ends.length + at,
      label: '',
      isFailure: false,
    })),
    ...storing.map((stage) => ({ from: rowOf(stage), to: nodes.length - 1, label: '', isFailure: true })),
  ];
  return { nodes, arrows };
}
