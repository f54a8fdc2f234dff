import type { fetchV12, KafkaRecord, MessageToProduce } from '@platformatic/kafka';
import { type Header, headerBytes, type WireMessage } from '../wire-message.ts';

export type Fetched = fetchV12.FetchResponsePartition;
type Outgoing = MessageToProduce<Buffer, Buffer, Buffer, Buffer>;

const IS_TRANSACTIONAL = 1 << 4;
const IS_CONTROL = 1 << 5;
/** A broker's limit of about 1 MB is on a whole batch. */
const BATCH = { bytes: 900_000, bytesPerField: 24 };

/**
 * What a `read_committed` consumer sees from an offset on, and where it goes on. The client's own filter lets an
 * aborted transaction through when its producer has aborted another, or when its marker is in a later fetch.
 */
export function committedIn(
  fetched: Fetched,
  from: bigint,
): { found: [bigint, WireMessage][]; next: bigint } {
  const found: [bigint, WireMessage][] = [];
  const aborting = new Set<bigint>();
  let aborted = fetched.abortedTransactions ?? [];
  let next = from;
  for (const { firstOffset, lastOffsetDelta, attributes, producerId, records } of fetched.records ?? []) {
    next = firstOffset + BigInt(lastOffsetDelta + 1);
    for (const each of aborted) if (each.firstOffset < next) aborting.add(each.producerId);
    aborted = aborted.filter((each) => each.firstOffset >= next);
    if (attributes & IS_CONTROL) aborting.delete(producerId);
    else if (!(attributes & IS_TRANSACTIONAL && aborting.has(producerId))) {
      for (const record of records) {
        const offset = firstOffset + BigInt(record.offsetDelta);
        if (offset >= from) found.push([offset, messageIn(record)]);
      }
    }
  }
  return { found, next };
}

export function batchesOf(messages: readonly WireMessage[], topic: string): Outgoing[][] {
  const batches: Outgoing[][] = [];
  let room = 0;
  for (const { bytes: value, key, headers = [] } of messages) {
    // Each name is a buffer of its own, so a Map keeps those that repeat.
    const pairs = headers.map(
      ([name, each]) => [Buffer.from(name), each === null ? null : headerBytes(each)] as const,
    );
    const size = [value, key, ...pairs.flat()].reduce(
      (sum, each) => sum + (each?.length ?? 0) + BATCH.bytesPerField,
      0,
    );
    if (size > room) {
      batches.push([]);
      room = BATCH.bytes;
    }
    room -= size;
    // The client writes null as Kafka does, though its types have no place for it.
    batches.at(-1)?.push({ topic, key, value, headers: new Map(pairs) } as Outgoing);
  }
  return batches;
}

function messageIn({ key, value, headers }: KafkaRecord): WireMessage {
  return {
    bytes: value ?? null,
    key: key ?? undefined,
    headers: headers.map(([name, each]): Header => [String(name), each]),
  };
}
