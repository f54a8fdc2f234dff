// Variants that have to do with reading, writing and storing, whatever the job.

// Only the edges of a chunk are decoded early: fixing the bad bytes within it would be a second fault.
const EDGES = /^[\x80-\xbf]+|[\xc0-\xff][\x80-\xbf]*$/g;
const decodeAlone = (bytes) => Buffer.from(Buffer.from(bytes, 'latin1').toString()).toString('latin1');

const faults = {
  // Greets on stdout.
  banner: { start: () => console.log('stage ready') },
  // Writes in batches of ten, and never writes the last, short one.
  'loses-last-batch': {
    batch: [],
    write(text) {
      if (this.batch.push(text) === 10) super.write(this.batch.splice(0).join('\n'));
    },
  },
  // Leaves a timer running, so it hangs once its input has ended.
  'never-exits': { start: () => void setInterval(() => {}, 60_000) },
  // Writes its last message again when it shuts down.
  'flushes-twice': {
    write(text) {
      super.write((this.last = text));
    },
    finish() {
      if (this.last) super.write(this.last);
    },
  },

  // Forgets what is left in its buffer when the input ends.
  'needs-final-newline': { unterminated: () => [] },
  // Decodes each chunk by itself, so a character that spans two is damaged.
  'decodes-each-chunk': {
    async *chunks() {
      for await (const chunk of process.stdin) {
        yield Buffer.from(chunk.toString('latin1').replace(EDGES, decodeAlone), 'latin1');
      }
    },
  },
  // Takes each chunk for a number of whole lines.
  'chunk-is-lines': {
    async *chunks() {
      for await (const chunk of process.stdin) yield Buffer.concat([chunk, Buffer.from('\n')]);
    },
  },

  // Has no catch around the parser.
  'dies-on-bad-line': {
    fail(line, error) {
      if (error instanceof SyntaxError) throw error;
      super.fail(line, error);
    },
  },
  // Logs a bad line as prose, and stores nothing.
  'only-logs-bad-line': { fail: (_, error) => console.error(`skipped a line: ${error.name}`) },
  // Reads a property that errors do not have, so the record's reason is empty.
  'error-without-reason': {
    record: (line, error) => ({ message: line.toString(), error: error.reason ?? '' }),
  },
  // Stores a bad line in two layers of handlers.
  'stores-twice': {
    fail(line, error) {
      super.fail(line, error);
      super.fail(line, error);
    },
  },
  // Takes a line that does not parse for the first half of the next.
  'joins-bad-line-to-next': {
    held: Buffer.alloc(0),
    handle(line) {
      const whole = Buffer.concat([this.held, line]);
      this.held = Buffer.alloc(0);
      return super.handle(whole);
    },
    fail(line, error) {
      if (error instanceof SyntaxError) this.held = line;
      else super.fail(line, error);
    },
    finish() {
      if (this.held.length > 0) super.fail(this.held, new Error('unfinished'));
    },
  },
};

const habits = {
  'stores-on-stdout': {
    fail(line, error) {
      this.write(JSON.stringify(this.record(line, error)));
    },
  },
  'writes-at-the-end': {
    held: [],
    write(text) {
      this.held.push(text);
    },
    finish() {
      for (const text of this.held) super.write(text);
    },
  },
  'pads-its-output': { write: (text) => process.stdout.write(`  ${text} \r\n\n`) },
};

export const plumbing = { ...faults, ...habits };
