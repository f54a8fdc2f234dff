import type { Contract } from '../../contract/contract.ts';
import type { SendRefused } from '../../io/transports/refusal.ts';
import type { Header } from '../../io/transports/wire-message.ts';
import { type Metadata, metadataFor } from './metadata.ts';
import type { Plumbing } from './plumbing.ts';
import { recordOf } from './records.ts';

const LONGEST_REASON = 1000;

/**
 * Puts a message in the error store. If the store refuses the error record, as too long or for its headers, retries
 * without the headers, and then with the bare message.
 */
export async function sendToErrorStore(
  { errors, spec }: Plumbing,
  bytes: Buffer,
  reason: string,
  { key, headers }: Metadata = {},
): Promise<void> {
  const record = recordOf(spec.contract, bytes, reason);
  for (const kept of [headers, []]) {
    const metadata = { key, headers: withReason(spec.contract, kept, reason) };
    const refused = await errors.post([{ ...metadataFor(metadata, errors.traits), bytes: record }]);
    if (refused.length === 0) return;
  }
  const [refused] = await errors.post([{ ...metadataFor({ key }, errors.traits), bytes }]);
  if (refused) throw refused.error;
  process.stderr.write(`The error store refused a record, and has the message alone. Its error: ${reason}\n`);
}

/** The headers of a record, with the reason among them if the contract wants it there. */
export function withReason(contract: Contract | undefined, headers: Header[] = [], reason: string): Header[] {
  const name = contract?.errors?.reasonHeader;
  if (name === undefined) return headers;
  // Not every transport takes a line break, or much text, in a header.
  const text = reason
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, LONGEST_REASON)
    .trim();
  return [...headers.filter(([each]) => each !== name), [name, text]];
}

export function reasonFor({ problem, remedy }: SendRefused): string {
  return `${problem}: ${remedy}`;
}
