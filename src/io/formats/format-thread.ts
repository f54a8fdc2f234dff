import { join } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { pluginRoots } from '../../plugins/load.ts';
import type { FormatDefinition } from './format.ts';
import type { Call } from './format-call.ts';
import { FormatError } from './format-error.ts';

export interface ThreadData {
  name: string;
  roots: string[];
  port: MessagePort;
  /** Set to 1 once an answer is on the port. */
  answered: Int32Array;
}

/** `refusal` is the message of a `FormatError`, and `failure` that of any other error. */
export interface Answer {
  bytes?: Uint8Array;
  refusal?: string;
  failure?: string;
}

const START_MS = 60_000;
const CALL_MS = 10_000;
const MOST_CACHED_BYTES = 32 * 2 ** 20;

let blockedMs = 0;

/** A clock that stops while we block on a format, since that time must not count against a stage. */
export function nowLessFormats(): number {
  return performance.now() - blockedMs;
}

/**
 * Runs an asynchronous format in a thread of its own, and blocks until each call is answered. Generation and shrinking
 * can then ask what it carries, and no message can overtake another, or the end of its stream.
 */
export class FormatThread {
  private readonly channel = new MessageChannel();
  private readonly answered = new Int32Array(new SharedArrayBuffer(4));
  /** The laws send the same messages many times. */
  private readonly cache = new Map<string, Answer>();
  private cachedBytes = 0;
  private failure?: string;

  constructor(private readonly definition: FormatDefinition) {
    const { port2: port } = this.channel;
    const workerData: ThreadData = {
      name: definition.name,
      roots: pluginRoots(),
      port,
      answered: this.answered,
    };
    new Worker(join(PACKAGE_ROOT, 'dist/src/io/formats/format-worker.js'), {
      workerData,
      execArgv: [],
      transferList: [port],
    }).unref();
    this.awaitAnswer(START_MS);
  }

  call(call: Call): Buffer {
    const parts = [call.header ?? [], call.bytes].map((each) => Buffer.from(each).toString('latin1'));
    const key = JSON.stringify([call.method, call.argument, call.fields, parts]);
    const { bytes, refusal } = this.cache.get(key) ?? this.remember(key, this.ask(call));
    if (!bytes) throw new FormatError(refusal as string);
    return Buffer.from(bytes);
  }

  private ask(call: Call): Answer {
    // After a time-out, a late answer would be taken for that of the next call.
    if (this.failure !== undefined) throw new Error(this.failure);
    // A copy, since a view would take all the memory behind it along.
    this.channel.port1.postMessage({
      ...call,
      bytes: new Uint8Array(call.bytes),
      header: call.header && new Uint8Array(call.header),
    });
    return this.awaitAnswer(this.definition.timeoutMs ?? CALL_MS);
  }

  private awaitAnswer(ms: number): Answer {
    const began = performance.now();
    // Loop, since a late notification for the previous answer may end the wait too soon.
    while (Atomics.wait(this.answered, 0, 0, began + ms - performance.now()) === 'ok');
    blockedMs += performance.now() - began;
    Atomics.store(this.answered, 0, 0);
    const answer: Answer = receiveMessageOnPort(this.channel.port1)?.message ?? {
      failure: `it gave no answer in ${ms / 1000} s`,
    };
    this.failure = answer.failure;
    if (this.failure !== undefined) throw new Error(this.failure);
    return answer;
  }

  private remember(key: string, answer: Answer): Answer {
    this.cachedBytes += key.length + (answer.bytes?.length ?? 0);
    if (this.cachedBytes > MOST_CACHED_BYTES) {
      this.cache.clear();
      this.cachedBytes = 0;
    }
    this.cache.set(key, answer);
    return answer;
  }
}
