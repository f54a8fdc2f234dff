import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { demand, run } from './stage.js';

class Outage extends Error {}

async function call(method, path, headers) {
  const response = await new Promise((resolve, reject) => {
    request(process.env.ATLAS_URL + path, { method, headers }, resolve)
      .on('error', reject)
      .end();
  });
  if (response.statusCode === 200) return json(response);
  response.resume();
  throw new Outage(`the atlas answered ${response.statusCode}`);
}

const geo = {
  attempts: 3,
  pause() {},
  hasWork: (visit) => 'ip' in visit,
  validate(visit) {
    super.validate(visit);
    demand(!('ip' in visit) || (typeof visit.ip === 'string' && /^\d[\d.]{6,14}$/.test(visit.ip)), 'bad ip');
  },
  ask(ip) {
    return call('GET', `/places/${ip}`, this.headers);
  },
  async locate(ip) {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.ask(ip);
      } catch (error) {
        if (attempt >= this.attempts) throw error;
        await this.pause(attempt);
      }
    }
  },
  async work(visit) {
    visit.place = await this.locate(visit.ip);
    return [visit];
  },
};

/** A variant that does something else with a message after its last try. */
const afterLastTry = (act) => ({
  fail(line, error) {
    const store = () => super.fail(line, error);
    if (error instanceof Outage) act({ store, pass: () => this.write(line) });
    else store();
  },
});

const faults = {
  // Counts three retries, where the contract counts three tries in all.
  'one-try-too-many': { attempts: 4 },
  // Gives up at the first failure.
  'never-retries': { attempts: 1 },
  // Never gives up, so it hangs while the atlas is down.
  'retries-for-ever': { attempts: Infinity, pause: () => sleep(20) },
  // Falls out of its retry loop and says nothing.
  'silent-after-last-try': afterLastTry(() => {}),
  // Stores the message, then passes it on as well.
  'stores-and-passes': afterLastTry(({ store, pass }) => [store(), pass()]),
  // Lets the last failure go uncaught.
  'dies-after-last-try': afterLastTry(() => process.exit(1)),
  // Writes a record for each failed try, also when the next succeeds.
  'stores-each-try': {
    handle(line) {
      this.line = line;
      return super.handle(line);
    },
    pause() {
      this.fail(this.line, new Outage('the atlas failed'));
    },
  },
  // Its count of failures is never set back, so all messages share the retries of one.
  'shared-retry-count': {
    failures: 0,
    attempts: Infinity,
    pause() {
      if (++this.failures >= 3) throw new Outage('too many failures');
    },
  },
  // After one message has used up its tries, it never calls the atlas again.
  'breaker-never-closes': {
    locate(ip) {
      if (this.broken) throw this.broken;
      return super.locate(ip).catch((error) => Promise.reject((this.broken = error)));
    },
  },
  // Stores the visit without the address that it took out for the call.
  'stores-altered-message': {
    record(line, error) {
      if (!(error instanceof Outage)) return super.record(line, error);
      const { ip: _, ...rest } = this.parse(line.toString());
      return super.record(this.print(rest), error);
    },
  },
  // Stops at a bad line as its policy says, but with the status of success.
  'calls-bad-line-success': {
    fail(line, error) {
      super.fail(line, error);
      if (!(error instanceof Outage)) process.exitCode = 0;
    },
  },
  // A visit with no address gets the place of the one before.
  'stale-place': {
    hasWork: () => true,
    async work(visit) {
      if ('ip' in visit) this.place = await this.locate(visit.ip);
      return [this.place ? { ...visit, place: this.place } : visit];
    },
  },
  // Writes each visit when its answer arrives. That is a fault only where order is promised.
  unordered: {
    running: new Set(),
    async handle(line) {
      const task = super.handle(line).then(() => this.running.delete(task));
      if (this.running.add(task).size >= 8) await Promise.race(this.running);
    },
  },
};

const habits = {
  'backs-off': { pause: (attempt) => sleep(2 ** attempt) },
  caches: {
    places: new Map(),
    async locate(ip) {
      if (!this.places.has(ip)) this.places.set(ip, await super.locate(ip));
      return this.places.get(ip);
    },
  },
  // Has eight calls under way at once, and writes in the order of arrival.
  parallel: {
    queue: [],
    async handle(line) {
      const settled = Promise.allSettled([this.outputs(line), this.queue.at(-1)]);
      const written = settled.then(([{ value, reason }]) =>
        value ? this.emit(value[0]) : this.fail(line, reason),
      );
      if (this.queue.push(written) >= 8) await this.queue.shift();
    },
  },
  'signs-in': {
    async start() {
      this.headers = { authorization: `Bearer ${(await call('POST', '/token')).token}` };
    },
  },
  // Asks for a token for each visit, and only once: that route is spared.
  'signs-in-each-time': {
    async locate(ip) {
      this.headers = { authorization: `Bearer ${(await call('POST', '/token')).token}` };
      return super.locate(ip);
    },
  },
  drops: { attempts: 2, fail() {} },
  passes: { fail: (line) => process.stdout.write(Buffer.concat([line, Buffer.from('\n')])) },
  exits: {
    fail(_, error) {
      this.failed = true;
      process.exitCode = 1;
      console.error(`stopping: ${error.name}`);
    },
    async *lines() {
      for await (const line of super.lines()) {
        yield line;
        if (this.failed) return;
      }
    },
  },
  'dead-letters': { fail: (line) => process.stderr.write(Buffer.concat([line, Buffer.from('\n')])) },
};

await run(geo, { ...faults, ...habits });
