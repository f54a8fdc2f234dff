import type { SendRefused } from '../../io/transports/refusal.ts';
import { type Metadata, metadataFor } from './metadata.ts';
import type { Plumbing } from './plumbing.ts';
import { recordOf } from './records.ts';

/**
 * Puts a message in the error store. Its record is longer than it, and may be too long for the store, or its headers
 * may not suit the store. Then less is sent, down to the message alone.
 */
export async function setAside(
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
