import type { FramingName, LawName } from '../src/contract/names.ts';
import { deterministic } from '../src/laws/deterministic.ts';
import { errorStore } from '../src/laws/error-store.ts';
import { framing } from '../src/laws/framing.ts';
import { idempotent } from '../src/laws/idempotent.ts';
import type { Law } from '../src/laws/law.ts';
import { messageOrder } from '../src/laws/message-order.ts';
import { ordered } from '../src/laws/ordered.ts';
import { reads } from '../src/laws/reads.ts';
import { retries } from '../src/laws/retries.ts';
import { conforms, noDuplicates, noLoss, passthrough } from '../src/laws/single-run.ts';
import { stageOrder } from '../src/laws/stage-order.ts';
import { streaming } from '../src/laws/streaming.ts';
import { judge } from '../src/scenario/judging.ts';
import { type StepDefinition, skip, Then } from './define.ts';
import { judgeAggregate } from './window-laws.ts';

export function by(name: LawName, law: Law): [{ about: string }, StepDefinition['run']] {
  return [{ about: `The law ${name}.` }, (scenario) => judge(scenario, name, law)];
}

function byFraming(part: FramingName): [{ about: string }, StepDefinition['run']] {
  return [
    { about: `The law framing (${part}).` },
    (scenario) => judge(scenario, 'framing', (lab, { valid }) => framing(lab, valid, part), part),
  ];
}

/** Each takes the messages that the scenario has sent, and may run them again in other ways. */
export const lawSteps: StepDefinition[] = [
  Then('the contracts fit together', { about: 'The law fits. Nothing need be sent.' }, async (scenario) => {
    const reason = (await import('../src/scenario/fitting.ts')).judgeFit(scenario);
    if (reason === undefined || scenario.story.law) return skip(scenario, reason);
    return reason.startsWith('waived')
      ? scenario.skipAsWaived(reason)
      : scenario.refuse(`this step cannot be judged: ${reason}`, 'Remove the step.');
  }),
  Then('every output fits the contract', ...by('conforms', conforms)),
  Then('no message is lost', ...by('no-loss', noLoss)),
  Then('no message is duplicated', ...by('no-duplicates', noDuplicates)),
  Then('everything that the stage does not write passes through', ...by('passthrough', passthrough)),
  Then('a second run gives the same result', ...by('deterministic', deterministic)),
  Then(
    'every order of the messages gives the same result',
    { about: 'The law message-order.' },
    (scenario) =>
      scenario.contract.aggregation
        ? judgeAggregate(scenario, 'message-order')
        : judge(scenario, 'message-order', messageOrder),
  ),
  Then('every order of the stages gives the same result', ...by('stage-order', stageOrder)),
  Then('the result depends only on what the stage reads', ...by('reads', reads)),
  Then('the result is the same with CRLF line ends', ...byFraming('crlf')),
  Then('the result is the same with blank lines', ...byFraming('blank-lines')),
  Then('the result is the same with no final newline', ...byFraming('no-final-newline')),
  Then('the result is the same when the bytes arrive in pieces', ...byFraming('pieces')),
  Then('bad lines are handled as the contract says', ...by('error-store', errorStore)),
  Then('failing calls are retried as the contract says', ...by('retries', retries)),
  Then('the outputs keep the order of the inputs', ...by('ordered', ordered)),
  Then('its own output, sent in again, comes out the same', ...by('idempotent', idempotent)),
  Then('each message is answered while the input is still open', ...by('streaming', streaming)),
];
