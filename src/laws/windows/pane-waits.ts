// Experiments that wait for panes while the input is still open.

import type { LawName } from '../../contract/promises/names.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, type History } from '../../core/script/history.ts';
import type { Action } from '../../core/script/script.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import type { Experiment, Observation } from '../../engine/shrinking/shrink.ts';
import { eventsIn, type Windowed } from '../../judge/windows/arrival.ts';
import { audit, type Discrepancy } from '../../judge/windows/audit.ts';
import { findingOf } from '../../judge/windows/check-windows.ts';
import { finalWindows, type Ledger, ledgerOf, type Window } from '../../judge/windows/ledger.ts';
import { overdue } from '../../judge/windows/overdue.ts';
import { judgeStream, writerOf } from './trial.ts';

type Wording = Pick<Finding, 'kind' | 'summary' | 'cause'> & { law: LawName };

const OVERDUE = {
  kind: 'overdue',
  summary: 'A pane that was due did not come while the input was open.',
  cause:
    'Windows are closed only by the next event of their key, or at the end of the input, or the output is not flushed.',
};
export const TOO_BUSY =
  'This machine was too busy to keep up steady traffic, so a stage that closes windows only when idle may have passed.';
const MOST_GATES = 8;
/** The events are spread over the stage's timeout, so they come about every 12 ms. */
const STEADY = { events: 400, lullMs: 100, tries: 4 };

/** Waits for the panes each time that the watermark makes some due, with nothing more sent. */
export function waitingInSilence(session: Session): Experiment {
  return (some) => {
    const writer = writerOf(session);
    const messages = writer.closed(some);
    const gates = dueMoments(ledgerOf(writer.contract, messages), writer.contract);
    const cuts = [...new Set([...spread(gates, MOST_GATES), ...gates.slice(-1)])].map((at) => at + 1);
    const steps = cuts.flatMap((cut, index): Action[] => [
      { do: 'send', messages: messages.slice(cuts[index - 1] ?? 0, cut) },
      { do: 'await', until: { of: 'panes', count: 1, sent: cut } },
    ]);
    return observe(
      session,
      messages,
      [...steps, { do: 'send', messages: messages.slice(cuts.at(-1) ?? 0) }],
      {
        law: 'watermarks',
        ...OVERDUE,
      },
    );
  };
}

/** Waits for the last panes while sending a steady stream of events that do not move the watermark. */
export function waitingInTraffic(session: Session): Experiment {
  return async (some) => {
    const writer = writerOf(session);
    const messages = writer.closed(some);
    const { watermark, events } = ledgerOf(writer.contract, messages);
    const meanwhile = steady(session, () => writer.make(watermark + writer.delay, events[0]?.key ?? 0));
    const before = messages.slice(0, -1);
    const steps: Action[] = [
      { do: 'send', messages: before },
      { do: 'await', until: { of: 'panes', count: 1, sent: before.length } },
      { do: 'send', messages: messages.slice(-1) },
      { do: 'await', until: { of: 'panes', count: 1, sent: messages.length }, meanwhile },
    ];
    for (let left = STEADY.tries; ; left--) {
      const observed = await observe(session, messages, steps, {
        law: 'watermarks',
        kind: 'starved',
        summary: 'A pane that was due did not come while events kept coming.',
        cause: 'Windows are closed by a timer that each event resets, or only when the input is idle.',
      });
      const isSteady =
        observed.findings.length > 0 || longestLull(observed.history, messages.at(-1)) < STEADY.lullMs;
      if (isSteady) return observed;
      if (left > 1) continue;
      session.runner.caveats.add(TOO_BUSY);
      return observed;
    }
  };
}

/** The longest time for which nothing was sent, from this message on and until the next output. */
function longestLull({ events }: History, from: Message | undefined): number {
  const rest = events.slice(events.findIndex((event) => event.type === 'sent' && event.message === from));
  const last = rest.findLastIndex(({ type }) => type === 'sent');
  const moments = rest.filter(({ type }, at) => type === 'sent' || at === last + 1).map(({ at = 0 }) => at);
  return Math.max(0, ...moments.slice(1).map((at, index) => at - (moments[index] as number)));
}

/** Sends events like the last until the pane of a count trigger comes, which may be after more than its count. */
export function waitingForCount(session: Session, law: LawName, trigger: 'early' | 'late'): Experiment {
  return (messages) => {
    const writer = writerOf(session);
    const last = eventsIn(writer.contract, messages).at(-1);
    const meanwhile = steady(session, () => last && writer.make(last.time, last.key));
    const until = { of: 'panes' as const, count: 1, sent: messages.length, byCount: true };
    // More events reach only the last event's windows. In any other window, a stage that fires in bundles is allowed to
    // wait.
    const isHelped = ({ events }: Window): boolean => events.some(({ message }) => message === last?.message);
    const isFair = trigger === 'late' || finalWindows(ledgerOf(writer.contract, messages)).every(isHelped);
    const wait: Action[] = isFair && meanwhile.length > 0 ? [{ do: 'await', until, meanwhile }] : [];
    return observe(session, messages, [{ do: 'send', messages }, ...wait], {
      law,
      kind: `no-${trigger}-pane`,
      summary: `No ${trigger} pane came, though its count was reached and events kept coming.`,
      cause: `The stage has no such trigger. If it is not meant to, change "aggregate.triggers.${trigger}".`,
    });
  };
}

function steady(session: Session, make: () => Message | undefined): Message[] {
  const { id, dropsRepeats } = session.contract;
  const one = id || dropsRepeats ? undefined : make();
  return Array.from({ length: STEADY.events }, () => one ?? make()).filter((each) => each !== undefined);
}

function dueMoments({ windows, endAt }: Ledger, { aggregation }: Windowed): number[] {
  const moments = [...windows.values()].flatMap(({ dueAt, closedAt, mergedAt }) =>
    [aggregation.triggers.onTime ? dueAt : closedAt, closedAt].filter((at) => at < Math.min(mergedAt, endAt)),
  );
  return [...new Set(moments)].sort((a, b) => a - b);
}

async function observe(
  session: Session,
  messages: Message[],
  steps: Action[],
  wording: Wording,
): Promise<Observation> {
  const contract = session.contract as Windowed;
  const history = await session.afresh([...session.setting, ...steps, { do: 'close' }]);
  const ending = badEnding(history);
  const isStuck = ending?.type === 'halted' && ending.why === 'hang';
  const overdueBy = (byCount: boolean): Discrepancy | undefined =>
    isStuck ? overdue(history, contract, messages.length, byCount)[0] : undefined;
  const isForCount = wording.kind.startsWith('no-');
  const byWatermark = overdueBy(false);
  const missing = byWatermark ?? (isForCount ? overdueBy(true) : undefined);
  if (!missing) return { history, messages, findings: judgeStream(session, history, wording.law) };
  const finding = findingOf(missing, audit(history, contract), contract);
  return {
    history,
    messages,
    findings: [{ ...finding, ...wording, ...(isForCount && byWatermark && OVERDUE) }],
  };
}
