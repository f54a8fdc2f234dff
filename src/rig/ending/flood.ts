import type { Event, History } from '../../core/script/history.ts';

const KEPT = { events: 100, bytes: 2 ** 20 };

/**
 * Keeps only the start of a flood of output. The rest adds no information, would take minutes to pair, and would
 * stay in memory, since the session remembers every run.
 */
export function truncateFlood(history: History, sent: { count: number; bytes: number }): void {
  const stages = history.stages?.length ?? 1;
  let events = KEPT.events + 3 * sent.count * stages;
  let bytes = KEPT.bytes + 2 * sent.bytes * stages;
  history.events = history.events.filter((event) => {
    const size = outputBytes(event);
    if (size === undefined) return true;
    events--;
    bytes -= size;
    return events >= 0 && bytes >= 0;
  });
}

function outputBytes(event: Event): number | undefined {
  if (event.type === 'repeated') return outputBytes(event.answer);
  if (event.type === 'stored') return event.record.bytes.length;
  if (event.type === 'requested') return event.target.length + event.body.bytes.length;
  if (event.type === 'answered') return 0;
  return event.type !== 'sent' && 'message' in event ? event.message.bytes.length : undefined;
}
