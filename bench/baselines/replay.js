// Replay as one writes it by hand: readline, JSON.parse, ajv and a deep comparison.
// node replay.js TRAFFIC SCHEMA COMMAND [STATUS_THAT_IS_DROPPED]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

const [traffic, schema, command, dropped] = process.argv.slice(2);
const validate = addFormats(new Ajv({ strict: false })).compile(JSON.parse(readFileSync(schema, 'utf8')));
const stage = spawn(command, { shell: true, stdio: ['pipe', 'pipe', 'inherit'] });
const idOf = (message) => message.sender?.id ?? message.id;
const pending = new Map();
let failures = 0;

const source = createReadStream(traffic);
createInterface({ input: source }).on('line', (line) => {
  const message = JSON.parse(line);
  if (!dropped || message.status !== dropped) pending.set(idOf(message), message);
});
source.pipe(stage.stdin);

const outputs = createInterface({ input: stage.stdout }).on('line', (line) => {
  if (line === '') return;
  const output = JSON.parse(line);
  const { total: _, ...rest } = output;
  if (!validate(output) || !isDeepStrictEqual(rest, pending.get(idOf(output)))) failures++;
  pending.delete(idOf(output));
});
await once(outputs, 'close');
process.exit(failures + pending.size === 0 ? 0 : 1);
