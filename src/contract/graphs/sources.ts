// The named inputs of a pipeline are its sources.
import { touches } from '../../core/json/places.ts';
import { type Path, startsWith } from '../../core/json/pointer.ts';
import type { Contract } from '../contract.ts';
import { describeJoin, type Join } from '../inputs/join.ts';
import type { SchemaNode } from '../schema/node.ts';
import { demandsOn, type Edge, type GraphMember, isFromUpstream, sourceOf } from './graph.ts';

/** What each source must send, and how its messages meet those of upstream. */
export function sourcesOf(
  edges: readonly Edge[],
  members: readonly GraphMember[],
): Pick<Contract, 'inputs' | 'joins'> {
  const schemaOf = (name: string): SchemaNode => {
    const demands = edges.flatMap((edge) => (sourceOf(edge) === name ? demandsOn(edge, members) : []));
    const [only = true, ...others] = new Set(demands.map(([, schema]) => schema));
    return others.length > 0 ? { allOf: [only, ...others] } : only;
  };
  const names = new Set(edges.flatMap((edge) => sourceOf(edge) ?? []));
  const joins = edges.flatMap((edge) => joinAlong(edge, edges, members));
  // One partner could not serve two joins that differ.
  const isSole = ([name, join]: [string, Join]): boolean =>
    joins.every(([each, other]) => each !== name || describeJoin(other) === describeJoin(join));
  return {
    inputs: new Map([...names].map((name) => [name, schemaOf(name)])),
    joins: new Map(joins.filter(isSole)),
  };
}

/** The join that an edge feeds, as seen from outside. There is none if a stage on the way may change its key. */
function joinAlong(edge: Edge, edges: readonly Edge[], members: readonly GraphMember[]): [string, Join][] {
  const join = members[edge.to ?? -1]?.contract.joins.get(edge.input ?? '');
  if (!join) return [];
  const intoMain = (stage: number | undefined): Edge[] =>
    edges.filter(({ to, input }) => to === stage && input === undefined);

  /** The edges from outside that lead to this one, each with where the key stands on it. */
  function originsOf(way: Edge, key: readonly Path[], seen: readonly Edge[]): [Edge, readonly Path[]][] {
    const contract = members[way.from ?? -1]?.contract;
    if (!contract) return [[way, key]];
    if (way.port !== 'output' || contract.kind === 'aggregate' || seen.includes(way)) return [];
    const earlier = key.flatMap((place) => {
      const carried = contract.carries.find(({ to }) => startsWith(place, to));
      if (carried) return [[...carried.from, ...place.slice(carried.to.length)]];
      return touches([...contract.writes, ...contract.volatile], place) ? [] : [place];
    });
    if (earlier.length < key.length) return [];
    return intoMain(way.from).flatMap((each) => originsOf(each, earlier, [...seen, way]));
  }

  const [, mainKey] =
    intoMain(edge.to)
      .flatMap((way) => originsOf(way, join.mainKey, []))
      .find(([origin]) => isFromUpstream(origin)) ?? [];
  return originsOf(edge, join.partnerKey, []).flatMap(([origin, partnerKey]): [string, Join][] => {
    const source = sourceOf(origin);
    return source === undefined || !mainKey ? [] : [[source, { ...join, mainKey, partnerKey }]];
  });
}
