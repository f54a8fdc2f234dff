import { readableExamples } from '../../contract/contract.ts';
import { hasPerson } from '../../contract/person.ts';
import { isValidInput } from '../../contract/validity.ts';
import { during } from '../../core/activity.ts';
import type { Fault } from '../../core/fault.ts';
import { type Finding, isSameFailure } from '../../core/finding.ts';
import { copyOf, isJsonMessage, type Message } from '../../core/message.ts';
import { type History, messagesOf } from '../../core/script/history.ts';
import { logToTell } from '../../core/script/log.ts';
import { tombstoneKey } from '../../core/tombstone.ts';
import { quotedBytes } from '../../io/formats/wire-form.ts';
import { envelopeFacts } from '../../judge/checks/envelopes.ts';
import type { Session } from '../session.ts';
import { timelineOf } from '../timeline-of.ts';
import { followLead } from './follow-lead.ts';
import { removeChunks, shrinkList } from './shrink-list.ts';
import { shrinkMessage } from './shrink-message.ts';

/** What one experiment on some messages showed. `history` is the run to quote. */
export interface Observation {
  findings: Finding[];
  history: History;
  /** The messages to report, where the experiment sent others than it was given. */
  messages?: Message[];
}

export type Experiment = (messages: Message[]) => Promise<Observation>;

export interface Evidence {
  messages: Message[];
  finding: Finding;
  history: History;
  /** The finding was a lead, and has been followed as far as it goes. */
  isFollowed?: boolean;
}

export interface Investigation {
  fault: Fault;
  /** The messages needed to cause the fault, as they were before their values were shrunk. */
  culprits: Message[];
}

const BUDGET_MS = { values: 3000, inAll: 8000, atLeast: 600 };
const MOST_MESSAGES_TO_EDIT = 4;
const OUTPUT_LINES = 50;

/** Shrinks a fault that is going to be reported, and announces it before and after. */
export async function shrink(
  session: Session,
  experiment: Experiment,
  evidence: Evidence,
  only?: 'the list',
): Promise<Investigation> {
  const investigation = await during('search', 'shrinking', () =>
    shrinkUnannounced(session, experiment, evidence, only, (seen) => announceConfirmed(session, seen)),
  );
  session.onFault?.(investigation.fault, true);
  return investigation;
}

export function announceConfirmed(session: Session, evidence: Evidence): void {
  session.onFault?.(faultOf(evidence, 'confirmed'), false);
}

/** Reruns an experiment with fewer and smaller messages, while the same failure stays and the input stays valid. */
export async function shrinkUnannounced(
  session: Session,
  experiment: Experiment,
  evidence: Evidence,
  only?: 'the list',
  onRecurrence?: (evidence: Evidence) => void,
): Promise<Investigation> {
  const seen = await followLead(session, experiment, evidence);
  // Where the stage is a person, each attempt would be one more question for them.
  if (hasPerson(session.subject)) return { fault: faultOf(seen, 'unshrunk'), culprits: seen.messages };
  const hasHung = seen.history.events.some(
    (event) => event.type === 'halted' && ['hang', 'endless'].includes(event.why),
  );
  return session.hurriedIf(hasHung, async () => {
    const started = performance.now();
    let best = seen;
    let reported = seen.messages;
    let tried = 0;
    let deadline = started + session.listRationMs;
    let wasCutShort = false;
    const isOutOfTime = (): boolean => {
      const isOut = performance.now() > deadline && tried > 0;
      wasCutShort ||= isOut;
      return isOut;
    };
    const fails = async (messages: Message[]): Promise<boolean> => {
      if (isOutOfTime()) return false;
      tried++;
      const { findings, history, messages: sent = messages } = await experiment(messages);
      const finding = findings.find((each) => isSameFailure(each, seen.finding));
      // For a hang, keep the first summary, which states the full wait and not the shortened one.
      if (finding)
        best = {
          messages,
          history,
          finding: hasHung ? { ...finding, summary: seen.finding.summary } : finding,
        };
      if (finding) reported = sent;
      return finding !== undefined;
    };

    if (seen.messages.length === 0) return { fault: faultOf(seen, 'once'), culprits: [] };
    let recurs = false;
    for (const guess of guesses(seen)) recurs ||= await fails(guess);
    if (!recurs) {
      [deadline, wasCutShort] = [Infinity, false];
      // Copies miss the session's cache, and so run in a fresh process.
      if (!(await fails(seen.messages.map(copyOf))))
        return { fault: faultOf(seen, 'once', tried), culprits: seen.messages };
      [best, reported] = [seen, seen.messages];
      deadline = performance.now() + session.listRationMs;
    }
    onRecurrence?.({ ...best, messages: reported });
    if (!recurs || best.messages.length > 1) await shrinkList(best.messages, fails);

    const culprits = best.messages;
    const left = Math.max(
      BUDGET_MS.atLeast,
      Math.min(BUDGET_MS.values, BUDGET_MS.inAll - session.shrinkingMs),
    );
    deadline = performance.now() + left;
    for (const [index, message] of !only && culprits.length <= MOST_MESSAGES_TO_EDIT
      ? culprits.entries()
      : []) {
      if (
        !isJsonMessage(message) ||
        !isValidInput(session.contract, message) ||
        culprits.indexOf(message) < index
      )
        continue;
      // A message that is sent twice stays the same as its repeat.
      const put = (edited: Message): Message[] =>
        best.messages.map((each, at) => (culprits[at] === message ? edited : each));
      await shrinkMessage(
        message,
        session.contract,
        seen.finding.place,
        async (edited) => !session.avoids(edited) && fails(put(edited)),
        isOutOfTime,
      );
    }
    // Now that the messages are smaller, fewer of them may be enough.
    if (!only && best.messages.length > 2 && best.messages.length <= MOST_MESSAGES_TO_EDIT) {
      deadline = performance.now() + BUDGET_MS.atLeast;
      await removeChunks(best.messages, fails);
    }
    session.shrinkingMs += performance.now() - started;
    const extent = wasCutShort ? 'confirmed' : 'shrunk';
    const fault = faultOf({ ...best, messages: reported }, extent, tried);
    return { fault: { ...fault, example: exampleAmong(session, culprits) }, culprits };
  });
}

/** Where the last of these messages is recorded, if they are all among the contract's examples. */
export function exampleAmong({ contract, triggerSearch }: Session, messages: Message[]): string | undefined {
  const examples = triggerSearch ? readableExamples(contract) : [];
  const found = messages.map(({ bytes }) => examples.find((example) => example.bytes.equals(bytes)));
  return found.every(Boolean) ? found.at(-1)?.origin : undefined;
}

/** Runs an experiment, and shrinks its first failure. */
export async function investigate(
  session: Session,
  experiment: Experiment,
  messages: Message[],
): Promise<Fault[]> {
  return shrinkFirst(session, experiment, messages, await experiment(messages));
}

/** As `investigate`, where the experiment has already been run on these messages. */
export async function shrinkFirst(
  session: Session,
  experiment: Experiment,
  messages: Message[],
  { findings: [finding], history }: Observation,
): Promise<Fault[]> {
  return finding ? [(await shrink(session, experiment, { messages, finding, history })).fault] : [];
}

export function faultOf({ messages, finding, history }: Evidence, extent: Fault['extent'], tried = 1): Fault {
  const { suspects: _, isLead: __, ...described } = finding;
  const lines = (each: Message[]): string[] => each.map(({ bytes }) => bytes.toString('latin1'));
  const outputs = messagesOf(history, 'received').slice(0, Math.max(OUTPUT_LINES, 2 * messages.length));
  const quoted = (message: Message): string => quotedBytes(message).toString('latin1');
  // A feature file saved from this fault must send a malformed message byte for byte.
  const asSent = (message: Message): string =>
    message.wire?.problem ? message.wire.bytes.toString('latin1') : quoted(message);
  const isFormatted = [...messages, ...outputs].some(({ wire }) => wire);
  return {
    ...described,
    facts: [...described.facts, ...envelopeFacts(finding.suspects[0] ?? messages.at(-1), history)],
    ...(isFormatted && { wire: { input: messages.map(asSent), output: outputs.map(quoted) } }),
    ...keysOf(messages, outputs),
    input: lines(messages),
    output: lines(outputs),
    ...suppliedIn(history),
    log: logToTell(history),
    timeline: timelineOf(history),
    extent,
    tried,
    alsoSeen: [],
  };
}

function keysOf(inputs: Message[], outputs: Message[]): Pick<Fault, 'keys'> {
  const byPosition = (keys: (string | undefined)[]): Record<number, string> =>
    Object.fromEntries(keys.flatMap((key, at) => (key === undefined ? [] : [[at, key]])));
  const [input, output] = [inputs.map(({ key }) => key), outputs.map(tombstoneKey)];
  const hasAny = [...input, ...output].some((key) => key !== undefined);
  return hasAny ? { keys: { input: byPosition(input), output: byPosition(output) } } : {};
}

function suppliedIn({ events }: History): Pick<Fault, 'supplied'> {
  let after = 0;
  const supplied = events.flatMap((event) => {
    if (event.type === 'sent' && event.aside !== 'preamble') after++;
    if (event.type !== 'supplied') return [];
    const { input, message, envelope } = event;
    const line = (message.wire?.problem ? message.wire.bytes : message.bytes).toString('latin1');
    return [{ input, line, after, ...(envelope?.isTombstone && { key: envelope.key }) }];
  });
  return supplied.length > 0 ? { supplied } : {};
}

/** Most faults need one message, or that message and a neighbour. */
function guesses({ messages, finding }: Evidence): Message[][] {
  const suspects = finding.suspects.filter((suspect) => messages.includes(suspect));
  const at = Math.max(0, messages.indexOf(suspects[0] as Message));
  const alone = [copyOf(messages[at] as Message)];
  const near = [
    suspects.slice(0, 2),
    messages.slice(Math.max(0, at - 1), at + 1),
    messages.slice(at, at + 2),
  ];
  return messages.length === 1
    ? [alone]
    : [messages.slice(at, at + 1), ...near.filter((pair) => pair.length === 2)];
}
