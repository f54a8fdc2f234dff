import { isUtf8 } from 'node:buffer';
import type { Contract } from '../../contract/contract.ts';
import { type Finding, shown, times } from '../../core/finding.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { Message } from '../../core/message.ts';
import { eventsOf, type History, type Stored } from '../../core/script/history.ts';
import { quotedBytes } from '../../io/formats/wire-form.ts';
import { holdsOriginal } from '../pairing/original.ts';

export type RecordProblem = Pick<Finding, 'kind' | 'summary' | 'facts' | 'cause'>;

/** What is wrong with the records of a message that must be stored once, with the original and a reason. */
export function checkRecords(
  message: Message,
  records: Stored[],
  history: History,
  contract: Contract,
): RecordProblem | undefined {
  const [record] = records;
  if (!record)
    return {
      kind: 'not-stored',
      summary: 'did not reach the error store',
      facts: [],
      cause: nearMiss(history, contract),
    };
  const facts: Finding['facts'] = [['record', quotedBytes(record.record).toString()]];
  if (records.length > 1)
    return { kind: 'stored-again', summary: `was stored ${times(records.length)}`, facts };
  if (isUtf8(message.bytes) && !holdsOriginal(record, message)) {
    const cause =
      'The record is built from a parsed, shortened or half-processed copy. Keep the line as it came.';
    return {
      kind: 'wrong-original',
      summary: 'was stored, but the record does not hold the original',
      facts,
      cause,
    };
  }
  const header = contract.errors?.reasonHeader;
  if (header !== undefined && record.reason === null)
    return {
      kind: 'no-reason',
      summary: `was stored without the header "${header}", which holds the reason`,
      facts,
    };
  if (record.reason === null || (typeof record.reason === 'string' && record.reason.trim() === ''))
    return { kind: 'no-reason', summary: 'was stored with an empty reason', facts };
  return checkKeyKept(message, record, history, contract);
}

/** A dead letter with another key goes to another partition, and cannot be sent again in its key's order. */
export function checkKeyKept(
  message: Message,
  { record }: Stored,
  history: History,
  { carriers }: Contract,
): RecordProblem | undefined {
  if (!carriers?.input?.keys || !carriers.errors?.keys) return undefined;
  // Equal messages may have been sent with different keys, and their records cannot be told apart.
  const keys = eventsOf(history, 'sent')
    .filter((sent) => sent.message.bytes.equals(message.bytes))
    .map(({ envelope }) => envelope?.key);
  const key = record.envelope?.key;
  if (keys.length === 0 || keys.includes(undefined) || keys.includes(key)) return undefined;
  return {
    kind: 'lost-key',
    summary: key === undefined ? 'was stored without its key' : 'was stored under another key',
    facts: [
      ['key sent', shown(keys[0])],
      ['key stored', shown(key)],
    ],
    cause: 'The dead letter is published as a new message. Give it the key of the message that failed.',
  };
}

function nearMiss({ log }: History, { errors }: Contract): string | undefined {
  if (!log.some((line) => line.includes('{'))) return undefined;
  const pointers = [errors?.original, errors?.reason].flatMap((path) =>
    path?.length ? [formatPointer(path)] : [],
  );
  return `A line is a record only if it is a JSON object that holds ${pointers.join(' and ') || 'the message'}. The log has lines that are not.`;
}
