import { type Aggregation, NANOS_IN, overlapOf } from '../../contract/aggregates/aggregation.ts';
import { toDouble } from '../../core/json/number.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { isNumber } from '../../core/json/value.ts';
import type { Discrepancy } from './audit.ts';
import { Combiner } from './combiner.ts';
import { type Bounds, type Counted, isOvertaken, type Ledger, membersOf } from './ledger.ts';
import type { Pane } from './pane.ts';

export const CAUSES = {
  inclusive: 'The end of a window is taken as part of it. Windows are [start, end).',
  gap: 'Events that are exactly one gap apart are in separate sessions. Compare with <, not <=.',
  remainder: '% and integer division round towards zero, which is the wrong way before 1970. Round down.',
  clock: 'The window is far from every event. It may follow the clock, or read the time in another unit.',
  zone: 'The offset of a date-time is ignored, or the local time zone is used.',
  unmerged:
    'An event is added to the first session that it touches. It may touch two, which must then be merged.',
  premature: 'A window is fired before the watermark has reached its end, or by a timer.',
  reopened:
    'An event is too late for a window once watermark >= end + lateness. Check that before making a new window.',
  dropsEarly: 'An event behind the watermark still counts, until watermark >= end + lateness for its window.',
  panes: 'A pane holds what the last one held, or lacks it. "aggregate.panes" says which is right.',
  unflushed: 'The end of the input must close every window. If the input never ends, set "stop: signal".',
  delay: 'The stage closes a window sooner than "aggregate.watermark.delay" allows.',
  stores: 'If that is meant, set "aggregate.tooLate" to store.',
  rounded:
    'The result is rounded, cut to a whole number, or kept in a 32-bit float. If it is meant to be, add "within" to the combine.',
  overflow: 'The result is kept in a 32-bit integer.',
  fromZero: 'A least or greatest value starts from 0, and not from the first event.',
  carried: 'What was gathered for one window or key is kept for the next.',
  fraction: 'A time is rounded to the nearest second, which may be in the next window. Round down.',
  oneHop: 'Hopping windows overlap, and an event counts in every one that holds its time.',
  key: 'Keys are compared as JSON values. One may have been turned into text, trimmed, folded to one case, rounded, joined to another, or used as a property name.',
};

/** A wrong window and its surroundings. With no `kind`, the stage reported a window that should not exist. */
interface Scene extends Bounds, Pick<Partial<Discrepancy>, 'kind' | 'pane' | 'expected'> {
  aggregation: Aggregation;
  ledger: Ledger;
  /** `own` is every event with the window's key. `members` is those of them in the window. */
  own: Counted[];
  members: Counted[];
}

const HALF_HOUR = 1800n * NANOS_IN.s;
const ZONE_OFFSETS = Array.from({ length: 53 }, (_, step) => BigInt(step - 24) * HALF_HOUR).filter(Boolean);
const SIX_DIGITS = 1e-5;

/**
 * The first sign that matches names the cause. Signs that reproduce the wrong result exactly mostly come before
 * circumstantial ones.
 */
const SIGNS: [keyof typeof CAUSES, (scene: Scene) => unknown][] = [
  ['premature', ({ kind }) => kind === 'premature'],
  ['unmerged', ({ kind }) => kind === 'unmerged'],
  ['key', ({ own, ledger }) => own.length === 0 && ledger.events.length > 0],
  ['overflow', (scene) => isResult(scene, (got, right) => Number.isInteger(right) && got === (right | 0))],
  ['fromZero', (scene) => /^m(in|ax)$/.test(scene.aggregation.combine?.op ?? '') && scene.pane?.result === 0],
  ['inclusive', (scene) => isOf(scene, [...scene.members, ...atEnd(scene)])],
  [
    'key',
    (scene) =>
      isOf(
        scene,
        scene.ledger.events.filter(({ time }) => isInside(time, scene)),
      ),
  ],
  [
    'reopened',
    (scene) =>
      scene.kind && scene.own.some(({ droppedFrom }) => droppedFrom.some(({ end }) => end === scene.end)),
  ],
  ['unmerged', ({ ledger }) => [...ledger.windows.values()].some(({ parents }) => parents.length > 1)],
  ['panes', ({ kind, members }) => kind !== 'missing' && members.some(({ isLate }) => isLate)],
  ['dropsEarly', ({ members }) => members.some(({ isBehind }) => isBehind)],
  [
    'delay',
    ({ members, ledger, aggregation }) => members.some((each) => isOvertaken(each, ledger, aggregation)),
  ],
  ['gap', hasExactGap],
  [
    'inclusive',
    (scene) =>
      scene.kind !== 'missing' && !(scene.kind && scene.aggregation.combine) && atEnd(scene).length > 0,
  ],
  [
    'remainder',
    ({ own, aggregation }) => aggregation.window.shape === 'fixed' && own.some(({ time }) => time < 0n),
  ],
  ['fraction', isWithinASecond],
  ['zone', isZoneAway],
  [
    'clock',
    ({ own, start, end }) => !own.some(({ time }) => time >= 2n * start - end && time <= 2n * end - start),
  ],
  ['carried', (scene) => isOf(scene, scene.ledger.events)],
  ['rounded', isRounded],
  ['oneHop', ({ kind, aggregation }) => kind === 'missing' && overlapOf(aggregation.window) > 1],
];

/** The usual cause, where the events around a bad window fit a known pattern. */
export function causeOf(
  { window, ...seen }: Partial<Discrepancy>,
  ledger: Ledger,
  aggregation: Aggregation,
): string | undefined {
  const { start, end, key } = window ?? (seen.pane as Pane);
  const name = canonical(key);
  const own = ledger.events.filter((event) => canonical(event.key) === name);
  const scene = { ...seen, start, end, aggregation, ledger, own, members: window ? membersOf(window) : [] };
  const [cause] = SIGNS.find(([, shows]) => shows(scene)) ?? [];
  return cause && CAUSES[cause];
}

function isInside(time: bigint, { start, end }: Bounds): boolean {
  return start <= time && time < end;
}

function atEnd({ own, end, aggregation }: Scene): Counted[] {
  return aggregation.window.shape === 'fixed' ? own.filter(({ time }) => time === end) : [];
}

/** Whether the wrong result would be right for these events, which are more than the window holds. */
function isOf({ kind, pane, aggregation, members }: Scene, events: Counted[]): boolean {
  const isInformative = kind === 'wrong' && aggregation.combine && events.length > members.length;
  return Boolean(isInformative) && new Combiner(aggregation, events).fits(pane?.result);
}

function isResult({ kind, pane, expected }: Scene, test: (got: number, right: number) => boolean): boolean {
  const got = pane?.result;
  return kind === 'wrong' && isNumber(got) && isNumber(expected) && test(toDouble(got), toDouble(expected));
}

function isRounded(scene: Scene): boolean {
  return (
    scene.aggregation.combine?.op !== 'count' &&
    isResult(scene, (got, right) => Math.abs(got - right) < Math.max(1, SIX_DIGITS * Math.abs(right)))
  );
}

function hasExactGap({ own, aggregation: { window } }: Scene): boolean {
  const times = new Set(own.map(({ time }) => time));
  return window.shape === 'session' && own.some(({ time }) => times.has(time + window.gap));
}

function isWithinASecond({ own, start, end, aggregation }: Scene): boolean {
  const isJustBefore = (time: bigint, edge: bigint): boolean => time < edge && edge - time < NANOS_IN.s / 2n;
  const hasFractions = aggregation.time?.unit === 's' || aggregation.time?.unit === 'date-time';
  return hasFractions && own.some(({ time }) => isJustBefore(time, start) || isJustBefore(time, end));
}

function isZoneAway(scene: Scene): boolean {
  const { kind, own, aggregation } = scene;
  const field = aggregation.time;
  if (field?.unit !== 'date-time') return false;
  if (!kind) return own.some(({ time }) => ZONE_OFFSETS.some((offset) => isInside(time + offset, scene)));
  return own.some(({ message }) =>
    /[+-](?!00:?00)\d\d:?\d\d$/.test(String(valueAt(message.value, field.at)).slice(10)),
  );
}
