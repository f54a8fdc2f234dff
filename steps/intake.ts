import { allowedOutputs } from '../src/contract/allowed-outputs.ts';
import { traitsOf } from '../src/contract/ports/wiring.ts';
import { allowanceOf, messagesIn, whyUngauged } from '../src/contract/promises/intake.ts';
import type { Stage } from '../src/contract/stage.ts';
import type { Finding } from '../src/core/finding.ts';
import { counted, type Fact } from '../src/core/finding.ts';
import type { Gauged } from '../src/core/script/history.ts';
import type { Gauge } from '../src/core/script/script.ts';
import { faultOf } from '../src/engine/shrinking/shrink.ts';
import { asModels, burstOf, padded } from '../src/generate/corpus/burst.ts';
import { corpusOf } from '../src/generate/corpus/corpus.ts';
import { fail } from '../src/gherkin/failure.ts';
import { runImplicitChecks } from '../src/gherkin/implicit-checks.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { checkMemory } from '../src/judge/checks/flow/intake.ts';
import { type StepDefinition, skip, Then, When } from './define.ts';
import { outputNamed } from './graphs.ts';

const QUIET_MS = 300;
const QUIET_NOTE = 'A quiet period of 0.3 s was the evidence that the stage had stopped taking input.';

const READER: Phrase<string | undefined> = [
  ['downstream', () => undefined],
  ['the {string=links} output', (name) => name, 'For one named output or sink.'],
];

const TURN: Phrase<'stall' | 'resume'> = [
  ['stalls', () => 'stall', 'The consumer reads nothing more, until it resumes or the input is closed.'],
  ['resumes', () => 'resume', 'The consumer reads what has waited, and goes on.'],
];

/** Without a count, all that was sent. */
type Bound = [extent: 'at most' | 'at least', count?: number];

const BOUND: Phrase<Bound> = [
  [
    'at most {int=20} message(s)',
    (count) => ['at most', count],
    'Since the scenario began, once it has stopped taking. What is in pipes and sockets counts.',
  ],
  ['at least {int=100} message(s)', (count) => ['at least', count], 'Waits for that, with the input open.'],
  ['every message', () => ['at least'], 'The same, for all that was sent.'],
];

async function turn(
  scenario: Scenario,
  output: string | undefined,
  how: 'stall' | 'resume',
): Promise<'skipped' | undefined> {
  const { edges, stages } = scenario.subject;
  if (output !== undefined) outputNamed(scenario, output);
  const isReply = edges.some(
    ({ from = -1, port, to, sink }) =>
      to === undefined &&
      sink === output &&
      port === 'output' &&
      stages[from]?.wiring.output.transport === 'reply',
  );
  if (isReply) return skip(scenario, 'a reply has no consumer that could stall');
  await scenario.act({ do: how, output });
  return undefined;
}

async function gauged(scenario: Scenario, how: Omit<Gauge, 'do'>): Promise<Gauged> {
  const tooLate = (): never =>
    scenario.refuse('the run is over, so this step has nothing to judge', 'Move it up, after the last When.');
  if (scenario.isClosed) tooLate();
  await scenario.perform({ do: 'gauge', ...how });
  await scenario.runner.diagnose(scenario.history);
  const last = scenario.history.events.findLast((event) => event.type === 'gauged');
  await runImplicitChecks(scenario);
  return last ?? tooLate();
}

/** Fails without quoting the messages, which are many, long and irrelevant to the fault. */
function failOn(scenario: Scenario, finding: Finding): never {
  const history = { ...scenario.history, events: [] };
  fail(scenario, [faultOf({ messages: [], finding, history }, 'unshrunk')]);
}

async function expectTaken(
  scenario: Scenario,
  [extent, count = scenario.sent.length]: Bound,
): Promise<'skipped' | undefined> {
  const stage = scenario.subject.stages[0] as Stage;
  const isSoleWayIn = scenario.subject.edges.every(({ from, to }) => (from === undefined) === (to === 0));
  const whyNot = isSoleWayIn
    ? whyUngauged(stage, extent)
    : 'upstream must feed the first stage, and be alone in that';
  if (whyNot) return skip(scenario, whyNot);
  const { sent } = scenario;
  const bytes = sent.reduce((sum, message) => sum + message.bytes.length + 1, 0);
  const slack = sent.length > 0 ? messagesIn(allowanceOf(stage.wiring.input), bytes / sent.length) : 0;
  if (extent === 'at most' && sent.length <= count)
    scenario.refuse(`this step cannot fail, with ${counted(sent.length, 'message')} sent`, 'Send more.');
  if (extent === 'at least' && count <= slack)
    scenario.refuse(
      `this step cannot fail: the buffers of the input alone may hold ${counted(slack, 'such message')}`,
      'Send more or longer ones, as in: When upstream sends 100 messages of 48 KB',
    );
  const { taken, hasBegun } = await gauged(
    scenario,
    extent === 'at most' ? { quietMs: QUIET_MS } : { enough: count },
  );
  const facts: Fact[] = slack > 0 ? [['note', 'That includes what is in pipes and sockets.']] : [];
  if (traitsOf(stage.wiring.input)?.hidesDeliveries)
    facts.push(['note', 'Only what it has committed counts.']);
  if (extent === 'at most' ? taken > count : taken < count)
    failOn(
      scenario,
      unmet(`The stage has taken ${counted(taken, 'message')}, not ${extent} ${count}.`, facts),
    );
  if (extent === 'at least') return undefined;
  if (!hasBegun) failOn(scenario, unmet('The stage showed no sign of having begun its work.'));
  scenario.record({ notes: [QUIET_NOTE] });
  return undefined;
}

export const intakeSteps: StepDefinition[] = [
  When('{reader} {turn}', { phrases: { reader: READER, turn: TURN } }, turn),
  When(
    'upstream sends {int=100} message(s) of {int=48} KB',
    { about: 'Sends copies of one generated message, padded to that size, each with an id of its own.' },
    (scenario, count: number, kilobytes: number) => {
      const { contract, seed, sent } = scenario;
      const kept = corpusOf(contract, seed).messages.filter((each) => allowedOutputs(contract, each)[1] > 0);
      const [model] = asModels(contract, kept);
      const message = model && padded(contract, model, 1024 * kilobytes);
      if (!message || count === 0 || message.bytes.length < 1024 * (kilobytes - 0.5))
        return scenario.refuse(
          `no message of ${kilobytes} KB could be made for this contract`,
          'Send at least one, ask for shorter ones, or use: When upstream sends 10000 generated messages',
        );
      const messages = burstOf(contract, message, sent.length + count).slice(sent.length);
      return scenario.act({ do: 'send', messages });
    },
  ),
  Then('the stage has taken {bound}', { phrases: { bound: BOUND } }, expectTaken),
  Then(
    'the stage has held at most {int=100} MB of memory',
    { about: 'The peak of its resident memory, once it has taken all that it will.' },
    async (scenario, megabytes: number) => {
      const reading = await gauged(scenario, { quietMs: QUIET_MS });
      if (!reading.peakBytes) return skip(scenario, 'the memory of the stage cannot be read');
      const [finding] = checkMemory(reading, megabytes);
      return finding && failOn(scenario, unmet(finding.summary));
    },
  ),
];
