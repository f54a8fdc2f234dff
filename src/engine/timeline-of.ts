import type { Message } from '../core/message.ts';
import {
  type Acted,
  describeExit,
  type Event,
  eventsOf,
  type History,
  isPassed,
  type Requested,
} from '../core/script/history.ts';
import type { Lane, Mark, Timeline } from '../core/timeline.ts';
import { quotedBytes } from '../io/formats/wire-form.ts';
import { spread } from './sample.ts';

const MOST = { lanes: 14, marks: 30, letters: 60 };
/** From top to bottom. */
const GROUPS = ['upstream', 'stage', 'service', 'output', 'store'] as const;

const ACTS: Record<Acted['act'], string> = {
  stall: 'stalls',
  resume: 'reads again',
  lose: 'loses messages',
  'deliver-lost': 'delivers what was lost',
  'restart-broker': 'the broker restarts',
};

/** `rank` orders the lanes of a group. */
type Place = [group: (typeof GROUPS)[number], name: string, rank?: number];
/** The label is worked out only for the marks that are kept. */
type Draft = Omit<Mark, 'label'> & { label(): string };

/** A run as lanes of marks. Undefined for a history that was assembled and not recorded, since it has no times. */
export function timelineOf(history: History): Timeline | undefined {
  const events = history.events.filter(({ at }) => at !== undefined);
  const [start, end] = [events[0]?.at, events.at(-1)?.at];
  if (start === undefined || end === undefined) return undefined;
  const since = (at = end): number => Number((at - start).toFixed(2));
  const answers = new Map(eventsOf(history, 'answered').map((answer) => [answer.call, answer]));
  const hasCopies = events.some((event) => 'copy' in event && Number(event.copy) > 1);
  const lanes = new Map<string, { place: Place; drafts: Draft[] }>();
  for (const event of events) {
    if (event.type === 'answered') continue;
    const place = placeOf(event, history.stages ?? [], hasCopies);
    const lane = lanes.get(String(place)) ?? { place, drafts: [] };
    lanes.set(String(place), lane);
    const answer = event.type === 'requested' ? answers.get(event.call) : undefined;
    lane.drafts.push(
      event.type === 'requested'
        ? { ...callMark(event, answer?.status), at: since(event.at), until: since(answer?.at) }
        : { ...markOf(event), at: since(event.at) },
    );
  }
  const all = [...lanes.values()].sort(
    ({ place: [a, , aRank = 0] }, { place: [b, , bRank = 0] }) =>
      GROUPS.indexOf(a) - GROUPS.indexOf(b) || aRank - bRank,
  );
  const kept = atMost(all, MOST.lanes, ({ drafts }) => drafts.some(({ kind }) => kind === 'trouble'));
  return {
    ms: since(end),
    lanes: kept.map(({ place: [, name], drafts }) => laneOf(name, drafts)),
    ...(kept.length < all.length && { lanesLeftOut: all.length - kept.length }),
  };
}

/** Chooses by the fields of an event, so that a new type of event gets a lane too. */
function placeOf(event: Event, stages: string[], hasCopies: boolean): Place {
  if (event.type === 'repeated') return placeOf(event.answer, stages, hasCopies);
  const { service, output, stage, copy }: Record<string, unknown> = { ...event };
  const isAboutOutput = event.type === 'acted' && (event.act === 'stall' || event.act === 'resume');
  if (event.type === 'sent' || (event.type === 'acted' && !isAboutOutput)) return ['upstream', 'upstream'];
  if (event.type === 'supplied') return ['upstream', event.input, 1];
  if (event.type === 'faulted') return ['service', event.resource];
  if (event.type === 'stored') return ['store', 'error store'];
  if (typeof service === 'string') return ['service', service];
  if (event.type !== 'relayed' && typeof output === 'string') return ['output', output];
  if (event.type === 'received' || isAboutOutput) return ['output', 'downstream'];
  if (typeof stage !== 'number' && stages.length > 1) return ['stage', 'pipeline', -1];
  const index = Number(stage ?? 0);
  const name = stages[index] ?? 'stage';
  return hasCopies && typeof copy === 'number'
    ? ['stage', `${name}, copy ${copy}`, index + copy / 1000]
    : ['stage', name, index];
}

function markOf(event: Event): Omit<Draft, 'at'> {
  if (event.type === 'stored') return { kind: 'trouble', label: () => startOf(event.record) };
  if (isPassed(event) || event.type === 'supplied')
    return { kind: 'message', label: () => startOf(event.message) };
  if (event.type === 'repeated')
    return { kind: 'sign', label: () => `again: ${markOf(event.answer).label()}` };
  if (event.type === 'faulted') return { kind: 'sign', label: () => event.fault };
  if (event.type === 'cut')
    return { kind: 'sign', label: () => `is cut off from its ${event.from ?? 'broker'}` };
  if (event.type === 'withdrawn') return { kind: 'message', label: () => 'a row that later changed' };
  if (event.type === 'acted') return { kind: 'sign', label: () => ACTS[event.act] };
  if (event.type === 'gauged')
    return { kind: 'sign', label: () => `has taken ${event.taken} of ${event.sent}` };
  if (event.type === 'signalled') return { kind: 'sign', label: () => event.signal };
  if (event.type === 'halted') return { kind: 'trouble', label: () => event.detail };
  if (event.type === 'exited')
    return { kind: event.code === 0 || event.asked ? 'sign' : 'trouble', label: () => describeExit(event) };
  const { type, ...fields } = event;
  const details = Object.entries(fields).filter(
    ([key, value]) =>
      !['at', 'stage', 'copy', 'service', 'output'].includes(key) &&
      value !== undefined &&
      typeof value !== 'object',
  );
  return { kind: 'sign', label: () => [type, ...details.map((detail) => detail.join(': '))].join(', ') };
}

function callMark(
  { method, target, failed, status }: Requested,
  end: string | number | undefined,
): Omit<Draft, 'at'> {
  const outcome = status === 'hang' ? status : (end ?? 'open');
  return { kind: failed ? 'trouble' : 'call', label: () => `${outcome} ${method} ${target}` };
}

function startOf(message: Message): string {
  return quotedBytes(message).toString('utf8', 0, 4 * (MOST.letters + 1));
}

function laneOf(name: string, drafts: Draft[]): Lane {
  const kept = atMost(drafts, MOST.marks, ({ kind }) => kind === 'sign' || kind === 'trouble');
  return {
    name: shortened(name),
    marks: kept.map((draft) => ({ ...draft, label: shortened(draft.label()) })),
    total: drafts.length,
  };
}

/** At most `most` items, in their order: the notable ones, and as many others as there is room for. */
function atMost<T>(items: T[], most: number, isNotable: (item: T) => boolean): T[] {
  const notable = spread(items.filter(isNotable), most);
  const others = items.filter((item) => !isNotable(item));
  const kept = new Set([...notable, ...(notable.length < most ? spread(others, most - notable.length) : [])]);
  return items.filter((item) => kept.has(item));
}

function shortened(text: string): string {
  const letters = [...text.slice(0, 2 * MOST.letters + 1)];
  return letters.length > MOST.letters ? `${letters.slice(0, MOST.letters - 1).join('')}…` : text;
}
