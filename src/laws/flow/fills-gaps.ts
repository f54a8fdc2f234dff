import { NEEDS_ALL_INPUT } from '../../contract/promises/batch-job.ts';
import { numberingOf } from '../../contract/promises/numbering.ts';
import { withoutRepeats } from '../../contract/promises/repeats.ts';
import { counted, type Finding } from '../../core/finding.ts';
import { valueAt } from '../../core/json/pointer.ts';
import { isNumber } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, eventsOf, type History } from '../../core/script/history.ts';
import { type Action, OUTAGE_STATUS, send } from '../../core/script/script.ts';
import { unknown } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { confirm } from '../../engine/shrinking/confirm.ts';
import { type Experiment, shrinkFirst } from '../../engine/shrinking/shrink.ts';
import { asClause, checkEnding } from '../../judge/checks/ending.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { checkOrder } from '../../judge/checks/order.ts';
import { TRACEABLE } from '../conditions.ts';
import { POINTER } from '../params.ts';
import { awaitBriefly, isUnreliable, outputsIn, runToEnd, unreliable } from './side-effects.ts';

/** One way to lose some of the messages that follow the first. It works on a list of any length. */
interface Loss {
  what: string;
  cause: string;
  actions(messages: Message[], outputs: number): Action[];
}

const MESSAGES = 7;
const lose = (messages: Message[]): Action => ({ do: 'lose', messages });

export const fillsGaps = defineLaw({
  name: 'fills-gaps',
  about: `
    Messages are numbered at \`sequence\` as they are published, and \`service\` replays them. When some are lost before one
    that arrives, when those arrive after all, and when the last is lost and only polling can find it, each message comes
    out once, and in order if \`ordered\` is promised. The stage has its \`timeout\` to ask, and polling is no progress.
    If \`errors.attempts\` is above 1, that also holds when the first request for a replay fails.

    \`first\`, \`replay\`, \`messagesAt\`, \`latest\` and \`latestAt\` give the shape of the service. The first message is never
    lost. The law is unknown for a batch job, and the promise skips \`framing\`.

    A stage that starts from the latest number must log that it is \`ready\` once it has that number. If it
    copies the number anywhere but where \`carries\` says, list that field as \`volatile\`.`,
  promise: 'required',
  params: {
    properties: {
      sequence: { ...POINTER, description: 'Where a message has its sequence number.' },
      service: { description: 'The service that replays.', type: 'string' },
      first: { description: 'The number of the first message. The default is 1.', type: 'integer' },
      replay: {
        description: 'What to GET for a range of messages. The default is /replay?from={from}&to={to}.',
        type: 'string',
        pattern: '^(/.*[/=]|/)\\{from\\}',
      },
      messagesAt: {
        ...POINTER,
        description: 'Where that answer has its array of messages. By default it is the array.',
      },
      latest: {
        description: 'What to GET for the latest number. The default is /latest.',
        type: 'string',
        pattern: '^/',
      },
      latestAt: { ...POINTER, description: 'Where that answer has the number. The default is /latest.' },
    },
    required: ['sequence', 'service'],
    examples: [{ sequence: '/seq', service: 'replay' }],
  },
  applies: TRACEABLE,
  title: 'Lost messages are found and replayed',
  sentence: 'lost messages are replayed, and each comes out once',
  async judge(session, { valid }) {
    const numbering = numberingOf(session.contract);
    if (!numbering) return unknown('the contract does not promise "fills-gaps"');
    if (session.hasBatchJob) return unknown(NEEDS_ALL_INPUT);
    const { productive } = await baselineOf(session, valid);
    const messages = withoutRepeats(session.contract, distinct(withoutLongMessages(productive)))
      .filter(({ value }) => isNumber(valueAt(value, numbering.sequence) ?? null))
      .slice(0, MESSAGES);
    if (messages.length < 3) return unknown('it takes three numbered messages that come out');
    if (isUnreliable(session, session.known.withoutNonJson(await session.run(messages)))) return unreliable();
    for (const loss of lossesFor(session, numbering.service)) {
      const experiment = losing(session, loss);
      const { findings, history } = await experiment(messages);
      if (!findings[0]) continue;
      // Shrinking a hang uses short timeouts, in which no stage would have time to poll.
      const faults = badEnding(history)
        ? await confirm(messages, { findings, history }, () => experiment(messages))
        : await shrinkFirst(session, experiment, messages, { findings, history });
      return { cases: messages.length, faults };
    }
    return { cases: messages.length, faults: [] };
  },
});

function lossesFor(session: Session, service: string): Loss[] {
  // One gap of one message and one of several, where there is room. The seed says which comes first.
  const inGaps = (messages: Message[]): Action[] => {
    const between = 1 + (Math.abs(session.runner.seed) % 3);
    const isLost = (at: number): boolean => at !== between && at < messages.length - 1;
    return messages.map((message, at) => (isLost(at) ? lose([message]) : send([message])));
  };
  const failedReplay: Loss = {
    what: 'When the first request for a replay failed',
    cause: 'A gap is taken as filled once it has been asked for. Ask again, as "errors.attempts" says.',
    actions: (messages) => [{ do: 'fail', service, status: OUTAGE_STATUS, times: 1 }, ...inGaps(messages)],
  };
  return [
    {
      what: 'When messages were lost before one that arrived',
      cause: 'The gap is not noticed, or the range that is asked for is off by one: both ends are included.',
      actions: inGaps,
    },
    {
      what: 'When lost messages arrived after all, late',
      cause: 'A message whose number has been passed must be dropped, and must not set the count back.',
      actions: (messages, count) => [
        ...inGaps(messages),
        awaitBriefly(session, { of: 'received', count }),
        { do: 'deliver-lost' },
      ],
    },
    {
      what: 'When the last message was lost',
      cause:
        'No later message shows that gap. Ask for the latest number now and then, more often than "timeout".',
      actions: (messages) => [send(messages.slice(0, -1)), lose(messages.slice(-1))],
    },
    ...((session.contract.errors?.attempts ?? 1) > 1 ? [failedReplay] : []),
  ];
}

function losing(session: Session, { what, cause, actions }: Loss): Experiment {
  return async (given) => {
    const messages = withoutRepeats(session.contract, given);
    const whole = session.known.withoutNonJson(await session.run(messages));
    const [first, ...rest] = messages;
    if (!first || rest.length < 2 || isUnreliable(session, whole)) return { history: whole, findings: [] };
    // A subscriber may take the first number that it sees for the start.
    const start = [send([first]), awaitBriefly(session, { of: 'received', count: 1 })];
    const history = await runToEnd(session, [...start, ...actions(rest, outputsIn(whole))]);
    const [kind, result] = harmDone(session, history, outputsIn(whole)) ?? [];
    const facts = eventsOf(history, 'requested')
      .filter(({ service }) => service === numberingOf(session.contract)?.service)
      .slice(0, 4)
      .map(({ target }): Finding['facts'][number] => ['asked for', target]);
    const summary = `${what}, ${result}.`;
    return {
      history,
      findings: kind ? [{ law: 'fills-gaps', kind, summary, facts, cause, suspects: [] }] : [],
    };
  };
}

function harmDone(
  { subject, contract }: Session,
  history: History,
  due: number,
): [string, string] | undefined {
  const [ending] = checkEnding(history, subject);
  if (ending) return [ending.kind, asClause(ending)];
  const kinds = judgeRun(history, subject).map(({ kind }) => kind);
  const seen = outputsIn(history);
  const counts = `(${counted(seen, 'output')}, and ${due} with no loss)`;
  if (seen > due || kinds.includes('repeated')) return ['repeated', `a message came out twice ${counts}`];
  if (seen < due || kinds.includes('lost')) return ['lost', `a message never came out ${counts}`];
  if (contract.promises.includes('ordered') && checkOrder(history, contract).length > 0)
    return ['overtaken', 'the outputs were out of order'];
  return undefined;
}
