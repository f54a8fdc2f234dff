import { headerOf } from '../src/contract/ports/envelope.ts';
import { type Role, whyNoEnvelope } from '../src/contract/ports/wiring.ts';
import type { Stage } from '../src/contract/stage.ts';
import { type Finding, shown } from '../src/core/finding.ts';
import type { Envelope } from '../src/core/message.ts';
import { eventsOf, type History } from '../src/core/script/history.ts';
import { checkAndShrink, failUnshrunk } from '../src/gherkin/failure.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { atLeast, checkEvery } from '../src/gherkin/turn.ts';
import { checkEnvelopes } from '../src/judge/checks/envelopes.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { pair } from '../src/judge/pairing/pair.ts';
import { Given, type StepDefinition, skip, Then } from './define.ts';

type Skipped = Promise<'skipped' | undefined>;

/** Without `header`, it is the key. */
type ExpectedLabel = { header?: string; wanted: string };

const SENT_LABEL: Phrase<Envelope> = [
  ['key to {string=user-7}', (key) => ({ key })],
  [
    'header {string=trace-id} to {string=4bf92f35}',
    (name: string, value) => ({ headers: { [name]: value } }),
  ],
];

const EXPECTED_LABEL: Phrase<ExpectedLabel> = [
  ['key {string=user-7}', (wanted) => ({ wanted })],
  ['header {string=trace-id} set to {string=4bf92f35}', (header, wanted) => ({ header, wanted })],
];

/**
 * Why the transport cannot carry keys or headers. The scenario is then skipped, since a feature may run on several
 * transports.
 */
function whyNot({ subject: { stages } }: Scenario, role: Role, part: 'keys' | 'headers'): string | undefined {
  return whyNoEnvelope((stages.at(role === 'input' ? 0 : -1) as Stage).wiring, role, part);
}

async function label(scenario: Scenario, envelope: Envelope): Skipped {
  const reason = whyNot(scenario, 'input', envelope.headers ? 'headers' : 'keys');
  if (reason === undefined) await scenario.act({ do: 'label', envelope });
  return skip(scenario, reason);
}

async function expectLabel(scenario: Scenario, { header, wanted }: ExpectedLabel): Skipped {
  const part = header === undefined ? 'keys' : 'headers';
  const what = header === undefined ? 'the key' : `the header "${header}"`;
  const read = (envelope?: Envelope): string | undefined =>
    header === undefined ? envelope?.key : headerOf(envelope, header);
  const reason = whyNot(scenario, 'output', part);
  if (reason !== undefined) return skip(scenario, reason);
  await checkEvery(scenario, 'received', (outputs) => {
    if (outputs.length === 0) return [unmet('Nothing came out.')];
    return outputs
      .filter(({ envelope }) => read(envelope) !== wanted)
      .map(({ envelope, bytes }) =>
        unmet(`An output does not have ${what}.`, [
          ['expected', shown(wanted)],
          ['received', shown(read(envelope))],
          ['output', bytes.toString()],
        ]),
      );
  });
  return undefined;
}

async function expectPassed(scenario: Scenario): Skipped {
  const envelopes = (): (Envelope | undefined)[] =>
    eventsOf(scenario.history, 'sent').map(({ envelope }) => envelope);
  const outputs = await atLeast(scenario, 'received', 1);
  const passesKey = envelopes().some((each) => each?.key !== undefined);
  const passesHeaders = [...new Set(envelopes().flatMap((each) => Object.keys(each?.headers ?? {})))];
  if (!passesKey && passesHeaders.length === 0)
    scenario.refuse('no key or header was sent', 'Add: Given upstream sets the header "NAME" to "VALUE"');
  const reason =
    (passesKey ? whyNot(scenario, 'output', 'keys') : undefined) ??
    (passesHeaders.length > 0 ? whyNot(scenario, 'output', 'headers') : undefined);
  if (reason !== undefined) return skip(scenario, reason);
  const { contract } = scenario;
  if (outputs.length === 0 || pair(scenario.history, contract).strays.length > 0)
    failUnshrunk(scenario, [
      unmet(outputs.length === 0 ? 'Nothing came out.' : 'An output could not be tied to its input.'),
    ]);
  const check = (history: History): Finding[] =>
    checkEnvelopes(history, pair(history, contract).outcomes, { passesKey, passesHeaders });
  await checkAndShrink(scenario, check);
  if (!scenario.isClosed) scenario.finalChecks.push(() => check(scenario.history));
  return undefined;
}

export const envelopeSteps: StepDefinition[] = [
  Given(
    'upstream sets the {label}',
    {
      about: 'For the messages sent from here on. Skips the scenario on a transport that has no such thing.',
      phrases: { label: SENT_LABEL },
      traits: { acts: true },
    },
    label,
  ),
  Then(
    'every output has the {label}',
    { about: 'Something came out in this turn, and all of it has this.', phrases: { label: EXPECTED_LABEL } },
    expectLabel,
  ),
  Then(
    'the keys and headers pass through',
    { about: 'Each output has all those that its own input was sent with.' },
    expectPassed,
  ),
];
