// Replay of Avro as one writes it by hand: avsc's decoder and a deep comparison. node avro-replay.js FILE COMMAND
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import avsc from 'avsc';

const [traffic, command] = process.argv.slice(2);
const stage = spawn(command, { shell: true, stdio: ['pipe', 'pipe', 'inherit'] });
const pending = new Map();
let failures = 0;

const source = createReadStream(traffic);
// As plain data, since each decoder makes classes of its own.
const plain = ({ customer, items, ...rest }) => ({
  ...rest,
  customer: { ...customer },
  items: items.map((item) => ({ ...item })),
});
// An output may be decoded before its input is.
function meet(message) {
  const other = pending.get(message.id);
  if (!other) return pending.set(message.id, message);
  if (!isDeepStrictEqual(plain(message), plain(other))) failures++;
  pending.delete(message.id);
}

const decoders = [source, stage.stdout].map((stream) =>
  stream.pipe(new avsc.streams.BlockDecoder()).on('data', meet),
);
source.pipe(stage.stdin);
await Promise.all(decoders.map((decoder) => once(decoder, 'end')));
process.exit(failures + pending.size === 0 ? 0 : 1);
