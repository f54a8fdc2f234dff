import { FOREVER } from '../../contract/aggregates/aggregation.ts';
import type { Message } from '../../core/message.ts';
import { eventsIn } from '../../judge/windows/arrival.ts';
import { boundsOf } from '../../judge/windows/ledger.ts';
import { type StreamWriter, watermarkMessage } from './stream-writer.ts';

const EVENTS_PER_WATERMARK = 3;

/** Reorders events by delaying each, but never so long that it would be dropped. Watermarks are added in between. */
export function delayed(writer: StreamWriter, events: Message[], how: 'most' | 'by lot'): Message[] {
  const { contract, delay, span, grain } = writer;
  const { window, lateness, watermark } = contract.aggregation;
  const slack = delay + (lateness === FOREVER ? 3n * span : lateness);
  const arrivals = eventsIn(contract, events)
    .reverse()
    .map(({ message, time }) => {
      const end =
        window.shape === 'fixed'
          ? (boundsOf(window, time)[0]?.end ?? time + grain)
          : time + (watermark ? grain : 8n * span);
      const room = end + slack - time;
      return { message, time: time + (how === 'most' ? room - grain : writer.within(room)) };
    });
  return arrivals
    .sort((a, b) => Number(a.time - b.time))
    .flatMap(({ message, time }, at) =>
      [((at + 1) % EVENTS_PER_WATERMARK === 0 && watermarkMessage(contract, time)) || [], message].flat(),
    );
}
