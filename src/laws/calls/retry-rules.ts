import { type Breakdown, type CallFault, OUTAGE_STATUS } from '../../contract/services/retrying.ts';
import { matchesRoute } from '../../contract/services/service.ts';
import type { Fault } from '../../core/fault.ts';
import type { Message } from '../../core/message.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { judgeCallTimeout } from './call-timeout.ts';
import { callerOf, type ServiceProbe } from './callers.ts';
import { backsOff, heedsRetryAfter, soleRequest } from './retry-waits.ts';

/** The two outage experiments, for any kind of failure: one that persists, and one that happens once. */
interface Outages {
  lasting(status: CallFault): Experiment;
  brief(status: CallFault): Experiment;
}

/** One rule that the contract states. Only the first of its experiments to fail is reported. */
interface Rule {
  experiments: Experiment[];
  messages: Message[];
}

const CAUSES: Record<Breakdown, string> = {
  reset: 'Only the status of an answer is looked at, and an error of the connection is not caught with it.',
  hang: 'The call has no timeout, or one longer than "errors.callTimeout", or a timeout is not tried again.',
  'cut-body': 'The body is read outside the loop of tries, or an error in reading it is swallowed.',
  'not-json': 'The body is parsed outside the loop of tries, or an error in parsing it is swallowed.',
};

/**
 * Judges what `errors` states beyond the number of attempts, on one message that calls the service and any that
 * do not.
 */
export async function judgeRetryRules(
  session: Session,
  probe: ServiceProbe,
  chosen: Message[],
  outages: Outages,
): Promise<{ cases: number; faults: Fault[]; gaps: string[] }> {
  const {
    attempts = 1,
    backoff,
    retryAfter,
    callTimeoutMs,
    permanent = [],
    transient = [],
  } = session.contract.errors ?? {};
  const [callers, bystanders, timeable]: [Message[], Message[], Message[]] = [[], [], []];
  for (const message of chosen) {
    ((await callerOf(session, probe, message)).requests.length > 0 ? callers : bystanders).push(message);
    if ((await soleRequest(session, probe, message)) !== undefined) timeable.push(message);
  }
  const messages = [...callers.slice(-1), ...bystanders];
  const gaps: string[] = [];

  const isTimed = backoff !== undefined && backoff.jitter < 1;
  if (backoff && !isTimed) gaps.push('With "jitter: 1" any wait is long enough, so back-off was not judged.');
  const timings = [
    ...(isTimed ? [backsOff(session, probe, backoff, attempts)] : []),
    ...(retryAfter ? [heedsRetryAfter(session, probe)] : []),
  ];
  if ((timings.length > 0 || callTimeoutMs !== undefined) && timeable.length === 0)
    gaps.push(`Each request to "${probe.service}" is made several times over, so waits were not judged.`);

  const hasBodies = await areAnswersDescribed(session, probe, callers.slice(-1));
  const isInapplicable = (fault: CallFault): boolean =>
    !hasBodies && (fault === 'cut-body' || fault === 'not-json');
  if (transient.some(isInapplicable))
    gaps.push(`The contract describes no body for an answer of "${probe.service}", so none was broken.`);
  const passing = transient.filter((fault) => fault !== OUTAGE_STATUS && !isInapplicable(fault));

  const rules: Rule[] = [
    ...timeable.slice(-1).flatMap((one) => timings.map((each) => ({ experiments: [each], messages: [one] }))),
    { experiments: permanent.map((status) => under(status, outages.lasting(status))), messages },
    ...passing.map((fault) => ({
      experiments: [outages.brief(fault), outages.lasting(fault)].map((each) => under(fault, each)),
      messages,
    })),
  ];
  const faults: Fault[] = [];
  let cases = 0;
  for (const rule of rules) {
    for (const experiment of rule.experiments) {
      cases += rule.messages.length;
      const found = await investigate(session, experiment, rule.messages);
      faults.push(...found);
      if (found.length > 0) break;
    }
  }
  const message = timeable.at(-1);
  if (message && callTimeoutMs !== undefined && faults.length === 0) {
    const key = (await soleRequest(session, probe, message)) as string;
    faults.push(...(await judgeCallTimeout(session, probe, { message, key }, callTimeoutMs)));
    cases++;
  }
  return { cases, faults, gaps };
}

/** Labels findings with the kind of failure, so that each kind is a separate fault with its own likely cause. */
function under(fault: CallFault, experiment: Experiment): Experiment {
  return async (messages) => {
    const seen = await experiment(messages);
    const findings = seen.findings.map((finding) => ({
      ...finding,
      kind: `${finding.kind} (${fault})`,
      cause:
        finding.kind !== 'recovery'
          ? finding.cause
          : (CAUSES[fault as Breakdown] ?? 'The status is not among those that it tries again.'),
    }));
    return { ...seen, findings };
  };
}

/** A stage need not read a body that its contract does not describe. */
async function areAnswersDescribed(
  session: Session,
  probe: ServiceProbe,
  messages: Message[],
): Promise<boolean> {
  const service = session.contract.services.find(({ name }) => name === probe.service);
  return probe.callsIn(await session.run(messages)).every(({ method, target }) => {
    const route = service?.routes.find(({ pattern }) => matchesRoute(pattern, method, target));
    return [route?.body, route?.response, service?.response].some((each) => each !== undefined);
  });
}
