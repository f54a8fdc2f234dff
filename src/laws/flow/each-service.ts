import type { Verdict } from '../../checks/verdict.ts';
import { combine, noteOf, skipped, unknown } from '../../checks/verdict.ts';
import type { LawName } from '../../contract/names.ts';
import { termsOf } from '../../contract/promises.ts';
import type { Service } from '../../contract/service.ts';
import { subjectOf } from '../../contract/subject.ts';
import { traitsOf } from '../../contract/wiring.ts';
import type { JsonMessage } from '../../json/message.ts';
import { eventsOf, type History } from '../../script/history.ts';
import type { Calls } from '../../script/script.ts';
import { type Line, lineTo, NO_CALLS } from '../callers.ts';
import { Lab } from '../lab.ts';
import { survey } from '../survey.ts';

export function servicesUnder({ contract }: Lab, law: LawName): Service[] {
  const { service } = termsOf<{ service: string | string[] }>(contract, law);
  return contract.services.filter(({ name }) => [service ?? name].flat().includes(name));
}

/** Judges each service on its own. One that is never called is named beside those that are. */
export async function eachService(
  lab: Lab,
  valid: JsonMessage[],
  services: Service[],
  judge: (line: Line, service: Service) => Promise<Verdict>,
): Promise<Verdict> {
  const { history } = await survey(lab, valid);
  const verdicts: Verdict[] = [];
  for (const service of services) {
    const line = await lineTo(lab, service);
    const isCalled = line.callsIn(history).length > 0;
    verdicts.push(
      isCalled ? await judge(line, service) : skipped(`no message made the stage call "${service.name}"`),
    );
  }
  const verdict = combine(verdicts);
  const idle = verdicts.flatMap((each) => each.skipped ?? []);
  if (idle.length === verdicts.length) return unknown(idle.join('; ') || NO_CALLS);
  return { ...verdict, note: noteOf([verdict.note, ...idle.map((each) => `Not judged: ${each}.`)]) };
}

/** The calls that may be held: not those of the start, of spared routes, or that all messages wait for. */
export function holdable(line: Line, healthy: History, common: string[] = []): Calls {
  const own = new Set(line.callsIn(healthy));
  const spared = eventsOf(healthy, 'requested').filter(
    (each) => each.service === line.service && !own.has(each),
  );
  return { service: line.service, except: [...line.startUp, ...spared.map(({ key }) => key), ...common] };
}

/** Why a stage that replies only when it is done cannot have had so many messages in hand. */
export function whyNever(count: number, lab: Lab): string | undefined {
  return lab.subject.stages[0]?.wiring.output.transport === 'reply' ? whyFewerThan(count, lab) : undefined;
}

/** Why it may be our doing that the stage never had so many messages in hand. */
export function whyFewerThan(count: number, { subject }: Lab): string | undefined {
  const input = subject.stages[0]?.wiring.input;
  const isWindowed = input !== undefined && traitsOf(input)?.options?.concurrency !== undefined;
  return isWindowed && Number(input.options.concurrency ?? 1) < count
    ? `it takes ${count} messages at once: give the input "concurrency=${count}"`
    : undefined;
}

/** A lab whose input takes so many messages at once, unless the stage file says how many it may. */
export function widened(lab: Lab, count: number): Lab {
  const [stage, another] = lab.subject.stages;
  if (!stage || another || !whyFewerThan(count, lab)) return lab;
  const { input } = stage.wiring;
  if (input.options.concurrency !== undefined) return lab;
  const wiring = {
    ...stage.wiring,
    input: { ...input, options: { ...input.options, concurrency: String(count) } },
  };
  return new Lab(lab.runner.for(subjectOf({ ...stage, wiring })), lab.setting);
}
