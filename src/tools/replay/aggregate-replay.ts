import { isControl } from '../../contract/contract.ts';
import type { LawName } from '../../contract/promises/names.ts';
import type { Fault } from '../../core/fault.ts';
import { counted, type Finding, faultKey } from '../../core/finding.ts';
import { spellsLoneSurrogate } from '../../core/json/spelling.ts';
import { type Message, messageFromBytes } from '../../core/message.ts';
import { personalDataIn } from '../../core/redact/personal-data.ts';
import type { History } from '../../core/script/history.ts';
import { blocked, skipped, unknown } from '../../core/verdict.ts';
import type { Session } from '../../engine/session.ts';
import { faultOf, shrink } from '../../engine/shrinking/shrink.ts';
import { checkConforms } from '../../judge/checks/conforms.ts';
import { checkEnding, QUIT } from '../../judge/checks/ending.ts';
import { checkOutputEnvelope } from '../../judge/checks/envelopes.ts';
import { checkSurrogates } from '../../judge/checks/spelling.ts';
import { isWindowed } from '../../judge/windows/arrival.ts';
import { streaming } from '../../laws/windows/trial.ts';
import { RefusedLines } from './refused-lines.ts';
import { repeatSieve } from './repeat-sieve.ts';
import type { Progress, Replay } from './replay.ts';
import { feedOf } from './screen.ts';
import { screenedTraffic } from './screened-traffic.ts';
import { trafficName } from './traffic-blocks.ts';
import type { OpenWindows } from './windows/open-windows.ts';
import { messageIn, ReplayedWindows } from './windows/replayed-windows.ts';

const NO_HISTORY: History = { events: [], log: [], caveats: [] };
const MOST = { kinds: 6, toShrink: 20_000 };

/** Streams traffic through an aggregate: each output must fit, the windows must be right, and the stage must end well. */
export async function replayAggregate(
  session: Session,
  file: string,
  onProgress: (progress: Progress) => void,
): Promise<Replay> {
  const { contract, subject, runner } = session;
  const name = trafficName(file);
  const [refused, repeats] = [new RefusedLines(name), repeatSieve(contract)];
  const windows = isWindowed(contract) ? new ReplayedWindows(contract) : undefined;
  const audit = windows?.audit;
  const personal = personalDataIn(contract.redact);
  const misfits = new Map<string, Fault>();
  let [sent, received, line] = [0, 0, 1];
  let hasSentLoneSurrogate = false;
  const came = (message: Message): void => {
    if (isControl(contract, message.value)) return;
    received++;
    windows?.receive({ type: 'received', stage: 0, message });
    const halfPairs = hasSentLoneSurrogate ? [] : checkSurrogates(message, [], contract);
    for (const finding of [
      ...checkConforms(message, [], contract),
      ...checkOutputEnvelope(message, contract),
      ...halfPairs,
    ]) {
      if (!misfits.has(faultKey(finding)) && misfits.size < MOST.kinds) personal?.keepRecent();
      const fault =
        misfits.get(faultKey(finding)) ??
        asSeen(finding, { ...NO_HISTORY, events: [{ type: 'received', stage: 0, message }] });
      fault.count = (fault.count ?? 0) + 1;
      if (fault.count === 1 && misfits.size < MOST.kinds) session.onFault?.(fault, false);
      if (misfits.size < MOST.kinds) misfits.set(faultKey(finding), fault);
    }
  };
  const rig = await runner.openRig(0, 'full', {
    output: (bytes, stage, envelope) =>
      stage === subject.stages.length - 1 && came({ ...messageFromBytes(Buffer.from(bytes)), envelope }),
    stored: (event) => windows?.receive(event),
    latest: () => (windows?.latest ? [windows.latest] : []),
  });
  let [hasQuit, hasKeptKeys] = [false, false];
  try {
    for (const action of session.setting) await rig.perform(action);
    for await (const [screened, share] of screenedTraffic(file, subject)) {
      const sifted = repeats.sift(screened);
      const feed = feedOf(sifted);
      const [bytes, { rows, index }] = [feed.lines, sifted];
      refused.add(screened, line);
      hasSentLoneSurrogate ||= spellsLoneSurrogate(bytes);
      const firstLine = line;
      const block = { bytes, rows, index, originOf: (number: number) => `${name}:${firstLine + number}` };
      // A pane repeats its events' key in another field, so the redactor must learn the value.
      for (let number = 0; personal && number < feed.count; number++)
        personal.notePassing(messageIn(block, number));
      windows?.send(block);
      if (audit?.found && !hasKeptKeys) personal?.keepRecent();
      hasKeptKeys = audit?.found !== undefined;
      line += screened.lineCount;
      sent += feed.count;
      if (feed.count > 0) await rig.perform(feed);
      hasQuit = rig.hasStopped;
      if (hasQuit) break;
      windows?.review();
      onProgress({ sent, failures: misfits.size + Number(audit?.found !== undefined), share });
    }
    windows?.endInput();
    await rig.perform({ do: 'close' });
  } finally {
    await rig.stop();
  }
  const { history } = rig;
  if (received === 0) await runner.diagnose(history);
  else runner.hasAnswered = true;
  const [ending = hasQuit ? QUIT : undefined] = checkEnding(history, subject);
  if (!ending) windows?.finish();
  if (audit?.found && !hasKeptKeys) personal?.keepRecent();
  const stop =
    ending &&
    asSeen({ ...ending, facts: [...ending.facts, ['after at most', counted(sent, 'message')]] }, history);
  const found =
    audit?.found && !contract.inapplicable?.windows ? await explained(session, audit.found) : undefined;
  const blocker = found?.law ?? stop?.law;
  const doubt = audit?.doubt ? unknown(audit.doubt) : blocker ? blocked([blocker]) : undefined;
  return {
    judged: sent,
    received,
    refused: refused.count,
    sample: () => [],
    hasWritten: true,
    faults: [...misfits.values(), stop ?? [], found ?? []].flat(),
    notes: [...history.caveats, ...refused.notes(), ...repeats.notes()],
    unjudged: {
      windows: doubt,
      'late-data': doubt ?? (windows?.hasSeenLate ? undefined : skipped('no event came late')),
    },
  };
}

function asSeen(finding: Finding, history: History): Fault {
  return faultOf({ messages: [], finding, history }, 'unshrunk');
}

/**
 * Reruns the window's events in a fresh process, to shrink them. A fault that does not recur is reported as it was
 * seen.
 */
async function explained(
  session: Session,
  { finding, messages }: NonNullable<OpenWindows['found']>,
): Promise<Fault> {
  const law: LawName = finding.law === 'late-data' ? finding.law : 'windows';
  const origin = finding.suspects[0]?.origin;
  for (const message of [...messages, ...finding.suspects])
    personalDataIn(session.contract.redact)?.noteGiven(message, true);
  const experiment = streaming(session, law);
  const again =
    messages.length > 0 && messages.length <= MOST.toShrink ? await experiment(messages) : undefined;
  const [alone] = again?.findings ?? [];
  const fault =
    again && alone
      ? (await shrink(session, experiment, { messages, finding: alone, history: again.history }, 'the list'))
          .fault
      : asSeen({ ...finding, law }, NO_HISTORY);
  return origin ? { ...fault, facts: [...fault.facts, ['seen', `in the window of ${origin}`]] } : fault;
}
