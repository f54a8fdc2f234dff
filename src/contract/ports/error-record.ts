import { withValueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isObject } from '../../core/json/value.ts';
import { messageFromBytes } from '../../core/message.ts';
import type { ErrorHandling } from '../contract.ts';

/** An error record for a message, in the contract's shape. With no error store, just the reason. */
export function errorRecord(
  shape: Pick<ErrorHandling, 'original' | 'reason'>,
  message: Buffer,
  reason: string,
): string {
  if (!shape.original) return reason;
  const line = message.toString();
  if (shape.original.length === 0 && !shape.reason) return line;
  const record =
    shape.original.length > 0 ? withValueAt({}, shape.original, line) : messageFromBytes(message).value;
  if (!isObject(record)) return line;
  return stringifyJson(shape.reason ? withValueAt(record, shape.reason, reason) : record);
}
