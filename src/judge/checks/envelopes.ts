import type { Contract } from '../../contract/contract.ts';
import { headerOf, labelText, namedIn, type Passing, passesAny } from '../../contract/ports/envelope.ts';
import { headerValues } from '../../contract/ports/header-values.ts';
import { type HeaderSchemas, headerSchemasFor } from '../../contract/schema/header-schemas.ts';
import { violation } from '../../contract/schema/validator.ts';
import { type Fact, type Finding, shown } from '../../core/finding.ts';
import { same } from '../../core/json/differences.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { formatPointer, type Path, valueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import type { Envelope, Message } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import { startsWithId } from '../../io/formats/registry/framing.ts';
import type { Traits } from '../../io/transports/transport.ts';
import type { Outcome } from '../pairing/pair.ts';

const FRAMED_KEY =
  'The key is written with the schema registry. Give its wire a "keySchema" in the stage file.';

type Part = [kind: string, name: string, read: (envelope: Envelope | undefined) => Json | undefined];

/** `passthrough`, for the key, the headers and the properties: each output has those of its own input. */
export function checkEnvelopes(
  history: History,
  outcomes: Outcome[],
  contract: Contract,
  passing: Passing = contract.envelope,
): Finding[] {
  if (!passesAny(passing)) return [];
  const sentWith = new Map<Message, (Envelope | undefined)[]>();
  for (const { message, envelope } of eventsOf(history, 'sent'))
    sentWith.set(message, [...(sentWith.get(message) ?? []), envelope]);
  return outcomes.flatMap((outcome) =>
    checkPassed(
      outcome,
      outcome.inputs.flatMap((input) => sentWith.get(input) ?? []),
      contract,
      passing,
    ),
  );
}

/** The same for one outcome. Its inputs cannot be told apart, so what any of them was `sentWith` is accepted. */
export function checkPassed(
  { inputs, outputs }: { inputs: Message[]; outputs: Message[] },
  sentWith: (Envelope | undefined)[],
  contract: Contract,
  passing: Passing = contract.envelope,
): Finding[] {
  return partsOf(passing, contract).flatMap(([kind, name, read]): Finding[] => {
    const sent = sentWith.map(read);
    if (sent.length === 0 || sent.includes(undefined)) return [];
    const wrong = outputs.find(({ envelope }) => !sent.some((each) => same(each, read(envelope))));
    if (!wrong) return [];
    const received = read(wrong.envelope);
    return [
      {
        law: 'passthrough',
        kind,
        summary: `${name} of a message was ${received === undefined ? 'dropped' : 'changed'}.`,
        facts: [
          ['sent', shown(sent[0])],
          ['received', shown(received)],
        ],
        cause: `The output is published as a new message. Copy the ${kind} from its input.`,
        suspects: inputs,
      },
    ];
  });
}

function partsOf({ passesKey, passesHeaders, passesProperties }: Passing, { carriers }: Contract): Part[] {
  const hasTypes = carriers?.input?.typedHeaders && carriers.output?.typedHeaders;
  return [
    ...(passesKey ? [['key', 'The key', (each) => each?.key] satisfies Part] : []),
    ...passesHeaders.map(
      (name): Part => [
        'header',
        `The header "${name}"`,
        (each) => (hasTypes ? typedHeaderOf(each, name) : headerOf(each, name)),
      ],
    ),
    ...passesProperties.map(
      (name): Part => ['property', `The property "${name}"`, (each) => each?.properties?.[name]],
    ),
  ];
}

/** What a counterexample was sent with, since a generated header may be what brings the fault about. */
export function envelopeFacts(input: Message | undefined, history: History): Fact[] {
  const sent = eventsOf(history, 'sent').findLast(({ message }) => input?.bytes.equals(message.bytes));
  const { headers, typedHeaders, properties = {} } = sent?.envelope ?? {};
  return Object.entries({ 'input headers': { ...headers, ...typedHeaders }, 'input properties': properties })
    .filter(([, named]) => Object.keys(named).length > 0)
    .map(([label, named]) => [label, shown(named)]);
}

/** A header with the type that it had on the wire. */
export function typedHeaderOf(envelope: Envelope | undefined, name: string): Json | undefined {
  const typed = namedIn(envelope?.typedHeaders, name);
  return typed === undefined ? headerOf(envelope, name) : typed;
}

/** `conforms`, for what the contract says of an output's key and headers. */
export function checkOutputEnvelope(output: Message, { envelope, carriers }: Contract): Finding[] {
  return [
    ...checkKeyIsReadable(output),
    ...(envelope.outputKey ? checkKey(output, envelope.outputKey) : []),
    ...checkHeaders(output, envelope.outputHeaders, carriers?.output),
  ];
}

function checkKeyIsReadable({ envelope }: Message): Finding[] {
  if (envelope?.keyProblem === undefined) return [];
  return [
    {
      law: 'conforms',
      kind: 'unreadable key',
      summary: `The key of an output cannot be read by its "keySchema": ${envelope.keyProblem}.`,
      facts: [['key', shown(envelope.key)]],
      cause: 'The producer has no serializer for keys, or another one than its consumers expect.',
      suspects: [],
    },
  ];
}

/** A tombstone has no field to compare its key with. */
function checkKey({ value, envelope }: Message, place: Path): Finding[] {
  const wanted = valueAt(value, place) ?? undefined;
  const key = envelope?.key;
  if (wanted === undefined || envelope?.keyProblem || key === labelText(wanted)) return [];
  if (key !== undefined && typeof wanted !== 'string' && same(wanted, tryParseJson(key))) return [];
  return [
    {
      law: 'conforms',
      kind: 'key',
      summary: `An output is not keyed by its ${formatPointer(place)}.`,
      facts: [
        ['expected', shown(labelText(wanted))],
        ['key', shown(key)],
      ],
      cause: key !== undefined && isFramed(key) ? FRAMED_KEY : undefined,
      suspects: [],
    },
  ];
}

/** A key that is not UTF-8 is spelt in base64. */
function isFramed(key: string): boolean {
  return startsWithId(Buffer.from(key)) || startsWithId(Buffer.from(key, 'base64'));
}

/** Nothing is asked of a message that came by a transport with no headers. */
export function checkHeaders(
  { value, envelope }: Message,
  schemas: HeaderSchemas | undefined,
  carrier: Traits | undefined,
): Finding[] {
  if (!schemas || !carrier?.headers || value === undefined) return [];
  const misfits = headerSchemasFor(schemas, value).map((schema) => {
    const headers = headerValues(envelope, schema, carrier);
    const broken = violation(schema, headers);
    return broken && { ...broken, headers };
  });
  const [misfit] = misfits;
  if (!misfit || misfits.includes(undefined)) return [];
  const [name] = misfit.path;
  return [
    {
      law: 'conforms',
      kind: `header ${name ?? ''}`.trim(),
      summary: `An output's headers do not fit their schema: ${name === undefined ? 'they' : `"${misfit.path.join('/')}"`} ${misfit.message}.`,
      facts: [['output headers', shown(misfit.headers)]],
      suspects: [],
    },
  ];
}
