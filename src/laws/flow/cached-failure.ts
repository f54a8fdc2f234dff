import type { Finding } from '../../checks/finding.ts';
import { listedCalls } from '../../checks/in-flight.ts';
import type { Verdict } from '../../checks/verdict.ts';
import { confirm } from '../../engine/confirm.ts';
import type { Message } from '../../json/message.ts';
import { isAmong } from '../../rig/service-table.ts';
import { badEnding, eventsOf, type Requested } from '../../script/history.ts';
import { type Action, OUTAGE_STATUS } from '../../script/script.ts';
import { briefMs } from '../brief-waits.ts';
import type { Line } from '../callers.ts';
import type { Lab } from '../lab.ts';
import type { Observation } from '../shrink.ts';
import type { Asker } from './askers.ts';

/** One message's look-up fails until the stage gives up. The next message that needs it must ask again. */
export async function afterFailure(
  lab: Lab,
  line: Line,
  first: Message,
  twin: Asker,
): Promise<Omit<Verdict, 'cases'>> {
  const run = (): Promise<Attempt> => attempt(lab, line, first, twin);
  const { note, seen } = await run();
  const again = async (): Promise<Pick<Observation, 'findings'>> => (await run()).seen ?? { findings: [] };
  return { note, faults: seen ? await confirm([first, twin.message], seen, again) : [] };
}

/** `note` says why the run shows nothing. */
type Attempt = { seen?: Observation; note?: string };

async function attempt(lab: Lab, line: Line, first: Message, twin: Asker): Promise<Attempt> {
  const { attempts = 1, exhausted, original } = lab.contract.errors ?? {};
  const unjudged = {
    note: `Whether a failure of "${line.service}" is cached was not judged: no message could be sent after one.`,
  };
  if (exhausted === 'exit' || lab.hasBatchJob) return unjudged;
  const calls = { service: line.service, requests: twin.own.slice(0, 1) };
  const fate = exhausted === 'pass' ? 'received' : exhausted === 'store' && original ? 'stored' : undefined;
  const givenUp: Action = fate
    ? { do: 'await', until: { of: fate, count: 1 }, atMostMs: 4 * briefMs(lab) }
    : { do: 'pause', ms: 4 * briefMs(lab) };
  const history = await lab.afresh([
    ...lab.setting,
    { do: 'fail', ...calls, status: OUTAGE_STATUS, times: attempts },
    { do: 'send', messages: [first] },
    { do: 'await', until: { of: 'requested', ...calls, count: attempts }, atMostMs: lab.runner.timeoutMs },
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
    summary: `A look-up failed, and "${line.service}" was not asked again for the next message that needed it.`,
    facts: listedCalls('failed', tries.slice(0, 1)),
    cause:
      'A rejected promise, or the body of an error, stays in the cache. Remove the entry when its call fails.',
    suspects: [],
  };
  return { seen: { history, findings: [finding] } };
}
