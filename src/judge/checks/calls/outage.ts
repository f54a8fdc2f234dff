import type { Breakdown, CallFault } from '../../../contract/services/retrying.ts';
import type { Subject } from '../../../contract/subject.ts';
import { counted, type Finding, times } from '../../../core/finding.ts';
import { same } from '../../../core/json/differences.ts';
import type { Places } from '../../../core/json/places.ts';
import type { Message } from '../../../core/message.ts';
import {
  badEnding,
  eventsOf,
  type History,
  messagesOf,
  type Requested,
} from '../../../core/script/history.ts';
import { holdsOriginal } from '../../pairing/original.ts';
import { unmatchedOutputs } from '../comparison/contrast.ts';
import { asClause, checkEnding } from '../ending.ts';
import { checkRecords, type RecordProblem } from '../error-record.ts';
import { countOf } from '../flow/repeats.ts';
import { damageDone } from '../passthrough.ts';

/** A message, with its calls and outputs when it is sent alone and the services are healthy. */
export interface Caller {
  message: Message;
  /** The keys of its calls to the failing service, repeats included. */
  requests: string[];
  outputs: Message[];
}

/** A run in which some requests never stopped failing. */
export interface Outage {
  history: History;
  status: CallFault;
  victims: Caller[];
  bystanders: Caller[];
  keyOf(request: Requested): string;
  ignore: Places;
  /** The stage has state, so the outputs of unaffected messages may rightly differ from those that they have alone. */
  remembers: boolean;
}

const BREAKDOWN_WORDS: Record<Breakdown, string> = {
  reset: 'a reset connection',
  hang: 'no answer',
  'cut-body': 'a body cut short',
  'not-json': 'a body that is not JSON',
};

/** The words that follow "failed". */
export function howItFailed(status: CallFault): string {
  return ` with ${typeof status === 'number' ? `status ${status}` : BREAKDOWN_WORDS[status]}`;
}

export function checkOutage(outage: Outage, subject: Subject): Finding[] {
  const problem = checkStop(outage, subject) ?? checkTries(outage, subject) ?? checkFates(outage, subject);
  if (!problem) return [];
  const suspects = outage.victims.map(({ message }) => message);
  return [
    {
      ...problem,
      law: 'retries',
      summary: `While a service kept failing${howItFailed(outage.status)}, ${problem.summary}.`,
      suspects,
    },
  ];
}

function checkStop({ history }: Outage, subject: Subject): RecordProblem | undefined {
  const ending = badEnding(history);
  if (subject.contract.errors?.exhausted === 'exit' && ending?.type !== 'halted') {
    return ending
      ? undefined
      : {
          kind: 'no-exit',
          summary: 'the stage did not exit with a failure, as "errors.exhausted" says',
          facts: [],
        };
  }
  const [finding] = checkEnding(history, subject);
  return finding && { ...finding, summary: asClause(finding) };
}

function checkTries(
  { history, status, victims, keyOf }: Outage,
  { contract }: Subject,
): RecordProblem | undefined {
  const isPermanent = contract.errors?.permanent?.some((each) => each === status);
  const attempts = isPermanent ? 1 : (contract.errors?.attempts ?? 1);
  const failed = eventsOf(history, 'requested').filter((request) => request.failed);

  const [tries, needs] = [failed.map(keyOf), victims.flatMap(({ requests }) => requests)];
  const complain = (kind: string, key: string): RecordProblem => ({
    kind,
    summary: `a request was tried ${times(countOf(tries, key))}, and the contract says ${isPermanent ? 'that this failure is permanent' : counted(attempts, 'attempt')}`,
    facts: [['request', key]],
    cause: isPermanent
      ? 'Every failure is tried again, whatever its status.'
      : kind === 'too-few-tries' && countOf(tries, key) === 1
        ? 'This failure, or this HTTP method, is not among those that the client retries.'
        : '"attempts" counts the first try too, and starts afresh for each request.',
  });
  // An HTTP library may retry a reset call by itself: once, or once for each kept-alive connection.
  const answered = eventsOf(history, 'requested').length - failed.length;
  const most = status === 'reset' ? 2 * attempts + answered : attempts;
  const overdone = tries.find((key) => countOf(tries, key) > most * Math.max(1, countOf(needs, key)));
  if (overdone !== undefined) return complain('too-many-tries', overdone);
  // With a short timeout on a busy machine, a call may be given up before we have seen it.
  if (status === 'hang') return undefined;
  // Once one request has run out of tries the message has failed, so its other requests need not use all of theirs.
  const owed = contract.errors?.exhausted === 'exit' ? [{ requests: needs }] : victims;
  const hasty = owed.find(({ requests }) => !requests.some((key) => countOf(tries, key) >= attempts));
  return (
    hasty &&
    complain('too-few-tries', hasty.requests.find((key) => tries.includes(key)) ?? hasty.requests[0] ?? '')
  );
}

function checkFates(
  { history, victims, bystanders, ignore, remembers }: Outage,
  { contract }: Subject,
): RecordProblem | undefined {
  const policy = contract.errors?.exhausted;
  const [expected, received] = [
    bystanders.flatMap(({ outputs }) => outputs),
    messagesOf(history, 'received'),
  ];
  const [[lost], extra] = remembers
    ? [contract.kind === 'map' ? expected.slice(received.length) : [], received.slice(expected.length)]
    : unmatchedOutputs(expected, received, contract, ignore);
  if (lost && policy !== 'exit')
    return {
      kind: 'harms',
      summary: 'a message that had no need of it lost its output, or had it changed',
      facts: [['expected', lost.bytes.toString()]],
    };
  if (policy === 'pass') {
    const isIntact = (message: Message, { value }: Message): boolean =>
      value !== undefined &&
      (same(message.value, value) || damageDone(contract, message.value ?? null, value).length === 0);
    // Damage that the stage also does while the service is healthy is left for `passthrough` to report.
    const isFair =
      !remembers &&
      victims.every(({ message, outputs }) => outputs.every((output) => isIntact(message, output)));
    const garbled =
      isFair && extra.find((output) => !victims.some(({ message }) => isIntact(message, output)));
    if (garbled)
      return {
        kind: 'not-passed',
        summary: 'what was passed on was not the message',
        facts: [['received', garbled.bytes.toString()]],
      };
    const fits =
      contract.kind === 'expand' ? extra.length >= victims.length : extra.length === victims.length;
    return fits
      ? undefined
      : {
          kind: 'not-passed',
          summary: 'a message was not passed on once, as "errors.exhausted" says',
          facts: [],
        };
  }
  const [output] = extra;
  if (output) {
    const cause = 'The failure is swallowed, or the status of the answer is not looked at.';
    return {
      kind: 'passed-on',
      summary: 'a message was passed on without its result',
      facts: [['received', output.bytes.toString()]],
      cause,
    };
  }
  if (policy !== 'store' || !contract.errors?.original) return undefined;
  const stored = eventsOf(history, 'stored');
  const unclaimed = stored.filter((record) => !victims.some(({ message }) => holdsOriginal(record, message)));
  for (const { message } of victims) {
    const own = stored.filter((record) => holdsOriginal(record, message));
    const records = victims.length === 1 ? stored : own.length > 0 ? own : unclaimed.slice(0, 1);
    const problem = checkRecords(message, records, history, contract);
    if (problem) return { ...problem, summary: `a message ${problem.summary}` };
  }
  return undefined;
}
