import { isFileJob } from '../../contract/promises/batch-job.ts';
import { paramsOf } from '../../contract/promises/promises.ts';
import type { Stage } from '../../contract/stage.ts';
import { type Finding, times } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { lookUpsOf, type Requested } from '../../core/script/history.ts';
import type { JobRun } from '../../core/script/job.ts';
import type { Session } from '../../engine/session.ts';
import { countOf, succeeded } from '../../judge/checks/flow/repeats.ts';
import { probeService, type ServiceProbe } from '../calls/callers.ts';
import { freshRun } from './job-runs.ts';

type Miscount = Pick<Finding, 'kind' | 'facts' | 'cause'> & { words: string };

const CAUSES = {
  doubled:
    'What has been done is kept only in memory, or is saved only at the end. Record each call as it succeeds, where the next run will look.',
  dropped: 'The work is recorded as done before the call has succeeded.',
};

/**
 * The services that must be called only once per message. A call does not name its stage, so every caller must
 * promise this.
 */
async function onceOnlyProbes(session: Session): Promise<ServiceProbe[]> {
  const promises = (stage: Stage, name: string): boolean =>
    isFileJob(stage) &&
    stage.contract.promises.includes('deduplicates') &&
    name === (paramsOf<{ service: string }>(stage.contract, 'deduplicates').service ?? name);
  const probes: ServiceProbe[] = [];
  for (const service of session.contract.services) {
    const callers = session.subject.stages.filter(({ contract }) =>
      contract.services.some(({ name }) => name === service.name),
    );
    if (callers.every((stage) => promises(stage, service.name)))
      probes.push(await probeService(session, service));
  }
  return probes;
}

export async function sideEffectsOf(session: Session, { history }: JobRun): Promise<Requested[]> {
  return succeeded((await onceOnlyProbes(session)).flatMap((probe) => probe.callsIn(history)));
}

/**
 * Two runs together must have the side effects of one clean run. `settled` lists the first run's calls that were
 * answered before it failed. The job cannot know whether any other call took effect, so it may repeat that call
 * or not.
 */
export async function miscountIn(
  session: Session,
  messages: Message[],
  [clean, first, second]: [JobRun, JobRun, JobRun],
  settled?: ReadonlySet<number>,
): Promise<Miscount | undefined> {
  const due = await sideEffectsOf(session, clean);
  const made = [...(await sideEffectsOf(session, first)), ...(await sideEffectsOf(session, second))];
  const doubtful = new Set(
    first.history.events.filter((event) => event.type === 'requested' && settled?.has(event.call) === false),
  );
  const sure = made.filter((call) => !doubtful.has(call));
  const look = (varying: ReadonlySet<string>): Miscount | undefined => {
    const keysOf = (calls: Requested[]): string[] =>
      calls.flatMap((call) =>
        lookUpsOf(call).map((key) => `"${call.service}": ${varying.has(call.service) ? 'any request' : key}`),
      );
    const [dueKeys, sureKeys, madeKeys] = [keysOf(due), keysOf(sure), keysOf(made)];
    const doubled = dueKeys.find((key) => countOf(sureKeys, key) > countOf(dueKeys, key));
    const key = doubled ?? dueKeys.find((each) => countOf(madeKeys, each) < countOf(dueKeys, each));
    if (key === undefined) return undefined;
    const kind = doubled ? 'doubled' : 'dropped';
    const count = countOf(madeKeys, key);
    const words = `a call that is due ${times(countOf(dueKeys, key))} had ${count > 0 ? `succeeded ${times(count)}` : 'never succeeded'}`;
    return { kind, words, facts: [['call', key]], cause: CAUSES[kind] };
  };
  const isNew = (call: Requested): boolean => !due.some(({ key }) => key === call.key);
  if (due.length === 0 || (!look(new Set()) && !made.some(isNew))) return undefined;
  // Where each request carries something new, such as a random id, requests can only be counted.
  const again = await sideEffectsOf(session, await freshRun(session, messages));
  const usual = new Set(due.flatMap(lookUpsOf));
  return look(
    new Set(again.flatMap((call) => (lookUpsOf(call).every((key) => usual.has(key)) ? [] : [call.service]))),
  );
}
