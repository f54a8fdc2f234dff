import { paramsOf } from '../../contract/promises/promises.ts';
import { repeatKey, withoutRepeats } from '../../contract/promises/repeats.ts';
import { counted } from '../../core/finding.ts';
import { isJsonMessage, type Message } from '../../core/message.ts';
import { eventsOf } from '../../core/script/history.ts';
import { type Action, type Calls, OUTAGE_STATUS, type Setting, send } from '../../core/script/script.ts';
import { noteOf, nothingGetsThrough, unknown } from '../../core/verdict.ts';
import { settleMs } from '../../engine/brief-waits.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { burstOf, padded } from '../../generate/corpus/burst.ts';
import { checkDoneOnce, countOf, repliesToEach } from '../../judge/checks/flow/repeats.ts';
import { TRACEABLE } from '../conditions.ts';
import { isRestartableSink, repeatAfterKill } from './database-trials.ts';
import { DisturbedRuns } from './disturbed-runs.ts';
import {
  awaitBriefly,
  before,
  effectsOf,
  isUnreliable,
  outputsIn,
  type RepeatSample,
  repeatSampleFor,
  runToEnd,
  unreliable,
} from './side-effects.ts';

/** One point at which a message may be delivered again. */
interface Timing {
  when: string;
  cause: string;
  /** How many messages it takes, with the one that is repeated. */
  size: number;
  setting?: Setting;
  /** The repeat must come after a call, or the run says nothing of this moment. */
  followsCall?: boolean;
  actions(first: Message, others: Message[], outputs: { first: number; all: number }): Action[];
}

const MOST_REMEMBERED = 100_000;
const TWIN_EXTRA_BYTES = 50;
const QUIET = 'While a call was held, a quiet period was the time that the stage had to take the repeat.';

export const deduplicates = defineLaw({
  name: 'deduplicates',
  about: `
    A message that is delivered again adds no output, no error record and no successful call to a service, and costs no
    other message its output. It comes again straight after itself; after \`within\` − 1 others (default 100); with the
    same \`id\` and other bytes; while its first call is held; and, if \`errors.attempts\` is above 1, after a failed try.
    A sink also gets it after a kill and a restart, and must not crash, add a row or change one.

    \`service\` names the one service whose calls are side effects. With \`output: reply\`, each delivery may have a reply,
    and only calls count. A repeat has the \`id\` of an earlier message, or with no id its whole value. The message laws
    let the stage drop repeats.

    Every run sends the same ids, so a stage that remembers them must start each run empty: give it a
    \`database\`, or put \`\${run.id}\` in its keys. \`within\` is tried up to 100,000 messages. A contract
    cannot also promise \`unique-jobs\`.`,
  promise: 'required',
  params: {
    properties: {
      within: {
        description: 'How many of the latest messages it remembers, at least. The default is 100.',
        type: 'integer',
        minimum: 2,
        default: 100,
        'x-tighter': 'higher',
      },
      service: {
        description: 'The service whose calls are the side effects. Without it, every service.',
        type: 'string',
      },
    },
  },
  applies: TRACEABLE,
  title: 'A repeat changes nothing',
  sentence: 'a redelivered message has one outcome and one side effect',
  async judge(session, { valid }) {
    const sample = await repeatSampleFor(session, 'deduplicates', valid);
    if (sample.messages.length === 0) return nothingGetsThrough();
    if (repliesToEach(session.subject) && !sample.gate)
      return unknown(
        'each request is owed a reply, and no call to a service shows whether the work was done',
      );
    const untried = new Set<string>();
    const shortfalls: string[] = [];
    let cases = 0;
    for (const timing of timingsFor(session, sample.gate)) {
      const messages = toppedUp(session, sample.messages, Math.min(timing.size, MOST_REMEMBERED));
      if (timing.size > 2 && messages.length < timing.size)
        shortfalls.push(
          `Its memory was tried over ${counted(messages.length, 'message')}, not ${timing.size}.`,
        );
      const faults = await investigate(session, redelivery(session, sample, timing, untried), messages);
      cases += untried.has(timing.when) ? 0 : messages.length;
      if (faults.length > 0) return { cases, faults };
    }
    if (cases === 0) return unreliable();
    if (!session.subject.pipeline && isRestartableSink(session.firstStage)) {
      const trials = await DisturbedRuns.on(session, valid);
      const { faults } = await repeatAfterKill(trials, 'deduplicates');
      cases += trials.cases;
      if (faults.length > 0) return { cases, faults };
    }
    const notes = [
      ...shortfalls,
      ...(sample.gate && !session.hasBatchJob ? [QUIET] : []),
      ...(untried.size > 0 ? [`No repeat could be tried ${[...untried].join(', or ')}.`] : []),
    ];
    return { cases, faults: [], note: noteOf(notes) };
  },
});

/** Where too few were generated, the rest are copies of a short one, with fresh ids. */
function toppedUp({ contract }: Session, messages: Message[], size: number): Message[] {
  if (messages.length >= size) return messages.slice(0, size);
  const [model] = messages.slice(0, 10).sort((a, b) => a.bytes.length - b.bytes.length);
  return withoutRepeats(contract, [...messages, ...burstOf(contract, model as Message, size)]).slice(0, size);
}

/**
 * A repeat that differs outside its id, as when a producer timestamps each attempt. The message itself, if the
 * contract allows no such change.
 */
function twinOf({ contract }: Session, message: Message): Message {
  if (!isJsonMessage(message)) return message;
  const twin = padded(contract, message, message.bytes.length + TWIN_EXTRA_BYTES);
  return repeatKey(contract, twin) === repeatKey(contract, message) ? twin : message;
}

function timingsFor(session: Session, gate: Calls | undefined): Timing[] {
  const { within } = paramsOf<{ within: number }>(session.contract, 'deduplicates') as { within: number };
  const canWait = !session.hasBatchJob;
  const outputs = (count: number): Action[] =>
    canWait ? [awaitBriefly(session, { of: 'received', count })] : [];
  const timings: Timing[] = [
    {
      when: 'straight after itself',
      cause: 'Nothing is remembered, or a message is only looked up among those that are finished.',
      size: 2,
      actions: (first, others) => [send([first, first, ...others])],
    },
    {
      when: 'much later',
      cause:
        'Only the last few messages, or those in hand, are remembered. If that is meant, state "within".',
      size: within,
      actions: (first, others, count) => [
        send([first]),
        ...outputs(count.first),
        send(others),
        ...outputs(count.all),
        send([first]),
      ],
    },
  ];
  if (session.contract.id)
    timings.push({
      when: 'with the same id and other bytes',
      cause: 'Repeats are known by their whole content. Go by the id, or state no "id" if that is meant.',
      size: 2,
      actions: (first, others, count) => [
        send([first]),
        ...outputs(count.first),
        send([twinOf(session, first), ...others]),
      ],
    });
  if (!gate || !canWait) return timings;
  const called = awaitBriefly(session, { of: 'requested', ...gate, count: 1 });
  timings.push({
    when: 'while its first call was held',
    cause: 'A message is marked only when its work has ended. Claim it before the work begins.',
    size: 2,
    followsCall: true,
    actions: (first, others) => [
      { do: 'hold', ...gate },
      send([first]),
      called,
      send([first, ...others]),
      { do: 'pause', ms: settleMs(session) },
    ],
  });
  if ((session.contract.errors?.attempts ?? 1) > 1)
    timings.push({
      when: 'after a failed try',
      cause: 'A failed try gives up its claim on the message, and is then tried again all the same.',
      size: 2,
      followsCall: true,
      setting: [{ do: 'fail', ...gate, status: OUTAGE_STATUS, times: 1 }],
      actions: (first, others, count) => [
        send([first]),
        called,
        send([first]),
        ...outputs(count.first),
        send([first, ...others]),
      ],
    });
  return timings;
}

function redelivery(
  session: Session,
  { probes }: RepeatSample,
  timing: Timing,
  untried: Set<string>,
): Experiment {
  const { when, cause, setting = [] } = timing;
  return async (given) => {
    const messages = withoutRepeats(session.contract, given);
    const [first, ...others] = messages;
    // Where a failed message is requeued, its second attempt is itself a redelivery.
    const usualSetting = session.contract.errors?.requeues ? [] : setting;
    const once = session.known.withoutNonJson(await session.run(messages, usualSetting));
    if (isUnreliable(session, once)) untried.add(when);
    if (!first || isUnreliable(session, once)) return { history: once, findings: [] };
    const alone = session.known.withoutNonJson(await session.run([first]));
    const actions = timing.actions(first, others, { first: outputsIn(alone), all: outputsIn(once) });
    const twice = await runToEnd(session, [...setting, ...actions]);
    if (timing.followsCall && eventsOf(before(twice, first), 'requested').length === 0) untried.add(when);
    const { allowed, effectsIn } = effectsOf(probes, alone, once);
    // Calls that two messages share, by a cache or in bulk, may be made apart when the timing differs.
    const apart = others.length > 1 ? [before(twice, first)] : [alone, await session.run(others)];
    for (const [key, count] of allowed)
      allowed.set(key, Math.max(count, countOf(apart.flatMap(effectsIn), key)));
    // A requeued message repeats the calls that had already succeeded.
    if (usualSetting !== setting && setting.length > 0 && effectsIn(alone).length > 1) allowed.clear();
    const what = `A message that came again ${when}`;
    const findings = checkDoneOnce(
      { law: 'deduplicates', what, cause, twice, once, allowed, effectsIn },
      session.subject,
    );
    if (findings.length > 0)
      await session.remember('repeats noise', [], () => session.noise.probe(session.batch(messages)));
    if (session.noise.isPervasive) untried.add(when);
    return { history: twice, findings: session.noise.isPervasive ? [] : findings };
  };
}
