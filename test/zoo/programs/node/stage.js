import { isObject, parse, print } from './exact-json.js';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function demand(holds, problem) {
  if (!holds) throw new Error(problem);
}

const sound = {
  parse,
  print,
  chunks: () => process.stdin,
  isBlank: (line) => line.every((byte) => byte === 32 || byte === 13 || byte === 9),
  decode: (line) => utf8.decode(line),
  validate: (message) => demand(isObject(message), 'not an object'),
  hasWork: () => true,
  write: (text) => process.stdout.write(`${text}\n`),
  record: (line, error) => ({ message: line.toString(), error: error.message }),
  unterminated: (rest) => [rest],
  start() {},
  finish() {},

  async *lines() {
    let rest = Buffer.alloc(0);
    for await (const chunk of this.chunks()) {
      rest = Buffer.concat([rest, chunk]);
      for (let end; (end = rest.indexOf(10)) >= 0; rest = rest.subarray(end + 1)) yield rest.subarray(0, end);
    }
    yield* this.unterminated(rest);
  },
  emit(message) {
    this.write(this.print(message));
  },
  fail(line, error) {
    console.error('%s', JSON.stringify(this.record(line, error)));
  },
  async outputs(line) {
    const message = this.parse(this.decode(line));
    this.validate(message);
    return this.hasWork(message) ? this.work(message) : [message];
  },
  async handle(line) {
    try {
      for (const output of await this.outputs(line)) this.emit(output);
    } catch (error) {
      this.fail(line, error);
    }
  },
  async main() {
    await this.start();
    for await (const line of this.lines()) if (!this.isBlank(line)) await this.handle(line);
    await this.finish();
  },
};

/** Lays the job, then each variant named on the command line, over the sound hooks. `super` is the layer below. */
export function run(job, variants = {}) {
  const layers = [job, ...process.argv.slice(2).map((name) => variants[name])];
  return layers.reduce((below, layer) => Object.setPrototypeOf(layer, below), sound).main();
}
