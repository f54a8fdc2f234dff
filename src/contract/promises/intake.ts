// Whether, and how closely, we can measure the input that a stage has taken. The back-pressure laws rely on this.
import { FIFO, traitsOf, type Wire } from '../ports/wiring.ts';
import { isContained, type Stage } from '../stage.ts';
import { whyUngrouped } from './sharing.ts';

/** How much may sit in the buffers of one wire, apart from what the stage itself holds. */
export interface Allowance {
  messages: number;
  bytes: number;
}

const NO_ALLOWANCE: Allowance = { messages: 0, bytes: 0 };
/** A pipe of 64 KB, and a few reads' worth in the libraries at its two ends. */
const PIPE: Allowance = { messages: 0, bytes: 512 * 1024 };

/** A broker gets no allowance, since messages still on the broker do not count as taken. */
export function allowanceOf(wire: Wire): Allowance {
  return isStandard(wire) || wire.transport === FIFO.transport
    ? PIPE
    : (traitsOf(wire)?.pushesBack ?? NO_ALLOWANCE);
}

/** How many messages of `bytesEach` bytes fit in the allowance. */
export function messagesIn({ messages, bytes }: Allowance, bytesEach: number): number {
  return messages + Math.ceil(bytes / bytesEach);
}

/**
 * Why we cannot measure an upper (`at most`) or lower (`at least`) bound on the input that the stage has taken.
 * `undefined` if we can.
 */
export function whyUngauged(stage: Stage, extent: 'at most' | 'at least'): string | undefined {
  const { input } = stage.wiring;
  const traits = traitsOf(input);
  if (!traits) return whyNotPiped(stage);
  if (traits.pushesBack) return whyOverbuffered(stage, input);
  if (!traits.acknowledges || (traits.hidesDeliveries && extent === 'at most'))
    return `${traits.title} does not tell what a consumer has taken`;
  return whyUngrouped(stage);
}

/** Why the stage would not notice that the consumer of this wire has stalled, if it would not. */
export function whyUnfelt(stage: Stage, wire: Wire): string | undefined {
  if (wire.transport === FIFO.transport) return undefined;
  if (isStandard(wire)) return whyNotPiped(stage);
  if (wire.query) return stage.database?.engine === 'postgres' ? undefined : 'SQLite cannot be made to wait';
  const traits = traitsOf(wire);
  return traits?.pushesBack
    ? whyOverbuffered(stage, wire)
    : `${traits?.title ?? 'a reply'} does not push back on its producer`;
}

/** The main output comes first, and has no name. */
export function wiresByOutput({ wiring, outputs }: Stage): [string | undefined, Wire][] {
  return [[undefined, wiring.output], ...outputs];
}

export function describeOutput(name: string | undefined): string {
  return name === undefined ? 'downstream' : `the "${name}" output`;
}

function whyNotPiped({ command }: Stage): string | undefined {
  if (isContained(command)) return "the engine buffers an unknown amount of a container's streams";
  return 'person' in command ? 'the stage is a person' : undefined;
}

/** A wire that pushes back only once its connection's buffers are full has more of them on the way to a container. */
function whyOverbuffered({ command }: Stage, wire: Wire): string | undefined {
  const isOverbuffered = isContained(command) && !traitsOf(wire)?.broker && allowanceOf(wire).bytes > 0;
  return isOverbuffered ? "the engine buffers an unknown amount of a container's connections" : undefined;
}

function isStandard({ transport }: Wire): boolean {
  return transport.startsWith('std');
}
