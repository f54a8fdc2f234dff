// The other end of a `FormatThread`. It loads the plugins again, since functions cannot be sent to a thread.
import { workerData } from 'node:worker_threads';
import { registered } from '../../core/plugin-registry.ts';
import { loadPlugins } from '../../plugins/load.ts';
import type { FormatDefinition } from './format.ts';
import { type Call, callFormat, resultOf } from './format-call.ts';
import { isFormatError } from './format-error.ts';
import type { Answer, ThreadData } from './format-thread.ts';

const { name, roots, port, answered } = workerData as ThreadData;

function reply(answer: Answer): void {
  port.postMessage(answer);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

function fail(error: unknown): void {
  reply({ failure: (error as Error | undefined)?.message ?? String(error) });
}

async function answer(definition: FormatDefinition, call: Call): Promise<Answer> {
  try {
    return { bytes: new Uint8Array(resultOf(call, await callFormat(definition, call))) };
  } catch (error) {
    if (isFormatError(error)) return { refusal: error.message };
    throw error;
  }
}

async function serve(): Promise<void> {
  for (const root of roots) await loadPlugins(root);
  const definition = registered<FormatDefinition>('format').find((each) => each.name === name);
  if (!definition) throw new Error('an asynchronous format must be defined in a file under plugins/');
  port.on('message', (call: Call) => answer(definition, call).then(reply, fail));
  reply({});
}

process.on('uncaughtException', fail);
serve().catch(fail);
