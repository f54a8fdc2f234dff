import type * as Kafka from '@platformatic/kafka';
import { SetupError } from '../../../contract/files/setup-error.ts';

/** Java's client writes snappy in blocks, each with its length, after these bytes and two version numbers. */
const XERIAL = { magic: Buffer.from('\x82SNAPPY\0', 'latin1'), firstBlock: 16 };

const adapted = new WeakSet<object>();

/** Version 1 of the client reads only unframed snappy. Its table of codecs is the one place to say otherwise. */
export function adaptCodecs({ compressionsAlgorithms: codecs }: typeof Kafka): void {
  if (adapted.has(codecs)) return;
  adapted.add(codecs);
  const { snappy, zstd } = codecs;
  const decompressBlock = snappy.decompressSync;
  Object.assign(snappy, {
    decompressSync: (data: Buffer) => Buffer.concat(snappyBlocks(data).map((each) => decompressBlock(each))),
  });
  if (!zstd.available) Object.assign(zstd, { decompressSync: refuseZstd });
}

function snappyBlocks(data: Buffer): Buffer[] {
  if (!data.subarray(0, XERIAL.magic.length).equals(XERIAL.magic)) return [data];
  const blocks: Buffer[] = [];
  for (let at = XERIAL.firstBlock; at < data.length; ) {
    const end = at + 4 + data.readUInt32BE(at);
    blocks.push(data.subarray(at + 4, end));
    at = end;
  }
  return blocks;
}

function refuseZstd(): never {
  throw new SetupError(
    `a Kafka topic holds messages compressed with zstd, which Node ${process.versions.node} cannot read`,
    "Run stagecheck on Node 22.15 or later, or set the producer's compression.type to lz4, snappy or gzip.",
  );
}
