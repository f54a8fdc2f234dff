import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, eventsOf, type Requested } from '../../core/script/history.ts';
import { type Action, OUTAGE_STATUS } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { briefMs } from '../../engine/brief-waits.ts';
import type { Session } from '../../engine/session.ts';
import { confirm } from '../../engine/shrinking/confirm.ts';
import type { Observation } from '../../engine/shrinking/shrink.ts';
import { listedCalls } from '../../judge/checks/calls/in-flight.ts';
import { isAmong } from '../../rig/services/table.ts';
import type { Asker } from './askers.ts';
import type { ServiceProbe } from './callers.ts';

/** One message's look-up fails until the stage gives up. The next message that needs it must ask again. */
export async function afterFailure(
  session: Session,
  probe: ServiceProbe,
  first: Message,
  twin: Asker,
): Promise<Omit<Verdict, 'cases'>> {
  const run = (): Promise<Attempt> => attempt(session, probe, first, twin);
  const { note, seen } = await run();
  const again = async (): Promise<Pick<Observation, 'findings'>> => (await run()).seen ?? { findings: [] };
  return { note, faults: seen ? await confirm([first, twin.message], seen, again) : [] };
}

/** `note` says why the run proves nothing. */
type Attempt = { seen?: Observation; note?: string };

async function attempt(session: Session, probe: ServiceProbe, first: Message, twin: Asker): Promise<Attempt> {
  const { attempts = 1, exhausted, original } = session.contract.errors ?? {};
  const unjudged = {
    note: `Whether a failure of "${probe.service}" is cached was not judged: no message could be sent after one.`,
  };
  if (exhausted === 'exit' || session.hasBatchJob) return unjudged;
  const calls = { service: probe.service, requests: twin.own.slice(0, 1) };
  const fate = exhausted === 'pass' ? 'received' : exhausted === 'store' && original ? 'stored' : undefined;
  const givenUp: Action = fate
    ? { do: 'await', until: { of: fate, count: 1 }, atMostMs: 4 * briefMs(session) }
    : { do: 'pause', ms: 4 * briefMs(session) };
  const history = await session.afresh([
    ...session.setting,
    { do: 'fail', ...calls, status: OUTAGE_STATUS, times: attempts },
    { do: 'send', messages: [first] },
    {
      do: 'await',
      until: { of: 'requested', ...calls, count: attempts },
      atMostMs: session.runner.timeoutMs,
    },
    givenUp,
    { do: 'send', messages: [twin.message] },
    { do: 'close' },
  ]);
  const tries = eventsOf(history, 'requested').filter((request) => isAmong(calls, request));
  const sentAt = history.events.findLastIndex(({ type }) => type === 'sent');
  const isLater = (request: Requested): boolean => history.events.indexOf(request) > sentAt;
  if (badEnding(history) || tries.every(isLater)) return unjudged;
  if (tries.some(isLater)) return {};
  if (tries.some(({ failed }) => !failed))
    return {
      note: 'Whether failures are cached was not judged: the stage tried more often than "errors.attempts" says.',
    };
  const finding: Finding = {
    law: 'caches',
    kind: 'cached-failure',
    summary: `A look-up failed, and "${probe.service}" was not asked again for the next message that needed it.`,
    facts: listedCalls('failed', tries.slice(0, 1)),
    cause:
      'A rejected promise, or the body of an error, stays in the cache. Remove the entry when its call fails.',
    suspects: [],
  };
  return { seen: { history, findings: [finding] } };
}
