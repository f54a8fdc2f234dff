import { NANOS_IN, type Nanos, parseSpan, type TimeUnit } from '../../contract/aggregates/aggregation.ts';
import { readTime } from '../../judge/windows/event-time.ts';
import type { Scenario } from '../scenario.ts';

const CLOCK = /^(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))?$/;

const days = new WeakMap<Scenario, Nanos>();

export function setDay(scenario: Scenario, date: string): void {
  const start = /^\d{4}-\d\d-\d\d$/.test(date) ? readTime(date, 'date-time') : undefined;
  days.set(scenario, start ?? scenario.refuse(`"${date}" is not a date`, 'Write it as 2024-03-01.'));
}

/** Clock times and lengths count from the start of the scenario's day, in UTC. */
export function timeIn(scenario: Scenario, text: string, unit: TimeUnit | undefined): Nanos {
  const sinceMidnight = clockTime(text) ?? signedSpan(text);
  if (sinceMidnight !== undefined) return (days.get(scenario) ?? 0n) + sinceMidnight;
  return (
    readTime(text, unit) ??
    scenario.refuse(
      `"${text}" is not a time`,
      `Write it as 10:05, 90s or 2024-03-01T10:05:00Z${unit === 'date-time' ? '' : `, or as a number of ${unit}`}.`,
    )
  );
}

function clockTime(text: string): Nanos | undefined {
  const [, hours, minutes = '', seconds = '0'] = CLOCK.exec(text) ?? [];
  if (hours === undefined) return undefined;
  return (
    BigInt(Number(hours) * 60 + Number(minutes)) * NANOS_IN.s * 60n + (parseSpan(`${seconds}s`) as Nanos)
  );
}

function signedSpan(text: string): Nanos | undefined {
  const span = /[a-z]$/.test(text) ? parseSpan(text.replace(/^-/, '')) : undefined;
  return span !== undefined && text.startsWith('-') ? -span : span;
}
