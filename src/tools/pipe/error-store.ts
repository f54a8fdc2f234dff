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
  const name = spec.contract?.errors?.reasonHeader;
  const own: Header[] = name === undefined ? [] : [[name, asHeader(reason)]];
  const others = headers?.filter(([each]) => each !== name) ?? [];
  for (const metadata of [
    { key, headers: [...others, ...own] },
    { key, headers: own },
  ]) {
    const refused = await errors.post([{ ...metadataFor(metadata, errors.traits), bytes: record }]);
    if (refused.length === 0) return;
  }
  const [refused] = await errors.post([{ ...metadataFor({ key }, errors.traits), bytes }]);
  if (refused) throw refused.error;
  process.stderr.write(`The error store refused a record, and has the message alone. Its error: ${reason}\n`);
}

/** Not every transport takes a line break, or much text, in a header. */
function asHeader(reason: string): string {
  return reason
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, LONGEST_REASON)
    .trim();
}

export function reasonFor({ problem, remedy }: SendRefused): string {
  return `${problem}: ${remedy}`;
}
