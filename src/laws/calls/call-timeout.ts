import { waitAfter } from '../../contract/services/retrying.ts';
import type { Fault } from '../../core/fault.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import { faultOf } from '../../engine/shrinking/shrink.ts';
import { inMs, patienceWith } from '../../judge/checks/calls/waits.ts';
import type { ServiceProbe } from './callers.ts';

/** A busy machine makes a timer late, so the slack grows with the time that a run takes on it. */
const SLACK = { share: 0.1, ms: 200, runs: 2 };
const TRIALS = 3;

/** Leaves one request unanswered. The stage is blamed only if it exceeds its stated timeout in every trial. */
export async function judgeCallTimeout(
  session: Session,
  probe: ServiceProbe,
  { message, key }: { message: Message; key: string },
  statedMs: number,
): Promise<Fault[]> {
  const requests = probe.isRepeatable ? [key] : undefined;
  const script = session.batch(
    [message],
    [{ do: 'fail', service: probe.service, requests, except: probe.startUp, status: 'hang', times: 1 }],
  );
  const mostMs = statedMs * (1 + SLACK.share) + SLACK.ms + SLACK.runs * session.runner.startMs;
  const waits: number[] = [];
  for (;;) {
    const history = await session.afresh(script);
    const hung = probe.callsIn(history).find(({ status }) => status === 'hang');
    const waitedMs = hung
      ? patienceWith(history, hung, waitAfter(session.contract.errors?.backoff, 1)[1])
      : 0;
    if (waitedMs <= mostMs) return [];
    if (waits.push(waitedMs) < TRIALS && badEnding(history)?.type !== 'halted') continue;
    const finding: Finding = {
      law: 'retries',
      kind: 'call-timeout',
      summary: `The stage waited ${inMs(Math.min(...waits))} or more for an answer, and "errors.callTimeout" says ${inMs(statedMs)}.`,
      facts: [
        ['request', key],
        ['waits', waits.map(inMs).join(', ')],
      ],
      cause: 'The timeout is longer than stated, is in the wrong unit, or covers only the connecting.',
      suspects: [],
    };
    return [faultOf({ messages: [message], finding, history }, 'unshrunk')];
  }
}
