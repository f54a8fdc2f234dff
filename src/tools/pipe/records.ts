import { isUtf8 } from 'node:buffer';
import type { Contract, ErrorHandling } from '../../contract/contract.ts';
import { errorRecord } from '../../contract/ports/error-record.ts';
import { messageFromBytes } from '../../core/message.ts';

const DEFAULT_SHAPE: ErrorHandling = {
  original: ['message'],
  reason: ['error'],
  invalid: 'store',
  exhausted: 'store',
};

export function shapeOf(contract: Contract | undefined): ErrorHandling {
  return contract?.errors?.original ? contract.errors : DEFAULT_SHAPE;
}

/**
 * An error record for the message. JSON cannot hold bytes that are not UTF-8, so such a message is also added in
 * base64.
 */
export function recordOf(contract: Contract | undefined, message: Buffer, reason: string): Buffer {
  const shape = shapeOf(contract);
  if (isUtf8(message)) return Buffer.from(errorRecord(shape, message, reason));
  if (shape.original?.length === 0) return message;
  return Buffer.from(
    JSON.stringify({
      ...JSON.parse(errorRecord(shape, message, reason)),
      base64: message.toString('base64'),
    }),
  );
}

/** Why a body cannot be given as one line, if so. Only in JSON are line breaks known to be safe to remove. */
export function whyNotOneLine(body: Buffer): string | undefined {
  const isLine = !body.includes(0x0a) || messageFromBytes(body).value !== undefined;
  return isLine
    ? undefined
    : 'a message has several lines and is not JSON, so it cannot be given as one line';
}
