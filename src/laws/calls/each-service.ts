import { traitsOf } from '../../contract/ports/wiring.ts';
import type { LawName } from '../../contract/promises/names.ts';
import { paramsOf } from '../../contract/promises/promises.ts';
import type { Service } from '../../contract/services/service.ts';
import { subjectOf } from '../../contract/subject.ts';
import type { JsonMessage } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import type { Calls } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { combine, noteOf, skipped, unknown } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { Session } from '../../engine/session.ts';
import { NO_CALLS, probeService, type ServiceProbe } from './callers.ts';

export function servicesUnder({ contract }: Session, law: LawName): Service[] {
  const { service } = paramsOf<{ service: string | string[] }>(contract, law);
  return contract.services.filter(({ name }) => [service ?? name].flat().includes(name));
}

/** Judges each service on its own. Services that are never called are listed in the note. */
export async function eachService(
  session: Session,
  valid: JsonMessage[],
  services: Service[],
  judge: (probe: ServiceProbe, service: Service) => Promise<Verdict>,
): Promise<Verdict> {
  const { history } = await baselineOf(session, valid);
  const verdicts: Verdict[] = [];
  for (const service of services) {
    const probe = await probeService(session, service);
    const isCalled = probe.callsIn(history).length > 0;
    verdicts.push(
      isCalled ? await judge(probe, service) : skipped(`no message made the stage call "${service.name}"`),
    );
  }
  const verdict = combine(verdicts);
  const idle = verdicts.flatMap((each) => each.skipped ?? []);
  if (idle.length === verdicts.length) return unknown(idle.join('; ') || NO_CALLS);
  return { ...verdict, note: noteOf([verdict.note, ...idle.map((each) => `Not judged: ${each}.`)]) };
}

/**
 * The calls that may be held: all but start-up calls, routes with `faults: false`, and calls that every message
 * waits for.
 */
export function holdable(probe: ServiceProbe, healthy: History, common: string[] = []): Calls {
  const own = new Set(probe.callsIn(healthy));
  const spared = eventsOf(healthy, 'requested').filter(
    (each) => each.service === probe.service && !own.has(each),
  );
  return { service: probe.service, except: [...probe.startUp, ...spared.map(({ key }) => key), ...common] };
}

/**
 * `whyInputLimits`, for a stage with `output: reply`. Its requests stay open until it is done, so the limit is
 * certain.
 */
export function whyRepliesLimit(count: number, session: Session): string | undefined {
  return session.subject.stages[0]?.wiring.output.transport === 'reply'
    ? whyInputLimits(count, session)
    : undefined;
}

/** Why the input's `concurrency` option may have kept the stage from having `count` messages at once. */
export function whyInputLimits(count: number, { subject }: Session): string | undefined {
  const input = subject.stages[0]?.wiring.input;
  const hasConcurrency = input !== undefined && traitsOf(input)?.options?.concurrency !== undefined;
  return hasConcurrency && Number(input.options.concurrency ?? 1) < count
    ? `it takes ${count} messages at once: give the input "concurrency=${count}"`
    : undefined;
}

/** A session whose input delivers `count` messages at once, unless the stage file sets its own `concurrency`. */
export function withConcurrency(session: Session, count: number): Session {
  const [stage, another] = session.subject.stages;
  if (!stage || another || !whyInputLimits(count, session)) return session;
  const { input } = stage.wiring;
  if (input.options.concurrency !== undefined) return session;
  const wiring = {
    ...stage.wiring,
    input: { ...input, options: { ...input.options, concurrency: String(count) } },
  };
  return new Session(session.runner.for(subjectOf({ ...stage, wiring })), session.setting);
}
