import { counted, type Finding } from '../../../core/finding.ts';
import type { Message } from '../../../core/message.ts';
import { badEnding, describeExit, type Event, type History } from '../../../core/script/history.ts';
import type { Tally } from './tally.ts';

/** A kill, stop or cut connection, in the words of the report. */
export interface Disruption {
  law: Finding['law'];
  /** Opens a sentence, as in "Killed after output 3, and restarted". */
  story: string;
  causeOfLoss: string;
}

const STRANDED =
  'Nothing takes back what a dead copy had in hand (Redis: XAUTOCLAIM, or its own pending entries; a list: move them back). If that takes time, state it as "redelivery" of at-least-once.';

/** The stage must stop when asked, start again, and lose nothing. Each law judges repeats for itself. */
export function checkRecovery(history: History, tally: Tally, disruption: Disruption): Finding[] {
  const finding = (kind: string, what: string, cause: string): Finding[] => [
    findingOf(disruption, tally, { kind, what, cause, suspects: tally.lost }),
  ];
  const ending = badEnding(withoutAskedExits(history));
  if (ending?.type === 'halted' && isStopping(history))
    return finding(
      'overdue',
      `did not exit: it ${ending.detail}`,
      'It ignores SIGTERM, or its handler only sets a flag that a blocking read never gets to look at.',
    );
  if (ending?.type === 'exited')
    return finding(
      'crash',
      describeExit(ending),
      'It trips over what another process left: a lock, a port, half a file.',
    );
  if (ending?.why === 'unacknowledged') return finding('stranded', ending.detail, STRANDED);
  if (tally.lost.length > 0 && (!ending || ending.why === 'refused'))
    return finding('lost', `lost ${counted(tally.lost.length, 'message')}`, disruption.causeOfLoss);
  return ending
    ? finding(ending.why, ending.detail, 'It waits for what another process left, such as a lock.')
    : [];
}

export function checkRepeats(
  repeated: Message[],
  tally: Tally,
  disruption: Disruption,
  cause: string,
): Finding[] {
  const what = `repeated ${counted(repeated.length, 'message')}`;
  return repeated.length > 0
    ? [findingOf(disruption, tally, { kind: 'repeated', what, cause, suspects: repeated })]
    : [];
}

export function findingOf(
  { law, story }: Disruption,
  { lost, repeated }: Tally,
  { what, ...rest }: Pick<Finding, 'kind' | 'cause' | 'suspects'> & { what: string },
): Finding {
  const facts: Finding['facts'] = [
    ['lost', String(lost.length)],
    ['repeated', String(repeated.length)],
  ];
  return { law, summary: `${story}, the stage ${what}.`, facts, ...rest };
}

/** Whether the stage had finished its work before the first signal or cut, so that the run proves nothing. */
export function wasIdle({ events }: History): boolean {
  const after = (isIt: (event: Event) => boolean): Event[] => {
    const at = events.findIndex(isIt);
    return at < 0 ? [] : events.slice(at + 1);
  };
  const works = (some: Event[]): boolean =>
    some.some(({ type }) => type === 'received' || type === 'repeated');
  const signalled = after(isStopInRun);
  const exit = signalled.find((event) => event.type === 'exited');
  // What comes just after a fatal signal may have been on its way before it.
  const hasFinished = exit?.code === 0 && works(signalled);
  const wasCut = works(after((event) => event.type === 'cut' && event.connections > 0));
  return !(hasFinished || wasCut || (signalled.length > 0 && works(after(({ type }) => type === 'started'))));
}

export function wasKilled({ events }: History): boolean {
  return events.some(isStopInRun);
}

/** Whether the stage tired of being held up, and dropped its call or exited. What it then does is not about a kill. */
export function gaveUpBeforeKill({ events }: History): boolean {
  const at = events.findIndex(isStopInRun);
  return (at < 0 ? events : events.slice(0, at)).some(
    (event) => event.type === 'exited' || (event.type === 'answered' && event.status === 'abandoned'),
  );
}

function isStopInRun(event: Event): boolean {
  return (
    event.type === 'signalled' && event.copy !== undefined && ['SIGTERM', 'SIGKILL'].includes(event.signal)
  );
}

function isStopping({ events }: History): boolean {
  const at = events.findIndex(isStopInRun);
  return at >= 0 && !events.slice(at).some(({ type }) => type === 'exited');
}

/**
 * Drops the exit that we asked for, since a stage that is stopped in the middle of its work may exit with any status.
 */
function withoutAskedExits(history: History): History {
  const at = history.events.findIndex(isStopInRun);
  const exit = at < 0 ? undefined : history.events.slice(at).find(({ type }) => type === 'exited');
  return { ...history, events: history.events.filter((event) => event !== exit) };
}
