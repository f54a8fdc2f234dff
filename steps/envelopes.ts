import { headerOf, type Passing, passesAny } from '../src/contract/ports/envelope.ts';
import { propertyRemedy, whyNotProperty } from '../src/contract/ports/properties.ts';
import {
  carrierWireOf,
  type EnvelopePart,
  type Role,
  traitsOf,
  type Wiring,
  whyNoEnvelope,
} from '../src/contract/ports/wiring.ts';
import type { Stage } from '../src/contract/stage.ts';
import { type Finding, shown } from '../src/core/finding.ts';
import { same } from '../src/core/json/differences.ts';
import type { Json } from '../src/core/json/value.ts';
import type { Envelope, Message } from '../src/core/message.ts';
import { eventsOf, type History } from '../src/core/script/history.ts';
import { checkAndShrink, failUnshrunk } from '../src/gherkin/failure.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { atLeast, checkEvery } from '../src/gherkin/turn.ts';
import { checkEnvelopes, typedHeaderOf } from '../src/judge/checks/envelopes.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { pair } from '../src/judge/pairing/pair.ts';
import { Given, type StepDefinition, skip, Then } from './define.ts';

type Skipped = Promise<'skipped' | undefined>;

/** The key, or one header or property, with its value. */
interface Label {
  part: EnvelopePart;
  name: string;
  value: string | number | boolean;
}

/** `to` joins a header's or a property's name to its value. */
function labelPhrase(key: string, to: string): Phrase<Label> {
  const header = (name: string, value: Label['value']): Label => ({ part: 'headers', name, value });
  const property = (name: string, value: string): Label => ({ part: 'properties', name, value });
  return [
    [`${key} {string=user-7}`, (value: string) => ({ part: 'keys', name: '', value })],
    [`header {string=trace-id} ${to} {string=4bf92f35}`, header],
    [`header {string=retries} ${to} {float=3}`, header, 'On RabbitMQ a number, and elsewhere its text.'],
    [`header {string=urgent} ${to} true`, (name: string) => header(name, true)],
    [`header {string=urgent} ${to} false`, (name: string) => header(name, false)],
    [`property {string=correlation_id} ${to} {string=c-17}`, property],
  ];
}

function wiringOf({ subject: { stages } }: Scenario, role: Role): Wiring {
  const storing = role === 'errors' ? stages.find(({ contract }) => contract.errors?.original) : undefined;
  return (storing ?? (stages.at(role === 'input' ? 0 : -1) as Stage)).wiring;
}

/**
 * Why the transport cannot carry keys, headers or properties. The scenario is then skipped, since a feature may run on
 * several transports.
 */
function whyNot(scenario: Scenario, role: Role, part: EnvelopePart): string | undefined {
  return whyNoEnvelope(wiringOf(scenario, role), role, part);
}

function requireValid(scenario: Scenario, { part, name, value }: Label): void {
  if (part !== 'properties') return;
  const remedy = propertyRemedy(name);
  if (remedy) scenario.refuse(`there is no property "${name}"`, remedy);
  const why = whyNotProperty(name, String(value));
  if (why) scenario.refuse(`the property "${name}" cannot be "${value}"`, `It ${why}.`);
}

function envelopeWith({ part, name, value }: Label): Envelope {
  if (part === 'keys') return { key: String(value) };
  return {
    [part]: { [name]: String(value) },
    ...(typeof value !== 'string' && { typedHeaders: { [name]: value } }),
  };
}

function setLabel(scenario: Scenario, label: Label): Skipped {
  requireValid(scenario, label);
  return relabel(scenario, label.part, envelopeWith(label));
}

async function relabel(scenario: Scenario, part: EnvelopePart, envelope: Envelope): Skipped {
  const reason = whyNot(scenario, 'input', part);
  if (reason === undefined) await scenario.act({ do: 'label', envelope });
  return skip(scenario, reason);
}

async function expectLabel(scenario: Scenario, role: Role, label: Label): Skipped {
  requireValid(scenario, label);
  const { part, name, value } = label;
  const reason = whyNot(scenario, role, part);
  if (reason !== undefined) return skip(scenario, reason);
  // A value in quotes is compared with the header's text, whatever its type.
  const isTyped =
    typeof value !== 'string' && traitsOf(carrierWireOf(wiringOf(scenario, role), role))?.typedHeaders;
  const wanted = isTyped ? value : String(value);
  const read = (envelope?: Envelope): Json | undefined => {
    if (part === 'headers') return isTyped ? typedHeaderOf(envelope, name) : headerOf(envelope, name);
    return part === 'keys' ? envelope?.key : envelope?.properties?.[name];
  };
  const what = { keys: 'the key', headers: `the header "${name}"`, properties: `the property "${name}"` }[
    part
  ];
  const noun = role === 'errors' ? 'error record' : 'output';
  const check = (messages: Message[]): Finding[] => {
    if (messages.length === 0)
      return [unmet(role === 'errors' ? 'The error store is empty.' : 'Nothing came out.')];
    return messages
      .filter(({ envelope }) => !same(read(envelope), wanted))
      .map(({ envelope, bytes }) =>
        unmet(`An ${noun} does not have ${what}.`, [
          ['expected', shown(wanted)],
          ['received', shown(read(envelope))],
          [noun, bytes.toString()],
        ]),
      );
  };
  if (role === 'errors')
    await checkEvery(scenario, 'stored', (all) => check(all.map(({ record }) => record)));
  else await checkEvery(scenario, 'received', check);
  return undefined;
}

async function expectPassed(scenario: Scenario, parts: EnvelopePart[]): Skipped {
  const outputs = await atLeast(scenario, 'received', 1);
  const sent = eventsOf(scenario.history, 'sent').map(({ envelope }) => envelope);
  const namesOf = (part: 'headers' | 'properties'): string[] =>
    parts.includes(part) ? [...new Set(sent.flatMap((each) => Object.keys(each?.[part] ?? {})))] : [];
  const passing: Passing = {
    passesKey: parts.includes('keys') && sent.some((each) => each?.key !== undefined),
    passesHeaders: namesOf('headers'),
    passesProperties: namesOf('properties'),
  };
  if (!passesAny(passing)) {
    const [missing, noun] = parts.includes('properties')
      ? ['property', 'property']
      : ['key or header', 'header'];
    scenario.refuse(`no ${missing} was sent`, `Add: Given upstream sets the ${noun} "NAME" to "VALUE"`);
  }
  const used = {
    keys: passing.passesKey,
    headers: passing.passesHeaders[0],
    properties: passing.passesProperties[0],
  };
  const reason = parts.map((part) => used[part] && whyNot(scenario, 'output', part)).find(Boolean);
  if (reason) return skip(scenario, reason);
  const { contract } = scenario;
  if (outputs.length === 0 || pair(scenario.history, contract).strays.length > 0)
    failUnshrunk(scenario, [
      unmet(outputs.length === 0 ? 'Nothing came out.' : 'An output could not be tied to its input.'),
    ]);
  const check = (history: History): Finding[] =>
    checkEnvelopes(history, pair(history, contract).outcomes, contract, passing);
  await checkAndShrink(scenario, check);
  if (!scenario.isClosed) scenario.finalChecks.push(() => check(scenario.history));
  return undefined;
}

export const envelopeSteps: StepDefinition[] = [
  Given(
    'upstream sets the {label}',
    {
      about: 'For the messages sent from here on. Skips the scenario on a transport that has no such thing.',
      phrases: { label: labelPhrase('key to', 'to') },
      traits: { acts: true },
    },
    setLabel,
  ),
  Given(
    'upstream leaves out the header {string=trace-id}',
    {
      about: 'For the messages sent from here on, even if the contract requires it.',
      traits: { acts: true },
    },
    (scenario, name: string) => relabel(scenario, 'headers', { leftOut: [name] }),
  ),
  Then(
    'every output has the {label}',
    {
      about: 'Something came out in this turn, and all of it has this.',
      phrases: { label: labelPhrase('key', 'set to') },
    },
    (scenario, label: Label) => expectLabel(scenario, 'output', label),
  ),
  Then(
    'every error record has the {label}',
    {
      about: 'Something was stored in this turn, and all of it has this.',
      phrases: { label: labelPhrase('key', 'set to') },
      traits: { expectsBadInput: true },
    },
    (scenario, label: Label) => expectLabel(scenario, 'errors', label),
  ),
  Then(
    'the {parts} pass through',
    {
      about: 'Each output has all those that its own input was sent with.',
      phrases: {
        parts: [
          ['keys and headers', () => ['keys', 'headers']],
          ['properties', () => ['properties']],
        ],
      },
    },
    expectPassed,
  ),
];
