// A run that has printed nothing for a few seconds says on stderr what it is doing. A thread of its own does the
// telling, so that the line also comes while the main thread computes or waits for a program.

import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { PACKAGE_ROOT } from '../contract/files/package-root.ts';
import { CLEAR_LINE, printable } from '../contract/files/terminal-text.ts';
import { watchActivity } from '../core/activity.ts';

/** The memory that the two threads share. Times are in milliseconds since `startedAt`. */
export interface HeartbeatState {
  startedAt: number;
  prefix: string;
  printedAt: Int32Array;
  /** How many bytes of `text` count. With 0, nothing is printed. */
  length: Int32Array;
  text: Uint8Array;
}

const MOST_BYTES = 400;
const printedAt = new Int32Array(new SharedArrayBuffer(4));

export function startHeartbeat(): void {
  const state: HeartbeatState = {
    startedAt: performance.timeOrigin,
    // A progress bar may be on the line.
    prefix: process.stderr.isTTY ? CLEAR_LINE : '',
    printedAt,
    length: new Int32Array(new SharedArrayBuffer(4)),
    text: new Uint8Array(new SharedArrayBuffer(MOST_BYTES)),
  };
  const encoder = new TextEncoder();
  watchActivity((description = '') => {
    Atomics.store(state.length, 0, 0);
    Atomics.store(state.length, 0, encoder.encodeInto(printable(description), state.text).written);
  });
  const script = join(PACKAGE_ROOT, 'dist/src/report/heartbeat-thread.cjs');
  // With an empty environment, the thread loads nothing that NODE_OPTIONS names.
  new Worker(script, { workerData: state, execArgv: [], env: {} }).unref();
}

/** Puts off the next line, since the reader has just seen a sign of life. */
export function notePrinted(): void {
  Atomics.store(printedAt, 0, performance.now());
}
