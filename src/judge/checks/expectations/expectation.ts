import { counted, type Fact, type Finding, located, shown } from '../../../core/finding.ts';
import type { Sameness } from '../../../core/json/differences.ts';
import type { Message, Parcel } from '../../../core/message.ts';
import { describeTombstone } from '../../../core/tombstone.ts';
import { quotedBytes } from '../../../io/formats/wire-form.ts';
import { differencesFrom, type Expected, leftovers } from './matching.ts';

export interface Expectation extends Sameness {
  messages: Expected[];
  inOrder: boolean;
}

const MOST_LISTED = 5;

export function unmet(summary: string, facts: Fact[] = [], kind = 'unmet'): Finding {
  return { law: 'expectation', kind, summary, facts, suspects: [] };
}

export function listed(label: string, messages: readonly Parcel[]): Fact[] {
  const facts = messages
    .slice(0, MOST_LISTED)
    .map(
      (each): Fact => [
        label,
        each.envelope?.isTombstone ? describeTombstone(each.envelope.key) : quotedBytes(each).toString(),
      ],
    );
  return messages.length > MOST_LISTED
    ? [...facts, ['', `and ${messages.length - MOST_LISTED} more`]]
    : facts;
}

export function checkHowMany(count: number, actual: Message[], who: string): Finding[] {
  const summary = `${who} ${counted(actual.length, 'message')}, not ${count}.`;
  if (actual.length === count) return [];
  return [unmet(summary, listed('received', actual), actual.length < count ? 'missing' : 'extra')];
}

/**
 * Compares the actual messages with those that a scenario expects. `who` opens the summary, and ends in a verb such as
 * "received".
 */
export function checkExpectation(expectation: Expectation, actual: Message[], who: string): Finding[] {
  const { messages, inOrder } = expectation;
  const isInOrder =
    messages.length === actual.length &&
    messages.every((each, at) => differencesFrom(each, actual[at] as Message, expectation).length === 0);
  if (isInOrder) return [];
  const [missing, extra] = leftovers(messages, actual, expectation);
  const [wanted] = missing;
  if (wanted === undefined && extra.length === 0) {
    return inOrder
      ? [unmet(`${who} the right messages, in another order.`, listed('received', actual), 'order')]
      : [];
  }
  if (wanted === undefined) {
    const expected =
      messages.length === 0
        ? 'nothing was'
        : `${counted(messages.length, 'message')} ${messages.length === 1 ? 'was' : 'were'}`;
    return [
      unmet(
        `${who} ${counted(actual.length, 'message')}, and ${expected} expected.`,
        listed('unexpected', extra),
        'extra',
      ),
    ];
  }
  if (extra.length === 0) {
    const got = actual.length === 0 ? 'nothing' : `only ${actual.length} of ${messages.length} messages`;
    return [
      unmet(
        `${who} ${got}.`,
        missing.slice(0, MOST_LISTED).map(({ value }) => ['missing', shown(value)]),
        'missing',
      ),
    ];
  }
  const [nearest = []] = extra
    .map((message) => differencesFrom(wanted, message, expectation))
    .sort((a, b) => a.length - b.length);
  const facts = nearest
    .slice(0, MOST_LISTED)
    .flatMap(
      ({ path, before, after }) =>
        located(wanted.value, path, ['expected', shown(before)], ['received', shown(after)]).facts,
    );
  return [unmet(`${who} a message that is not as expected.`, facts, 'different')];
}
