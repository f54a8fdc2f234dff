// Runs a `module:` stage. A module with a default export is called with each message; any other is a program.
import { pathToFileURL } from 'node:url';
import { errorRecord } from '../../contract/ports/error-record.ts';
import { LineSplitter } from '../../core/json/lines.ts';
import { fromNative, type NativeJson, toNative } from '../../core/json/native.ts';
import type { Path } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { messageFromBytes } from '../../core/message.ts';

type Handler = (message: NativeJson) => unknown;

const shape = JSON.parse(process.env.STAGECHECK_ERRORS ?? '{}') as { original?: Path; reason?: Path };

async function handle(handler: Handler, line: Buffer): Promise<void> {
  const { value, problem } = messageFromBytes(line);
  try {
    if (value === undefined) throw new Error(`not JSON: ${problem}`);
    const result = await handler(toNative(value));
    const outputs = Array.isArray(result) ? result : result === undefined || result === null ? [] : [result];
    for (const output of outputs) process.stdout.write(`${stringifyJson(fromNative(output))}\n`);
  } catch (error) {
    process.stderr.write(`${errorRecord(shape, line, String(error))}\n`);
  }
}

// The module sees itself as the program, so that its own "am I main?" test holds.
process.argv.splice(1, 1);
const loaded = (await import(pathToFileURL(process.argv[1] as string).href)) as {
  default?: { default?: unknown };
};
// A module that tsx compiled to CommonJS has its default export one level down.
const handler = loaded.default?.default ?? loaded.default;

if (typeof handler === 'function') {
  if (process.env.STAGECHECK_FORMAT)
    throw new Error('A function is given JSON values, so it takes no "format".');
  const splitter = new LineSplitter();
  for await (const chunk of process.stdin) {
    for (const line of splitter.push(chunk as Buffer)) await handle(handler as Handler, line);
  }
  for (const line of splitter.flush()) await handle(handler as Handler, line);
}
