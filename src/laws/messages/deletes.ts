import { rowKeyOf } from '../../contract/databases/deletions.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { Message } from '../../core/message.ts';
import { tombstoneFor } from '../../core/tombstone.ts';
import { blocked, nothingGetsThrough, unknown } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { type Comparison, comparing } from '../../engine/comparison.ts';
import { defineLaw } from '../../engine/law.ts';
import { spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, shrinkFirst } from '../../engine/shrinking/shrink.ts';
import { DELETING_SINK, isDeletingSink, SINGLE_STAGE, TRACEABLE } from '../conditions.ts';

const MOST_MESSAGES = 24;
const COUNTING_LAWS = ['no-loss', 'no-duplicates', 'conforms'];
const MISCOUNTED = 'rows are lost or repeated in other runs too, so there is no telling what a tombstone did';

/** Two lists of messages that must leave the same rows. Each of `messages` has a key of its own. */
interface Deletion extends Pick<Comparison, 'kind' | 'summary' | 'cause' | 'labels'> {
  sends(messages: Message[]): [plain: Message[], withTombstones: Message[]];
}

const tombstoneOf = ({ key = '' }: Message): Message => tombstoneFor(key);

const DELETIONS: Deletion[] = [
  {
    kind: 'undeleted',
    summary: 'A tombstone did not delete the rows of its key, and only those.',
    cause: 'A message with no value is skipped, or the rows are deleted by another column than the key.',
    labels: ['never sent', 'sent and deleted'],
    sends: (messages) => [
      messages.filter((_, at) => at % 2 === 1),
      [...messages, ...messages.filter((_, at) => at % 2 === 0).map(tombstoneOf)],
    ],
  },
  {
    kind: 'deleted late',
    summary: 'A tombstone changed the rows of a message that came after it.',
    cause: 'The deletions of a batch are applied after its upserts, or a deleted key is never stored again.',
    labels: ['alone', 'after a tombstone'],
    sends: (messages) => [messages, messages.flatMap((message) => [tombstoneOf(message), message])],
  },
];

export const deletes = defineLaw({
  name: 'deletes',
  about: `
    To a sink, a tombstone deletes the rows of its key and no others. A message that comes after a tombstone is stored.
    If deleted rows are only marked, leave them out in the query.`,
  isListed: ({ contract, stages }) =>
    Boolean(contract) && stages.some((stage) => isDeletingSink(contractAsWired(stage))),
  applies: [DELETING_SINK, SINGLE_STAGE, TRACEABLE],
  title: 'A tombstone deletes its own rows',
  sentence: 'a tombstone deletes the rows of its key',
  async judge(session, { valid }) {
    const { productive } = await baselineOf(session, valid);
    if (productive.length === 0) return nothingGetsThrough();
    const messages = spread(oneForEachKey(session, withoutLongMessages(productive)), MOST_MESSAGES);
    if (messages.length === 0)
      return unknown('no message has a key to delete it by\n  Name its field as "key" in the contract.');
    for (const deletion of DELETIONS) {
      const experiment = experimentOn(session, deletion);
      const seen = await experiment(messages);
      const faults = await shrinkFirst(session, experiment, messages, seen);
      if (faults.length > 0) return { cases: messages.length, faults };
      if (session.known.distortsCounts(seen.history)) return blocked(COUNTING_LAWS, MISCOUNTED);
    }
    return { cases: messages.length, faults: [] };
  },
});

function oneForEachKey({ contract }: Session, messages: Message[]): Message[] {
  const byKey = new Map(messages.map((message) => [rowKeyOf(contract, message), message]));
  byKey.delete(undefined);
  return [...byKey.values()];
}

function experimentOn(session: Session, { sends, ...wording }: Deletion): Experiment {
  return async (messages) => {
    const [plain, mixed] = sends(
      oneForEachKey(session, messages).map((each) => ({ ...each, key: rowKeyOf(session.contract, each) })),
    );
    const compare = comparing(session, {
      ...wording,
      law: 'deletes',
      isMainOnly: true,
      scripts: () => [[session.batch(plain)], [session.batch(mixed)]],
    });
    return { ...(await compare(messages)), messages: mixed };
  };
}
