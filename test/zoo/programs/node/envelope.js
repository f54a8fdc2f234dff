import { randomUUID } from 'node:crypto';
import { isNumber } from './exact-json.js';
import { demand, run } from './stage.js';

const envelope = {
  key: (post) => post.id,
  meta: () => ({ received_at: new Date().toISOString(), trace: randomUUID() }),
  work(post) {
    demand(isNumber(post.id), 'no id');
    return [{ key: this.key(post), payload: post, meta: this.meta() }];
  },
};

await run(envelope, {
  // The carried id goes through a double, and loses its lowest digits past 2^53.
  'rounds-key': { key: (post) => Number(post.id) },
  // The timestamp is in the form of a mail header, which is no date-time.
  'http-date': {
    meta() {
      return { ...super.meta(), received_at: new Date().toUTCString() };
    },
  },
  // Adds its process id, which the contract does not list as volatile.
  'adds-pid': {
    meta() {
      return { ...super.meta(), worker: process.pid };
    },
  },
});
