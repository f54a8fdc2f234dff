import { NANOS_IN, type Nanos } from '../../contract/aggregates/aggregation.ts';
import { waiverOf } from '../../contract/contract.ts';
import { floorTo } from '../../judge/windows/event-time.ts';
import type { StreamWriter } from './stream-writer.ts';

/** Events on, just before and just after the edges of the fixed windows from `start`. */
export function writeEdges(writer: StreamWriter, start: Nanos): void {
  const { grain, span, hop, random } = writer;
  const sliver = sliverOf(writer);
  for (const edge of new Set([start, start + hop, start + span, start + hop + span])) {
    for (const time of [edge - grain, edge, edge + grain]) writer.event(time, 0);
    writer.event(edge, 1);
    writer.event(edge - grain, 2);
    writer.event(edge + writer.within(hop), random.below(3));
    if (sliver) writer.eventIfAllowed(edge - sliver, 3);
    if (hasZones(writer)) writer.eventIfAllowed(edge, 3, { zoneHours: random.pick([-8, 2]) });
  }
}

/** Events that are just under, exactly and just over one gap apart. */
export function writeGaps(writer: StreamWriter, start: Nanos): void {
  const { grain, span } = writer;
  const walks = [
    [0n, span - grain, span, span + grain, 0n, grain],
    [grain, span - grain, span - grain, span - grain, span, span],
  ];
  for (const [key, gaps] of walks.entries()) {
    let time = start;
    for (const gap of gaps) {
      time += gap;
      writer.event(time, key);
    }
  }
  if (hasZones(writer)) writer.eventIfAllowed(start, 2, { zoneHours: 2 });
}

/** Pairs of sessions, each joined by a later event between them. In the last round that event may be late. */
export function writeBridges(writer: StreamWriter, start: Nanos): void {
  const { span, grain, delay, contract } = writer;
  const distances = [span, span + floorTo(span / 2n, grain), 2n * span - 2n * grain, span];
  const mayBeLate = contract.aggregation.lateness > 0n && delay === 0n;
  for (const [round, apart] of distances.entries()) {
    const first = start + BigInt(round) * (6n * span + delay);
    for (const time of [first, first + apart]) writer.event(time, 0);
    if (mayBeLate && round === distances.length - 1) writer.advance(first + span);
    writer.event(first + span - grain, 0);
    writer.event(first + apart + grain, 0);
  }
}

function hasZones({ contract }: StreamWriter): boolean {
  return contract.aggregation.time?.unit === 'date-time' && !waiverOf(contract, 'date-time');
}

/** A fraction of a second, which a stage must not round up. A double holds a quarter exactly. */
function sliverOf(writer: StreamWriter): Nanos | undefined {
  const { aggregation, generate } = writer.contract;
  if (hasZones(writer)) return NANOS_IN.ms;
  return aggregation.time?.unit === 's' && generate === 'schema' ? NANOS_IN.s / 4n : undefined;
}
