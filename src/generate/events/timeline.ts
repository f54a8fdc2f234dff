import type { Contract } from '../../contract/contract.ts';
import { type JsonMessage, messageFromValue } from '../../core/message.ts';
import { isWindowed, type Windowed } from '../../judge/windows/arrival.ts';
import { floorTo } from '../../judge/windows/event-time.ts';
import { ledgerOf } from '../../judge/windows/ledger.ts';
import { StreamWriter } from './stream-writer.ts';
import { retimed } from './time-spellings.ts';

const EVENTS_PER_WINDOW = 16n;

const timed = new WeakMap<readonly JsonMessage[], JsonMessage[]>();

/**
 * Gives the messages increasing event times. Generated times are arbitrary, and one far ahead would make all the rest
 * late.
 */
export function onTimeline(contract: Contract, seed: number, messages: JsonMessage[]): JsonMessage[] {
  if (!isWindowed(contract) || contract.aggregation.window.shape === 'global') return messages;
  const result = timed.get(messages) ?? retimeAll(contract, seed, messages);
  timed.set(messages, result);
  return result;
}

function retimeAll(contract: Windowed, seed: number, messages: JsonMessage[]): JsonMessage[] {
  const writer = new StreamWriter(contract, seed);
  const { hop, grain } = writer;
  // The examples are sent first, so start after the watermark that they leave.
  const { watermark } = ledgerOf(contract, contract.examples());
  const next = writer.startOf(watermark) + hop;
  const origin = next > writer.origin && writer.make(next, 0) ? next : writer.origin;
  return messages.map((message, at) => {
    const value = retimed(
      contract,
      message.value,
      origin + floorTo((BigInt(at) * hop) / EVENTS_PER_WINDOW, grain),
    );
    return value === undefined ? message : { ...message, ...messageFromValue(value, message.origin) };
  });
}
