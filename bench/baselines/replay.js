// Replay as one writes it by hand: readline, JSON.parse, ajv and a deep comparison. node replay.js TRAFFIC COMMAND
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

const [traffic, command] = process.argv.slice(2);
const validate = addFormats(new Ajv()).compile(
  JSON.parse(readFileSync('contracts/order.schema.json', 'utf8')),
);
const stage = spawn(command, { shell: true, stdio: ['pipe', 'pipe', 'inherit'] });
const pending = new Map();
let failures = 0;

const source = createReadStream(traffic);
createInterface({ input: source }).on('line', (line) => {
  const message = JSON.parse(line);
  pending.set(message.id, message);
});
source.pipe(stage.stdin);

const outputs = createInterface({ input: stage.stdout }).on('line', (line) => {
  const output = JSON.parse(line);
  const { total: _, ...rest } = output;
  if (!validate(output) || !isDeepStrictEqual(rest, pending.get(output.id))) failures++;
  pending.delete(output.id);
});
await once(outputs, 'close');
process.exit(failures + pending.size === 0 ? 0 : 1);
