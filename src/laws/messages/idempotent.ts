import { isValidInput, validInputs } from '../../contract/validity.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { eventsOf, type History, messagesOf } from '../../core/script/history.ts';
import { blocked, nothingGetsThrough, unknown } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { comparing } from '../../engine/comparison.ts';
import { defineLaw } from '../../engine/law.ts';
import { spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { investigate } from '../../engine/shrinking/shrink.ts';
import { unmatchedOutputs } from '../../judge/checks/comparison/contrast.ts';
import { pair } from '../../judge/pairing/pair.ts';
import { TRACEABLE } from '../conditions.ts';
import { remembers } from './order-dependence.ts';

const TRIED_ALONE = 8;

export const idempotent = defineLaw({
  name: 'idempotent',
  about: `
    The stage's own output, sent in again, comes out the same, \`volatile\` aside. Outputs that do not fit \`input\` are
    left out.`,
  promise: 'required',
  isWaivableAtPointer: true,
  isListed: () => true,
  applies: TRACEABLE,
  title: 'A second pass changes nothing',
  sentence: 'its own output, sent in again, comes out the same',
  async earlyRuns(session, { valid }) {
    const outputs = await outputsToResend(session, valid);
    return outputs.length > 0
      ? [{ scripts: [session.batch(outputs)], process: 'fresh', mayFollowIfReused: true }]
      : [];
  },
  async judge(session, { valid }) {
    const { clean } = await baselineOf(session, valid);
    const resent = await outputsToResend(session, valid);
    if (resent.length > 0 && (await cameOutUnchanged(session, resent)))
      return { cases: resent.length, faults: [] };
    const outputsOf = async (messages: Message[]): Promise<Message[]> =>
      validInputs(session.contract, messagesOf(await session.run(messages), 'received'));
    const experiment = comparing(session, {
      law: 'idempotent',
      kind: 'idempotent',
      summary: 'Its own output, sent in again, came out differently.',
      cause: 'It adds to what is already there, or transforms a value in place a second time.',
      isMainOnly: true,
      labels: ['first pass', 'second pass'],
      async scripts(messages) {
        const [outputs, run] = [await outputsOf(messages), await session.run(messages)];
        // Shrinking may lead to a message whose output cannot be sent in again.
        const isWhole = outputs.length === messagesOf(session.known.withoutNonJson(run), 'received').length;
        return [[session.batch(messages)], [session.batch(isWhole ? outputs : messages)]];
      },
    });
    if (clean.length === 0) return nothingGetsThrough();

    // Leave out messages whose outputs are not valid input, since those cannot be sent in again.
    const run = await session.run(clean);
    const refused = pair(run, session.contract).outcomes.filter(
      ({ outputs }) => validInputs(session.contract, outputs).length < outputs.length,
    );
    const unfit = new Set(refused.flatMap(({ inputs }) => inputs));
    const fit = withoutLongMessages(clean.filter((message) => !unfit.has(message)));
    // An invalid line that belongs to no message would be in every batch, so nothing could be sent in again.
    if (
      pair(session.known.withoutNonJson(run), session.contract).strays.some(
        (stray) => !isValidInput(session.contract, stray),
      )
    )
      return blocked(['conforms'], 'it writes lines that are no messages: see conforms');
    if (fit.length === 0) return unknown('its outputs do not fit its own input schema');
    if (messagesOf(run, 'received').length === 0) return blocked(['no-loss'], 'nothing came out');

    // A difference that takes an earlier message belongs to message-order.
    const batches = (await remembers(session, valid))
      ? spread(fit, TRIED_ALONE).map((message) => [message])
      : [fit];
    for (const batch of batches) {
      const faults = await investigate(session, experiment, batch);
      if (faults.length > 0) return { cases: batches.flat().length, faults };
    }
    return { cases: batches.flat().length, faults: [] };
  },
});

/** The outputs of the messages that show no fault, if they can all be sent in again. */
function outputsToResend(session: Session, valid: JsonMessage[]): Promise<Message[]> {
  return session.remember('outputs to resend', valid, async () => {
    const { clean } = await baselineOf(session, valid);
    const outputs = messagesOf(await session.run(clean), 'received');
    const canResend = outputs.every((output) => isValidInput(session.contract, output));
    return canResend ? withoutLongMessages(outputs) : [];
  });
}

function cameOutUnchanged(session: Session, outputs: Message[]): Promise<unknown> {
  return session.passedEarly([session.batch(outputs)], ([run]) => {
    const again = messagesOf(run as History, 'received');
    const unmatched = unmatchedOutputs(
      outputs,
      again,
      session.contract,
      session.noise.ignoredBy('idempotent'),
    );
    return unmatched.flat().length === 0 && eventsOf(run as History, 'stored').length === 0;
  });
}
