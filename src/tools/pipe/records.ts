import { isUtf8 } from 'node:buffer';
import type { Contract, ErrorHandling } from '../../contract/contract.ts';
import { errorRecord } from '../../contract/ports/error-record.ts';
import { messageFromBytes } from '../../core/message.ts';

const USUAL: ErrorHandling = {
  original: ['message'],
  reason: ['error'],
  invalid: 'store',
  exhausted: 'store',
};

export function shapeOf(contract: Contract | undefined): ErrorHandling {
  return contract?.errors?.original ? contract.errors : USUAL;
}

/** It holds every byte of the message, though JSON has no text for some. */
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

/** Only in JSON is a line end known to be white space. */
export function whyNoLine(body: Buffer): string | undefined {
  const isLine = !body.includes(0x0a) || messageFromBytes(body).value !== undefined;
  return isLine
    ? undefined
    : 'a message has several lines and is not JSON, so it cannot be given as one line';
}
