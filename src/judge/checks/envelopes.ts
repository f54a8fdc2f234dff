import { type EnvelopeRules, headerOf } from '../../contract/ports/envelope.ts';
import { type Finding, shown } from '../../core/finding.ts';
import type { Envelope, Message } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import type { Outcome } from '../pairing/pair.ts';

type Passing = Pick<EnvelopeRules, 'passesKey' | 'passesHeaders'>;
type Part = [kind: string, name: string, read: (envelope: Envelope | undefined) => string | undefined];

/** `passthrough`, for the key and the headers: each output has those of its own input. */
export function checkEnvelopes(
  history: History,
  outcomes: Outcome[],
  { passesKey, passesHeaders }: Passing,
): Finding[] {
  const parts: Part[] = passesHeaders.map((name) => [
    'header',
    `The header "${name}"`,
    (each) => headerOf(each, name),
  ]);
  if (passesKey) parts.unshift(['key', 'The key', (each) => each?.key]);
  if (parts.length === 0) return [];
  const sentWith = new Map<Message, (Envelope | undefined)[]>();
  for (const { message, envelope } of eventsOf(history, 'sent'))
    sentWith.set(message, [...(sentWith.get(message) ?? []), envelope]);
  return outcomes.flatMap(({ inputs, outputs }) =>
    parts.flatMap(([kind, name, read]): Finding[] => {
      // Inputs that share an outcome cannot be told apart, so the envelope of any of them is accepted.
      const sent = inputs.flatMap((input) => sentWith.get(input) ?? []).map(read);
      const wrong = sent.includes(undefined)
        ? undefined
        : outputs.find(({ envelope }) => !sent.includes(read(envelope)));
      if (!wrong || sent.length === 0) return [];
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
          cause: 'The output is published as a new message. Copy the key and the headers from its input.',
          suspects: inputs,
        },
      ];
    }),
  );
}
