import { joinKeyText } from '../../contract/inputs/join.ts';
import type { Finding } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import { unknown, type Verdict } from '../../core/verdict.ts';
import { comparing } from '../../engine/comparison.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import type { Partners } from '../../generate/partners.ts';
import { checkEnding } from '../../judge/checks/ending.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { checkRules, isMistakeInRule } from '../../judge/checks/rules.ts';
import { HAS_INPUTS, SINGLE_STAGE } from '../conditions.ts';
import { hasInputs, inThisOrder, judgeEachJoin, partnersOn } from './joined.ts';

const MOST_MESSAGES = 24;

export const joins = defineLaw({
  name: 'joins',
  about: `
    A message meets the partner that has its key, and no other. With no partner, it yields nothing in an inner join,
    though it may go to the error store. In a left join it yields its outputs, which fit \`output\` and the rules.
    A lookup meets the latest partner of its key, and none that a tombstone has deleted.`,
  isListed: hasInputs,
  applies: [HAS_INPUTS, SINGLE_STAGE],
  title: 'Each message meets its own partner',
  sentence: 'the inputs join as the contract says',
  judge: (session, { valid }) =>
    judgeEachJoin(
      session,
      valid,
      () => true,
      (partners, messages) => judgeJoin(session, partners, spread(distinct(messages), MOST_MESSAGES)),
    ),
});

async function judgeJoin(session: Session, partners: Partners, messages: JsonMessage[]): Promise<Verdict> {
  const { input, join } = partners;
  const isKeyed = join.mainKey.length > 0;
  /** A scenario may have sent several partners for one key, or deleted one. */
  const latestFor = (some: Message[]): Message[] => {
    const { own } = partnersOn(session, input, some);
    const byKey = new Map(own.map((partner) => [joinKeyText(partner.value, join.partnerKey), partner]));
    byKey.delete(undefined);
    return [...byKey.values()];
  };
  /** The messages, after `first` and `last` on this input and around their own partners there. */
  const around = (some: Message[], first: Message[] = [], last: Message[] = []): Script => {
    const { others } = partnersOn(session, input, some);
    return inThisOrder(session, others, first, latestFor(some), last, some);
  };
  const without = (some: Message[], strangers: Message[] = []): Script =>
    inThisOrder(session, partnersOn(session, input, some).others, strangers, some);
  const withStrangers = (scripts: (some: Message[], strangers: Message[]) => [Script, Script]): Experiment =>
    comparing(session, {
      law: 'joins',
      kind: `stranger on ${input}`,
      summary: `A message from "${input}" with another key changed the result.`,
      cause: 'Partners are not kept by the whole of their key, or only the latest one is kept.',
      labels: ['without it', 'with it'],
      scripts(some) {
        const [plain, mixed] = scripts(some, partners.strangersTo(some));
        return [[plain], [mixed]];
      },
    });
  const outdated = comparing(session, {
    law: 'joins',
    kind: `outdated ${input}`,
    summary: `A message from "${input}" still counted after another with its key had come.`,
    cause: 'The table keeps the first message of a key, or mixes the old one with the new.',
    labels: ['the latest alone', 'after an older one'],
    scripts: (some) => [[around(some)], [around(some, partners.outdated(latestFor(some)))]],
  });
  const tombstonesFor = (some: Message[]): Message[] => partners.tombstonesFor(latestFor(some));
  const deleted = comparing(session, {
    law: 'joins',
    kind: `deleted ${input}`,
    summary: `A message from "${input}" still counted after a tombstone for its key.`,
    cause: 'A tombstone is skipped, where it should remove its key from the table.',
    labels: ['never sent', 'sent and deleted'],
    scripts: (some) => [[without(some)], [around(some, [], tombstonesFor(some))]],
  });

  const experiments = [
    isKeyed && withStrangers((some, strangers) => [around(some), around(some, [], strangers)]),
    isKeyed && unmatched(session, partners, without),
    isKeyed && withStrangers((some, strangers) => [without(some), without(some, strangers)]),
    join.isLookup && !join.isOnce && !session.hasBatchJob && outdated,
    join.isLookup && !session.hasBatchJob && tombstonesFor(messages).length > 0 && deleted,
  ];
  for (const experiment of experiments.filter((each) => each !== false)) {
    const faults = await investigate(session, experiment, messages);
    if (faults.length > 0) return { cases: messages.length, faults };
  }
  if (isKeyed && (await session.noise.compare('joins', [around(messages)], [without(messages)])).length === 0)
    return unknown(
      `nothing from "${input}" ever changed what came out, so a pass would prove nothing\n  Check that the stage reads \${inputs.${input}.name}, and that "on" names its key.`,
    );
  return { cases: messages.length, faults: [] };
}

/** What becomes of messages that have no partner. */
function unmatched(
  session: Session,
  { input, join }: Partners,
  without: (messages: Message[]) => Script,
): Experiment {
  const { subject, contract } = session;
  return async (messages) => {
    const history = await session.recall(without(messages));
    const [output] = messagesOf(history, 'received');
    const isInner = join.type === 'inner';
    const wrong: Finding[] = isInner
      ? checkEnding(history, subject)
      : [
          ...judgeRun(history, subject),
          ...checkRules(history, subject).findings.filter((each) => !isMistakeInRule(each)),
        ];
    const findings = wrong.map(
      (finding): Finding => ({
        ...finding,
        law: 'joins',
        kind: `unmatched ${finding.kind}`,
        summary: `With no partner from "${input}": ${finding.summary}`,
        cause:
          finding.kind === 'lost'
            ? 'That is an inner join. If it is meant, remove "type: left".'
            : finding.cause,
        explainedBy: undefined,
      }),
    );
    // An aggregate may write a count of nothing.
    if (isInner && output && contract.kind !== 'aggregate')
      findings.push({
        law: 'joins',
        kind: `unmatched on ${input}`,
        summary: `A message came out, though it had no partner from "${input}".`,
        facts: [],
        cause: 'That is a left join. If it is meant, say "type: left" in the join.',
        suspects: [],
      });
    return { history, findings };
  };
}
