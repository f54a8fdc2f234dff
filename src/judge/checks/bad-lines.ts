import { isUtf8 } from 'node:buffer';
import type { Contract } from '../../contract/contract.ts';
import type { Subject } from '../../contract/subject.ts';
import { isValidInput } from '../../contract/validity.ts';
import type { Finding } from '../../core/finding.ts';
import type { Places } from '../../core/json/places.ts';
import { walk } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { isNumber } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, eventsOf, type History, messagesOf, type Stored } from '../../core/script/history.ts';
import { tombstoneKey } from '../../core/tombstone.ts';
import { isAmbiguous } from '../../generate/corpus/ambiguous-lines.ts';
import { identityOf } from '../pairing/identity.ts';
import { holdsOriginal } from '../pairing/original.ts';
import { pair } from '../pairing/pair.ts';
import { outputKey, unmatchedOutputs } from './comparison/contrast.ts';
import { checkEnding } from './ending.ts';
import { checkRecords, type RecordProblem } from './error-record.ts';
import { damageDone } from './passthrough.ts';

/** A run with bad lines in it, all of one sort, and the same run without them. */
export interface BadLineRuns {
  mixed: History;
  baseline: History;
  ignore: Places;
  /** The stage has state, which a bad line that it passes on may rightly change. */
  remembers: boolean;
}

/** A line that does not parse, a message that breaks `input`, or one that parsers disagree on. */
export function sortOfBadLine(
  contract: Contract,
  message: Message,
): 'unparsed' | 'invalid' | 'ambiguous' | undefined {
  if (message.value === undefined) return 'unparsed';
  if (!isValidInput(contract, message)) return 'invalid';
  return isAmbiguous(message) ? 'ambiguous' : undefined;
}

export function checkBadLines(runs: BadLineRuns, subject: Subject): Finding[] {
  const { contract } = subject;
  const { mixed, baseline, ignore } = runs;
  const bad = messagesOf(mixed, 'sent').filter((message) => sortOfBadLine(contract, message));
  const sort = bad[0] && sortOfBadLine(contract, bad[0]);
  if (!sort) return [];
  const parses = sort !== 'unparsed';
  const format = contract.codecs?.input?.title ?? 'JSON';
  const noun = {
    unparsed: `A line that is not ${format}`,
    invalid: 'A message that breaks "input"',
    ambiguous: 'A message with a lone surrogate or a repeated key',
  }[sort];
  // A stage may well cope with text that does not parse, and still fail to decode these.
  const isUndecodable = (lines: Message[]): boolean =>
    !contract.codecs?.input && lines.every(({ bytes }) => !isUtf8(bytes));
  const nounFor = (lines: Message[]): string => {
    if (lines.every((line) => tombstoneKey(line) !== undefined))
      return 'A tombstone, which "input" does not allow,';
    return isUndecodable(lines) ? 'A line that is not UTF-8' : noun;
  };
  const blame = (problem: RecordProblem | undefined, suspects = bad): Finding[] =>
    problem
      ? [{ ...problem, law: 'error-store', summary: `${nounFor(suspects)} ${problem.summary}.`, suspects }]
      : [];

  const ending = badEnding(baseline) ? undefined : badEnding(mixed);
  if (contract.errors?.invalid === 'exit') {
    if (ending?.type === 'exited') return [];
    if (!parses && !ending)
      return blame({
        kind: 'no-exit',
        summary: 'did not make the stage exit with a failure, as "errors.invalid" says',
        facts: [],
      });
  }
  const expected = messagesOf(baseline, 'received');
  const received = messagesOf(mixed, 'received');
  const isLoose = runs.remembers && parses;
  const [missing, extra] = isLoose
    ? byCount(expected, received, contract)
    : unmatchedOutputs(expected, received, contract, ignore);
  const [lost] = missing;
  if (ending?.type === 'halted' && ending.why === 'unacknowledged') {
    const [{ summary = '', cause } = {}] = checkEnding(mixed, subject);
    return blame({
      kind: 'unacknowledged',
      summary: 'stayed with the broker',
      facts: [['ending', summary]],
      cause,
    });
  }
  if (ending && (lost || ending.type === 'halted')) {
    const cause = {
      unparsed: isUndecodable(bad)
        ? 'The error from decoding the line is not caught. It may come before parsing, as the line is read.'
        : `The error from the ${format} parser is not caught.`,
      invalid: 'The stage trusts the shape of what it has parsed.',
      ambiguous:
        'An error from parsing it, or from encoding it as UTF-8, is not caught. If no producer sends such lines, waive "lone-surrogate" or "repeated-key".',
    }[sort];
    return blame({
      // Each sort has its own cause and its own fix, so one must not hide another.
      kind: sort === 'unparsed' ? 'stops' : `stops-on-${sort}`,
      summary: ending.type === 'halted' && ending.why === 'refused' ? 'got no reply' : 'stopped the stage',
      facts: [['ending', checkEnding(mixed, subject)[0]?.summary ?? '']],
      cause,
    });
  }
  if (lost)
    return blame({
      kind: 'harms',
      summary: 'cost a valid message its output, or changed it',
      facts: [['expected', lost.bytes.toString()]],
    });
  // The stage may take such a line or refuse it, and may read it in its own way.
  if (sort === 'ambiguous') return [];
  const known = new Set(isLoose ? [] : expected.map((output) => outputKey(output, contract, ignore)));
  const repeated = extra.find(
    (output) =>
      known.has(outputKey(output, contract, ignore)) && !(parses && mayComeFrom(bad, output, contract)),
  );
  if (repeated) {
    const cause = 'When a line is refused, the variable still holds the message before.';
    return blame({
      kind: 'repeats',
      summary: 'made a valid message come out again',
      facts: [['again', repeated.bytes.toString()]],
      cause,
    });
  }
  const { errors } = contract;
  if (!errors || (errors.invalid === 'store' && !errors.original)) return [];

  const records = recordsByLine(bad, mixed, baseline);
  const judge = parses ? checkInvalid : checkUnparsed;
  const perLine = bad.flatMap((line) =>
    blame(judge(line, records.get(line) ?? [], isLoose ? [] : extra, mixed, contract), [line]),
  );
  if (perLine.length > 0 || !parses || isLoose) return perLine;
  return blame(checkTally(bad.filter((line) => !records.get(line)?.length).length, extra.length, contract));
}

/**
 * Whether an output may have come from one of these invalid messages. Only content that matches none of them rules that
 * out.
 */
function mayComeFrom(lines: Message[], { value = null }: Message, contract: Contract): boolean {
  const isInformative = [...walk(identityOf(contract).output.content(value))].some(
    ([, part]) => (typeof part === 'string' || isNumber(part)) && Boolean(part),
  );
  return !isInformative || lines.some((line) => damageDone(contract, line.value ?? null, value).length === 0);
}

/** Whether an invalid message with a usable id has no output with that id, although there are extra outputs. */
function wasReplaced(line: Message, extra: Message[], mixed: History, contract: Contract): boolean {
  const { input, output, isIdFixed } = identityOf(contract);
  const id = input.id(line.value ?? null);
  const usual = messagesOf(mixed, 'sent').find(
    (each) => isValidInput(contract, each) && input.id(each.value ?? null) !== undefined,
  );
  if (!isIdFixed || !usual) return false;
  const partsOf = (whole: Json = null): Json[] =>
    contract.id?.[1] && Array.isArray(whole) ? whole : [whole];
  const usualParts = partsOf(input.id(usual.value ?? null));
  const isUsable = (part: Json, at: number): boolean =>
    Boolean(part) && typeof part !== 'object' && typeof part === typeof usualParts[at];
  if (!partsOf(id).every(isUsable)) return false;
  return (
    extra.length > 0 &&
    !extra.some(
      ({ value = null }) => String(output.id(value)) === String(id) || String(input.id(value)) === String(id),
    )
  );
}

function byCount(expected: Message[], received: Message[], { kind }: Contract): [Message[], Message[]] {
  return [
    kind === 'map' || received.length === 0 ? expected.slice(received.length) : [],
    received.slice(expected.length),
  ];
}

/**
 * The error records of each bad line. A record that matches no line exactly goes to the line that lacks one, if there
 * is only one.
 */
function recordsByLine(bad: Message[], mixed: History, baseline: History): Map<Message, Stored[]> {
  const usual = eventsOf(baseline, 'stored').map(({ original }) => JSON.stringify(original));
  const all = eventsOf(mixed, 'stored').filter(({ original }) => !usual.includes(JSON.stringify(original)));
  const records = new Map(bad.map((line) => [line, all.filter((record) => holdsOriginal(record, line))]));
  const claimed = new Set([...records.values()].flat());
  const wanting = bad.filter((line) => records.get(line)?.length === 0);
  const binary = wanting.filter(({ bytes }) => !isUtf8(bytes));
  const [owner, ...rivals] = binary.length > 0 ? binary : wanting.length > 0 ? wanting : bad;
  if (owner && rivals.length === 0) records.get(owner)?.push(...all.filter((record) => !claimed.has(record)));
  return records;
}

function checkUnparsed(
  line: Message,
  records: Stored[],
  extra: Message[],
  mixed: History,
  contract: Contract,
): RecordProblem | undefined {
  const policy = contract.errors?.invalid;
  if (policy === 'pass') {
    const cameOut = extra.some(({ bytes, value }) =>
      isUtf8(line.bytes) ? bytes.equals(line.bytes) : value === undefined,
    );
    return cameOut
      ? undefined
      : { kind: 'not-passed', summary: 'was not passed on as it came, as "errors.invalid" says', facts: [] };
  }
  const problem = policy === 'store' ? checkRecords(line, records, mixed, contract) : undefined;
  const [output] = extra;
  return (
    problem ??
    (output && {
      kind: 'passed-on',
      summary: 'led to an output',
      facts: [['received', output.bytes.toString()]],
    })
  );
}

function checkInvalid(
  line: Message,
  records: Stored[],
  extra: Message[],
  mixed: History,
  contract: Contract,
): RecordProblem | undefined {
  const mustPass = contract.kind === 'map' && contract.errors?.invalid !== 'drop';
  if (records.length === 0)
    return mustPass && wasReplaced(line, extra, mixed, contract) ? VANISHED : undefined;
  const outcome = pair(mixed, contract).outcomes.find(
    ({ inputs }) => inputs.length === 1 && inputs[0] === line,
  );
  const isBoth = outcome?.outputs.some((output) => extra.includes(output));
  return checkRecords(line, records, mixed, contract) ?? (isBoth ? BOTH : undefined);
}

const VANISHED: RecordProblem = { kind: 'vanished', summary: 'was neither passed on nor stored', facts: [] };
const BOTH: RecordProblem = {
  kind: 'stored-and-passed',
  summary: 'was stored, and passed on as well',
  facts: [],
};

/** Each message that was not stored must have been passed on, where the kind and the policy ask for that. */
function checkTally(
  unstored: number,
  outputs: number,
  { kind, errors }: Contract,
): RecordProblem | undefined {
  if (outputs > unstored && (kind === 'map' || kind === 'filter' || unstored === 0)) {
    return unstored === 0
      ? BOTH
      : { kind: 'too-many', summary: 'led to more outputs than it may', facts: [] };
  }
  if (outputs < unstored && kind === 'map' && errors?.invalid !== 'drop') {
    return VANISHED;
  }
  return undefined;
}
