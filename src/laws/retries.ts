import { checkEnding } from '../checks/ending.ts';
import type { Fault } from '../checks/fault.ts';
import { type Finding, times } from '../checks/finding.ts';
import { type Caller, checkOutage, howItFailed } from '../checks/outage.ts';
import { blocked, noteOf, skipped } from '../checks/verdict.ts';
import { numberingOf } from '../contract/numbering.ts';
import type { CallFault } from '../contract/retrying.ts';
import { whyUnshared } from '../contract/sharing.ts';
import { defineLaw } from '../engine/law.ts';
import type { Message } from '../json/message.ts';
import type { Requested } from '../script/history.ts';
import { eventsOf } from '../script/history.ts';
import { OUTAGE_STATUS, type Script, type ServiceAction } from '../script/script.ts';
import { firstAnswerMs } from './brief-waits.ts';
import { callerOf, chooseMessages, type Line, lineTo, NO_CALLS } from './callers.ts';
import { comparing } from './comparison.ts';
import { SINGLE_STAGE, STATES_ATTEMPTS, TRACEABLE } from './conditions.ts';
import type { Lab } from './lab.ts';
import { remembers } from './order-dependence.ts';
import { judgeRetryRules } from './retry-rules.ts';
import { distinct, withoutGiants } from './sample.ts';
import { type Experiment, investigate } from './shrink.ts';
import { survey } from './survey.ts';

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
  async judge(lab, { valid }) {
    const { contract } = lab;
    if (contract.errors?.attempts === undefined)
      return skipped('the contract does not state "errors.attempts"');
    const { clean, history } = await survey(lab, valid);
    const isShared = contract.errors.requeues && lab.subject.stages.every((stage) => !whyUnshared(stage));
    const faults: Fault[] = [];
    const gaps = new Set<string>();
    let cases = 0;
    let hasFaultableCall = false;
    for (const service of contract.services) {
      const line = await lineTo(lab, service);
      hasFaultableCall ||= line.callsIn(history).length > 0;
      const messages =
        line.callsIn(history).length === 0
          ? []
          : await chooseMessages(lab, line, distinct(withoutGiants(clean)));
      if (messages.length === 0) continue;
      const hasState = await remembers(lab, valid);
      const outages = (['all', 'last'] as const).map((extent) => keepsFailing(lab, line, extent, hasState));
      const experiments = [
        ...outages.slice(0, line.isRepeatable ? 2 : 1),
        recovers(lab, line, contract.errors.attempts),
        ...(isShared && line.isRepeatable ? [keepsFailing(lab, line, 'in copies', hasState)] : []),
      ];
      cases += messages.length * experiments.length;
      // One wrong count shows in every experiment, so the first that fails speaks for the rest.
      let found: Fault[] = [];
      for (const experiment of experiments)
        if (found.length === 0) found = await investigate(lab, experiment, messages);
      if (found.length === 0) {
        const stated = await judgeRetryRules(lab, line, messages, {
          lasting: (status) => keepsFailing(lab, line, line.isRepeatable ? 'last' : 'all', hasState, status),
          brief: (status) => recovers(lab, line, 2, status),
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

/** With `last`, only the last request of the last caller fails, so that the stage has results in hand to misuse. */
function keepsFailing(
  lab: Lab,
  line: Line,
  extent: 'all' | 'last' | 'in copies',
  hasState: boolean,
  status: CallFault = OUTAGE_STATUS,
): Experiment {
  return async (messages) => {
    const callers: Caller[] = [];
    for (const message of messages) callers.push(await callerOf(lab, line, message));
    const requests = extent !== 'last' ? undefined : callers.flatMap((caller) => caller.requests).slice(-1);
    const victims = callers.filter((caller) =>
      caller.requests.some((key) => requests?.includes(key) ?? true),
    );
    const failure: ServiceAction = {
      do: 'fail',
      service: line.service,
      status,
      times: 'always',
      requests,
      except: line.startUp,
    };
    const history = lab.known.tidied(
      await lab.recall(
        extent === 'in copies' ? inTwoCopies(lab, line, messages, failure) : lab.batch(messages, [failure]),
      ),
    );
    // Two like messages would each be taken to own the other's record.
    if (victims.length === 0 || distinct(messages).length < messages.length) return { history, findings: [] };
    const bystanders = callers.filter((caller) => !victims.includes(caller));
    const keyOf = ({ key }: Requested): string => (line.isRepeatable ? key : line.service);
    const look = (): ReturnType<typeof checkOutage> =>
      checkOutage(
        {
          history,
          status,
          victims,
          bystanders,
          keyOf,
          ignore: lab.noise.ignoredBy('retries'),
          remembers: hasState,
        },
        lab.subject,
      );
    if (look().some(({ kind }) => kind === 'harms'))
      for (const { message } of bystanders) await lab.noise.probe(lab.batch([message]));
    const healthy = await lab.run(messages);
    const usualEnding = checkEnding(healthy, lab.subject)[0]?.kind;
    const areCountsUpset = lab.noise.isPervasive || lab.known.upsets(lab.known.tidied(healthy));
    return {
      history,
      findings: look()
        .filter(
          ({ kind }) =>
            kind !== usualEnding && !(areCountsUpset && ['harms', 'passed-on', 'not-passed'].includes(kind)),
        )
        .map((finding) => (extent === 'in copies' ? inCopies(finding) : finding)),
    };
  };
}

/** The first calls are held until there are two, so that a message that goes back can meet the other copy. */
function inTwoCopies(
  lab: Lab,
  { service, startUp }: Line,
  messages: Message[],
  failure: ServiceAction,
): Script {
  const [calls, atMostMs] = [{ service, except: startUp }, firstAnswerMs(lab)];
  return [
    ...lab.setting,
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

function recovers(lab: Lab, line: Line, attempts: number, status: CallFault = OUTAGE_STATUS): Experiment {
  const failureFor = async (messages: Message[]): Promise<ServiceAction> => {
    // Where the tries of a message are counted, failures of its several requests would add up.
    const requests: string[] | undefined =
      lab.contract.errors?.requeues && line.isRepeatable ? [] : undefined;
    for (const message of requests ? messages : [])
      requests?.push(...(await callerOf(lab, line, message)).requests.slice(-1));
    const [times, each] = [attempts - 1, line.isRepeatable];
    return {
      do: 'fail',
      service: line.service,
      status,
      times,
      each,
      requests,
      except: line.startUp,
    };
  };
  return comparing(lab, {
    law: 'retries',
    kind: 'recovery',
    summary: `When "${line.service}" failed each request ${times(attempts - 1)}${howItFailed(status)} and then answered, the result was not the usual one.`,
    cause: 'The count of tries is shared between requests, or a failed try leaves something behind.',
    labels: ['healthy', 'after failures'],
    scripts: async (messages) => [[lab.batch(messages)], [lab.batch(messages, [await failureFor(messages)])]],
  });
}
