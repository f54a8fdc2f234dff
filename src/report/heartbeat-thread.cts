// CommonJS, since a thread starts faster without the loader of ES modules, and every command pays for that start.
import fs = require('node:fs');
import threads = require('node:worker_threads');

import type { HeartbeatState } from './heartbeat.ts' with { 'resolution-mode': 'import' };

const QUIET_MS = 4000;
const LOOK_EVERY_MS = 250;
const STDERR = 2;

const { startedAt, prefix, printedAt, length, text } = threads.workerData as HeartbeatState;

setInterval(() => {
  const now = Date.now() - startedAt;
  const description = Buffer.from(text.slice(0, Atomics.load(length, 0))).toString();
  if (!description || now - Atomics.load(printedAt, 0) < QUIET_MS) return;
  Atomics.store(printedAt, 0, now);
  try {
    // A thread's own `process.stderr` goes through the main thread.
    fs.writeSync(STDERR, `${prefix}[${Math.round(now / 1000)} s] ${description}\n`);
  } catch {
    // The pipe is full or closed. Neither is a reason to end the run from here.
  }
}, LOOK_EVERY_MS);
