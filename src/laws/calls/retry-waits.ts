import {
  type Backoff,
  OUTAGE_STATUS,
  TOO_MANY_REQUESTS,
  waitAfter,
} from '../../contract/services/retrying.ts';
import type { Message } from '../../core/message.ts';
import type { Requested, Timed } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import type { Experiment } from '../../engine/shrinking/shrink.ts';
import { firstHaste, inMs } from '../../judge/checks/calls/waits.ts';
import type { RecordProblem } from '../../judge/checks/error-record.ts';
import { callerOf, type ServiceProbe } from './callers.ts';

/** The last request that a message makes only once, so that any further call with the same key is a retry. */
export async function soleRequest(
  session: Session,
  probe: ServiceProbe,
  message: Message,
): Promise<string | undefined> {
  const { requests } = await callerOf(session, probe, message);
  return requests.findLast((key) => requests.indexOf(key) === requests.lastIndexOf(key));
}

export function backsOff(
  session: Session,
  probe: ServiceProbe,
  backoff: Backoff,
  attempts: number,
): Experiment {
  return timing(session, probe, { status: OUTAGE_STATUS, times: attempts - 1 }, (tries) => {
    const haste = firstHaste(tries, (failures) => waitAfter(backoff, failures)[0]);
    if (!haste) return undefined;
    const { failures, waitedMs, leastMs, facts } = haste;
    return {
      kind: 'backoff',
      summary: `Try ${failures + 1} of a request came ${inMs(waitedMs)} after try ${failures}, and "errors.backoff" says at least ${inMs(leastMs)}.`,
      facts,
      cause:
        failures === 1
          ? 'The wait is missing, is not awaited, or is in the wrong unit. If it is random, state "jitter".'
          : 'The wait does not grow, or stops growing too soon. If it is random, state "jitter".',
    };
  });
}

export function heedsRetryAfter(session: Session, probe: ServiceProbe): Experiment {
  // Longer than the stage's own back-off, which could otherwise be mistaken for obeying the header.
  const retryAfter = Math.ceil((waitAfter(session.contract.errors?.backoff, 1)[1] + 500) / 1000);
  const opening = `After status ${TOO_MANY_REQUESTS} with "Retry-After: ${retryAfter}", a request was`;
  return timing(session, probe, { status: TOO_MANY_REQUESTS, times: 1, retryAfter }, (tries) => {
    if (tries.length === 1) {
      const cause = 'Every status from 400 to 499 is taken for a permanent failure.';
      return { kind: 'retry-after', summary: `${opening} not tried again.`, facts: [], cause };
    }
    const haste = firstHaste(tries, () => 1000 * retryAfter);
    return (
      haste && {
        kind: 'retry-after',
        summary: `${opening} tried again in ${inMs(haste.waitedMs)}.`,
        facts: haste.facts,
        cause: 'The header is not read, or is taken for milliseconds. It gives seconds.',
      }
    );
  });
}

/** Only one request of one message fails. With more, a call might be the retry of another failure. */
function timing(
  session: Session,
  probe: ServiceProbe,
  failure: { status: number; times: number; retryAfter?: number },
  judge: (tries: (Requested & Timed)[]) => RecordProblem | undefined,
): Experiment {
  return async (messages) => {
    const key = messages[0] && (await soleRequest(session, probe, messages[0]));
    if (key === undefined) return { history: await session.run(messages), findings: [] };
    const requests = probe.isRepeatable ? [key] : undefined;
    const history = await session.run(messages, [
      { do: 'fail', service: probe.service, requests, except: probe.startUp, ...failure },
    ]);
    const complaint = judge(probe.callsIn(history).filter((call) => requests?.includes(call.key) ?? true));
    return { history, findings: complaint ? [{ ...complaint, law: 'retries', suspects: messages }] : [] };
  };
}
