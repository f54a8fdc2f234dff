import type { SendRefused } from '../../io/transports/refusal.ts';
import { type Metadata, metadataFor } from './metadata.ts';
import type { Plumbing } from './plumbing.ts';
import { recordOf } from './records.ts';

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
  for (const metadata of [{ key, headers }, { key }]) {
    const refused = await errors.post([{ ...metadataFor(metadata, errors.traits), bytes: record }]);
    if (refused.length === 0) return;
  }
  const [refused] = await errors.post([{ ...metadataFor({ key }, errors.traits), bytes }]);
  if (refused) throw refused.error;
  process.stderr.write(`The error store refused a record, and has the message alone. Its error: ${reason}\n`);
}

export function reasonFor({ problem, remedy }: SendRefused): string {
  return `${problem}: ${remedy}`;
}
