import { withoutRepeats } from '../src/contract/promises/repeats.ts';
import { validInputs } from '../src/contract/validity.ts';
import { fail } from '../src/gherkin/failure.ts';
import { runImplicitChecks } from '../src/gherkin/implicit-checks.ts';
import { positionOf } from '../src/gherkin/position.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { Chains } from '../src/laws/pipelines/chains.ts';
import { commute, doNotCommute, type PairClaim } from '../src/laws/pipelines/commuting.ts';
import { describeFault } from '../src/report/fault-text.ts';
import { type StepDefinition, Then } from './define.ts';

const CLAIM: Phrase<PairClaim> = [
  [
    'commute',
    () => commute,
    'Two stages of a chain, run on their own on the valid messages sent, give the same outputs in both orders.',
  ],
  [
    'do not commute',
    () => doNotCommute,
    'They differ, and do so again in fresh processes. The report shows the message that proves it.',
  ],
];

async function judgePair(scenario: Scenario, first: string, second: string, claim: PairClaim): Promise<void> {
  const { pipeline } = scenario.subject;
  if (!pipeline || pipeline.graph)
    return scenario.refuse(
      'this step takes a chain of stages',
      `Start with: Given the stages "${first}, ${second}"`,
    );
  const [one, two] = [positionOf(scenario, first), positionOf(scenario, second)];
  if (one === two) scenario.refuse('this step names one stage twice', 'Name two stages.');
  await scenario.settle();
  await runImplicitChecks(scenario);
  const { contract, session, sent } = scenario;
  const messages = withoutRepeats(contract, validInputs(contract, sent));
  if (messages.length === 0)
    scenario.refuse('no valid message was sent', 'Put "upstream sends:" before this step.');
  const { faults, unknown, note, witness } = await claim(
    new Chains(session, pipeline),
    [
      [one, two],
      [two, one],
    ],
    messages,
  );
  if (unknown)
    scenario.refuse(
      `this step cannot be judged: ${unknown}`,
      'Send messages that put it to the test, or remove the step.',
    );
  const remark = witness ? describeFault(witness).filter(Boolean).join('\n  ') : note;
  scenario.record({ notes: remark ? [remark] : [] });
  if (faults.length > 0) fail(scenario, faults);
}

export const commutingSteps: StepDefinition[] = [
  Then('{string=crop} and {string=rotate} {claim}', { phrases: { claim: CLAIM } }, judgePair),
];
