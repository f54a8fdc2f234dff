import { numberingOf } from '../../contract/promises/numbering.ts';
import { whyUnshared } from '../../contract/promises/sharing.ts';
import type { CallFault } from '../../contract/services/retrying.ts';
import type { Fault } from '../../core/fault.ts';
import { type Finding, times } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { Requested } from '../../core/script/history.ts';
import { eventsOf } from '../../core/script/history.ts';
import { OUTAGE_STATUS, type Script, type ServiceAction } from '../../core/script/script.ts';
import { blocked, noteOf, skipped } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { firstAnswerMs } from '../../engine/brief-waits.ts';
import { comparing } from '../../engine/comparison.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { type Caller, checkOutage, howItFailed } from '../../judge/checks/calls/outage.ts';
import { checkEnding } from '../../judge/checks/ending.ts';
import { SINGLE_STAGE, STATES_ATTEMPTS, TRACEABLE } from '../conditions.ts';
import { remembers } from '../messages/order-dependence.ts';
import { callerOf, chooseMessages, NO_CALLS, probeService, type ServiceProbe } from './callers.ts';
import { judgeRetryRules } from './retry-rules.ts';

export const retries = defineLaw({
  name: 'retries',
  about: `
    A service that fails each distinct request \`attempts\` − 1 times costs nothing. One that keeps failing gets each
    request \`attempts\` times, and the message is then stored once and not passed on. Messages that do not need the
    failing request come out as usual.

    \`errors.exhausted\` changes what follows the last try: \`drop\`, \`pass\` (the message comes out undamaged) or
    \`exit\`. A failure is status 503. Calls made at start-up, and routes with \`faults: false\`, are spared. With
    \`errors.requeues\`, the tries of a message are counted, and they come to the same when two copies
    share the queue.

    Under \`caches\` or \`batches\`, tries are counted one message at a time.

    Once that holds, each of these keys of \`errors\` is judged where it is stated, on one message for each service:

    - \`backoff\`: after failure n of a request, the next try comes no sooner than \`first\` × \`factor\`ⁿ⁻¹, capped at
      \`max\`, less the share \`jitter\` and 2 ms for the rounding of timers. No wait is too long, until the longest
      stated one and the stage's \`timeout\` have both passed.
    - \`retryAfter\`: after status 429 with a \`Retry-After\` in seconds, longer than its first back-off, the request is
      tried again, and no sooner than that.
    - \`permanent\`: a request that gets one of these statuses is tried once, and the message is then stored, or as
      \`exhausted\` says.
    - \`transient\`: each of these, met once, costs nothing, and met always, ends as an outage does. More tries are
      allowed after a \`reset\` (twice as many, and one for each answered call), since HTTP libraries add their own, and
      fewer after a \`hang\`. Bodies are broken only
      where the contract describes one.
    - \`callTimeout\`: a call that gets no answer is given up in that time. It is too late only if it is so in three runs,
      by more than a tenth, 200 ms and twice the stage's quickest run together.`,
  applies: [TRACEABLE, SINGLE_STAGE, STATES_ATTEMPTS],
  title: 'Failing calls are retried, and then given up',
  sentence: 'failing calls are retried as the contract says',
  async judge(session, { valid }) {
    const { contract } = session;
    if (contract.errors?.attempts === undefined)
      return skipped('the contract does not state "errors.attempts"');
    const { clean, history } = await baselineOf(session, valid);
    const isShared = contract.errors.requeues && session.subject.stages.every((stage) => !whyUnshared(stage));
    const faults: Fault[] = [];
    const gaps = new Set<string>();
    let cases = 0;
    let hasFaultableCall = false;
    for (const service of contract.services) {
      const probe = await probeService(session, service);
      hasFaultableCall ||= probe.callsIn(history).length > 0;
      const messages =
        probe.callsIn(history).length === 0
          ? []
          : await chooseMessages(session, probe, distinct(withoutLongMessages(clean)));
      if (messages.length === 0) continue;
      const hasState = await remembers(session, valid);
      const outages = (['all', 'last'] as const).map((extent) =>
        keepsFailing(session, probe, extent, hasState),
      );
      const experiments = [
        ...outages.slice(0, probe.isRepeatable ? 2 : 1),
        recovers(session, probe, contract.errors.attempts),
        ...(isShared && probe.isRepeatable ? [keepsFailing(session, probe, 'in copies', hasState)] : []),
      ];
      cases += messages.length * experiments.length;
      // One wrong count shows in every experiment, so only the first failure is reported.
      let found: Fault[] = [];
      for (const experiment of experiments)
        if (found.length === 0) found = await investigate(session, experiment, messages);
      if (found.length === 0) {
        const stated = await judgeRetryRules(session, probe, messages, {
          lasting: (status) =>
            keepsFailing(session, probe, probe.isRepeatable ? 'last' : 'all', hasState, status),
          brief: (status) => recovers(session, probe, 2, status),
        });
        [found, cases] = [stated.faults, cases + stated.cases];
        for (const gap of stated.gaps) gaps.add(gap);
      }
      faults.push(...found.filter(({ kind }) => !faults.some((known) => known.kind === kind)));
    }
    if (cases > 0) return { cases, faults, note: noteOf(gaps) };
    const isAllSpared =
      eventsOf(history, 'requested').length > 0 ||
      contract.services.every(({ name }) => name === numberingOf(contract)?.service);
    return isAllSpared && !hasFaultableCall
      ? skipped('each of its calls is one that outages spare')
      : blocked(['no-loss'], NO_CALLS);
  },
});

/**
 * With `last`, only the last request of the last caller fails, so that the stage has partial results that it
 * could misuse.
 */
function keepsFailing(
  session: Session,
  probe: ServiceProbe,
  extent: 'all' | 'last' | 'in copies',
  hasState: boolean,
  status: CallFault = OUTAGE_STATUS,
): Experiment {
  return async (messages) => {
    const callers: Caller[] = [];
    for (const message of messages) callers.push(await callerOf(session, probe, message));
    const requests = extent !== 'last' ? undefined : callers.flatMap((caller) => caller.requests).slice(-1);
    const victims = callers.filter((caller) =>
      caller.requests.some((key) => requests?.includes(key) ?? true),
    );
    const failure: ServiceAction = {
      do: 'fail',
      service: probe.service,
      status,
      times: 'always',
      requests,
      except: probe.startUp,
    };
    const history = session.known.withoutNonJson(
      await session.recall(
        extent === 'in copies'
          ? inTwoCopies(session, probe, messages, failure)
          : session.batch(messages, [failure]),
      ),
    );
    // With two equal messages, each would be matched with the other's error record.
    if (victims.length === 0 || distinct(messages).length < messages.length) return { history, findings: [] };
    const bystanders = callers.filter((caller) => !victims.includes(caller));
    const keyOf = ({ key }: Requested): string => (probe.isRepeatable ? key : probe.service);
    const look = (): ReturnType<typeof checkOutage> =>
      checkOutage(
        {
          history,
          status,
          victims,
          bystanders,
          keyOf,
          ignore: session.noise.ignoredBy('retries'),
          remembers: hasState,
        },
        session.subject,
      );
    if (look().some(({ kind }) => kind === 'harms'))
      for (const { message } of bystanders) await session.noise.probe(session.batch([message]));
    const healthy = await session.run(messages);
    const usualEnding = checkEnding(healthy, session.subject)[0]?.kind;
    const areCountsDistorted =
      session.noise.isPervasive || session.known.distortsCounts(session.known.withoutNonJson(healthy));
    return {
      history,
      findings: look()
        .filter(
          ({ kind }) =>
            kind !== usualEnding &&
            !(areCountsDistorted && ['harms', 'passed-on', 'not-passed'].includes(kind)),
        )
        .map((finding) => (extent === 'in copies' ? inCopies(finding) : finding)),
    };
  };
}

/** The first calls are held until there are two, so that a requeued message can reach the other copy. */
function inTwoCopies(
  session: Session,
  { service, startUp }: ServiceProbe,
  messages: Message[],
  failure: ServiceAction,
): Script {
  const [calls, atMostMs] = [{ service, except: startUp }, firstAnswerMs(session)];
  return [
    ...session.setting,
    { do: 'copies', count: 2 },
    failure,
    { do: 'hold', ...calls },
    { do: 'await', until: { of: 'consumers', count: 2 }, atMostMs },
    { do: 'send', messages },
    { do: 'await', until: { of: 'requested', ...calls, count: 2 }, atMostMs },
    { do: 'close' },
  ];
}

function inCopies(finding: Finding): Finding {
  const cause =
    'Each copy counts the tries that it has seen. Count them by id, in a store that all copies share.';
  return {
    ...finding,
    facts: [['copies', '2'], ...finding.facts],
    cause: finding.kind === 'too-many-tries' ? cause : finding.cause,
  };
}

function recovers(
  session: Session,
  probe: ServiceProbe,
  attempts: number,
  status: CallFault = OUTAGE_STATUS,
): Experiment {
  const failureFor = async (messages: Message[]): Promise<ServiceAction> => {
    // Where the tries of a message are counted, failures of its several requests would add up.
    const requests: string[] | undefined =
      session.contract.errors?.requeues && probe.isRepeatable ? [] : undefined;
    for (const message of requests ? messages : [])
      requests?.push(...(await callerOf(session, probe, message)).requests.slice(-1));
    const [times, each] = [attempts - 1, probe.isRepeatable];
    return {
      do: 'fail',
      service: probe.service,
      status,
      times,
      each,
      requests,
      except: probe.startUp,
    };
  };
  return comparing(session, {
    law: 'retries',
    kind: 'recovery',
    summary: `When "${probe.service}" failed each request ${times(attempts - 1)}${howItFailed(status)} and then answered, the result was not the usual one.`,
    cause: 'The count of tries is shared between requests, or a failed try leaves something behind.',
    labels: ['healthy', 'after failures'],
    scripts: async (messages) => [
      [session.batch(messages)],
      [session.batch(messages, [await failureFor(messages)])],
    ],
  });
}
