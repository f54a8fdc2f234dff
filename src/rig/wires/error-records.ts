import type { ErrorHandling } from '../../contract/contract.ts';
import { headerOf } from '../../contract/ports/envelope.ts';
import { valueAt, withoutValueAt } from '../../core/json/pointer.ts';
import { canonicalAsDoubles } from '../../core/json/stringify.ts';
import { isObject } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import type { Stored } from '../../core/script/history.ts';

type Contents = Pick<Stored, 'original' | 'reason'>;

/** Tells a stage's error records from its other lines. */
export class ErrorRecords {
  private readonly sent = new Set<string>();
  private readonly reasonHeader?: string;

  constructor(
    private readonly errors: ErrorHandling | undefined,
    /** Outputs share the stream, so a message that comes back as it is cannot count as stored. */
    private readonly sharesOutput: boolean,
    hasHeaders = false,
  ) {
    this.reasonHeader = hasHeaders ? errors?.reasonHeader : undefined;
  }

  noteSent(message: Message): void {
    if (this.errors?.original?.length === 0) this.sent.add(likeness(message));
  }

  contentsOf(line: Message): Contents | undefined {
    const { original: originalAt, reason: reasonAt } = this.errors ?? {};
    if (!originalAt) return undefined;
    const { value } = line;
    if (this.reasonHeader !== undefined) {
      const reason = headerOf(line.envelope, this.reasonHeader) ?? null;
      const original = originalAt.length > 0 ? valueAt(value, originalAt) : line.bytes.toString();
      // Among outputs, only the header tells a record. Elsewhere one that lacks it is still a record, with no reason.
      return original === undefined || (this.sharesOutput && reason === null)
        ? undefined
        : { original, reason };
    }
    const reason = reasonAt && valueAt(value, reasonAt);
    if (originalAt.length > 0) {
      const original = valueAt(value, originalAt);
      const isRecord = isObject(value) && original !== undefined && (!reasonAt || reason !== undefined);
      return isRecord ? { original, reason } : undefined;
    }
    if (reasonAt && reason !== undefined)
      return { original: withoutValueAt(value ?? null, reasonAt), reason };
    // The record is the message itself, so only having sent it tells it from a log line.
    const isEcho = !this.sharesOutput && (!reasonAt || !isObject(value)) && this.sent.has(likeness(line));
    return isEcho ? { original: line.bytes.toString() } : undefined;
  }
}

function likeness({ value, bytes }: Message): string {
  return value === undefined ? bytes.toString().trim() : canonicalAsDoubles(value);
}
