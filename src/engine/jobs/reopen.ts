import { existsSync, rmSync } from 'node:fs';
import { connect } from '../../io/transports/connect.ts';
import type { Channel } from '../../io/transports/transport.ts';
import { openFifo } from '../../rig/platform/fifo.ts';
import { isInputPipe, openInputPipe } from '../../rig/platform/input-pipe.ts';
import type { Port } from '../../rig/wires/ports.ts';

/**
 * An input file is rewritten (`write`) or left as it is (`keep`). An output starts as it was left (`read`) or
 * absent (`clear`).
 */
export type Use = 'write' | 'keep' | 'read' | 'clear';

/** A channel serves one run, so each run gets a new one on the same file. Undefined for a port that is not a file. */
export async function reopen(
  { endpoint, traits, channel: earlier }: Port,
  use: Use,
  broke: (error: unknown) => void,
): Promise<Channel | undefined> {
  if (endpoint.transport !== 'file') return undefined;
  if (use === 'write' || use === 'clear' || !traits.isStream)
    rmSync(endpoint.name, { force: true, recursive: true });
  if (isInputPipe(earlier)) return openInputPipe(endpoint);
  if (!traits.isStream) return openFifo(endpoint, broke);
  const channel = await connect(endpoint, broke);
  if (use === 'write' || use === 'clear') await channel.create();
  if (use === 'clear') await channel.remove();
  if (use === 'keep') return { ...channel, send: async () => {}, write: async () => {} };
  if (use !== 'read') return channel;
  return {
    ...channel,
    // A file that the job never makes counts as empty.
    receive: async (take, window) => (existsSync(endpoint.name) ? channel.receive(take, window) : undefined),
  };
}
