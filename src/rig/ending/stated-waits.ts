import { waitAfter } from '../../contract/services/retrying.ts';
import type { Subject } from '../../contract/subject.ts';
import type { ServiceAnswer } from '../services/table.ts';

/** Gives, for each failed call of a run, the longest that the contracts let the subject wait before it goes on. */
export function statedWaits({ stages }: Subject): (service: string, answer: ServiceAnswer) => number {
  const failures = new Map<string, number>();
  return (service, { status, retryAfter = 0 }) => {
    // Count by service, since retries of one request may differ in spelling. That is an upper bound.
    const count = (failures.get(service) ?? 0) + 1;
    failures.set(service, count);
    const waits = stages.map(({ contract: { errors, services } }) => {
      if (!errors || !services.some(({ name }) => name === service)) return 0;
      const [, mostMs] = waitAfter(errors.backoff, Math.min(count, (errors.attempts ?? 1) - 1));
      return mostMs + (status === 'hang' ? (errors.callTimeoutMs ?? 0) : 0);
    });
    return Math.max(...waits) + 1000 * retryAfter;
  };
}
