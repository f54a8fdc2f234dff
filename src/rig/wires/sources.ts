import { type Role, sharesOutput, type Wire, type Wiring } from '../../contract/ports/wiring.ts';
import type { Stage, Stream } from '../../contract/stage.ts';

/** Whether a stream or channel carries outputs or error records. With neither, and no name, it is the log. */
export interface StreamRole {
  isOutput: boolean;
  isErrors: boolean;
  /** Set for a named output. */
  name?: string;
}

export const LOG: StreamRole = { isOutput: false, isErrors: false };

export function sourceOfStream(wiring: Wiring, stream: Stream): StreamRole {
  return {
    isOutput: wiring.output.transport === stream,
    isErrors: wiring[wiring.errors.transport === 'output' ? 'output' : 'errors'].transport === stream,
  };
}

/** `port` is `output`, `errors` or a named output. */
export function sourceOfChannel(wiring: Wiring, port: string): StreamRole {
  if (port !== 'output' && port !== 'errors') return { ...LOG, name: port };
  return { isOutput: port === 'output', isErrors: port === 'errors' || sharesOutput(wiring) };
}

export function sourceOfReply(wiring: Wiring, hasFailed: boolean): StreamRole {
  if (hasFailed) return { isOutput: false, isErrors: wiring.errors.transport === 'reply' };
  const isOutput = wiring.output.transport === 'reply';
  return { isOutput, isErrors: isOutput && sharesOutput(wiring) };
}

/** The stream or the outlet that a port's messages come through. A slash keeps a stream apart from any port. */
export function carrierOf(stage: Stage, port: string): { name: string; wire: Wire } {
  const { wiring, outputs } = stage;
  if (port === 'errors' && wiring.errors.transport === 'output') return carrierOf(stage, 'output');
  const wire = outputs.get(port) ?? wiring[port as Role];
  return { name: wire.transport.startsWith('std') ? `/${wire.transport}` : port, wire };
}
