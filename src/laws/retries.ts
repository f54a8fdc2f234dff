import { checkEnding } from '../checks/ending.ts';
import { type Fault, skipped } from '../checks/fault.ts';
import { times } from '../checks/finding.ts';
import { type Caller, checkOutage } from '../checks/outage.ts';
import type { Requested } from '../script/history.ts';
import { OUTAGE_STATUS, type ServiceAction } from '../script/script.ts';
import { callerOf, chooseMessages, type Line, lineTo } from './callers.ts';
import { comparing } from './comparison.ts';
import type { Lab } from './lab.ts';
import type { Law } from './law.ts';
import { remembers } from './message-order.ts';
import { distinct, withoutGiants } from './sample.ts';
import { type Experiment, investigate } from './shrink.ts';
import { survey } from './survey.ts';

export const retries: Law = async (lab, { valid }) => {
  const { contract } = lab;
  if (contract.errors?.attempts === undefined)
    return skipped('the contract does not state "errors.attempts"');
  const { clean, history } = await survey(lab, valid);
  const faults: Fault[] = [];
  let cases = 0;
  for (const service of contract.services) {
    const line = await lineTo(lab, service);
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
    ];
    cases += messages.length * experiments.length;
    // One wrong count shows in every experiment, so the first that fails speaks for the rest.
    for (const experiment of experiments) {
      const found = await investigate(lab, experiment, messages);
      faults.push(...found.filter(({ kind }) => !faults.some((known) => known.kind === kind)));
      if (found.length > 0) break;
    }
  }
  return cases > 0 ? { cases, faults } : skipped('no message made the stage call a service');
};

/** With `last`, only the last request of the last caller fails, so that the stage has results in hand to misuse. */
function keepsFailing(lab: Lab, line: Line, extent: 'all' | 'last', hasState: boolean): Experiment {
  return async (messages) => {
    const callers: Caller[] = [];
    for (const message of messages) callers.push(await callerOf(lab, line, message));
    const requests = extent === 'all' ? undefined : callers.flatMap((caller) => caller.requests).slice(-1);
    const victims = callers.filter((caller) =>
      caller.requests.some((key) => requests?.includes(key) ?? true),
    );
    const failure: ServiceAction = {
      do: 'fail',
      service: line.service,
      status: OUTAGE_STATUS,
      times: 'always',
      requests,
      except: line.startUp,
    };
    const history = lab.known.tidied(await lab.run(messages, [failure]));
    // Two like messages would each be taken to own the other's record.
    if (victims.length === 0 || distinct(messages).length < messages.length) return { history, findings: [] };
    const bystanders = callers.filter((caller) => !victims.includes(caller));
    const keyOf = ({ key }: Requested): string => (line.isRepeatable ? key : line.service);
    const look = (): ReturnType<typeof checkOutage> =>
      checkOutage(
        { history, victims, bystanders, keyOf, ignore: lab.noise.ignoredBy('retries'), remembers: hasState },
        lab.subject,
      );
    if (look().some(({ kind }) => kind === 'harms'))
      for (const { message } of bystanders) await lab.noise.probe(lab.batch([message]));
    const healthy = await lab.run(messages);
    const usualEnding = checkEnding(healthy, lab.subject)[0]?.kind;
    const areCountsUpset = lab.noise.isPervasive || lab.known.upsets(lab.known.tidied(healthy));
    return {
      history,
      findings: look().filter(
        ({ kind }) =>
          kind !== usualEnding && !(areCountsUpset && ['harms', 'passed-on', 'not-passed'].includes(kind)),
      ),
    };
  };
}

function recovers(lab: Lab, line: Line, attempts: number): Experiment {
  const failure: ServiceAction = {
    do: 'fail',
    service: line.service,
    status: OUTAGE_STATUS,
    times: attempts - 1,
    each: line.isRepeatable,
    except: line.startUp,
  };
  return comparing(lab, {
    law: 'retries',
    kind: 'recovery',
    summary: `When "${line.service}" failed each request ${times(attempts - 1)} and then answered, the result was not the usual one.`,
    cause: 'The count of tries is shared between requests, or a failed try leaves something behind.',
    labels: ['healthy', 'after failures'],
    scripts: (messages) => [[lab.batch(messages)], [lab.batch(messages, [failure])]],
  });
}
