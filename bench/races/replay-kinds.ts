// `replay` of traffic that is unlike the orders of the group `replay`. The stage adds a field, and writes as Python does.
import { randomOf } from '../../src/generate/values/random.ts';
import { asPython, replayRace } from '../replaying.ts';

const random = randomOf(1);
const some = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const object = (properties) => ({ type: 'object', properties });
const [INTEGER, TEXT] = [{ type: 'integer' }, { type: 'string' }];
const NAMES = some(40, (at) => `field${at}`);
const note = (id) => ({ id, user: { id: id % 977, name: `User ${id}` }, note: 'x'.repeat(200) });

const KINDS = {
  '50 bytes each': [
    (id) => ({ id, at: 1_700_000_000 + id, level: (id % 9973) / 100, state: 'on' }),
    object({ at: INTEGER, level: { type: 'number' }, state: { enum: ['on', 'off'] } }),
  ],
  '128 floats each': [
    (id) => ({ id, vector: some(128, (at) => Math.abs(Math.sin(id * 128 + at))) }),
    object({ vector: { type: 'array', items: { type: 'number', minimum: 0 } } }),
  ],
  'any subset of 40 fields': [
    (id) => ({
      id,
      ...Object.fromEntries(NAMES.filter(() => random.pick([0, 1])).map((name) => [name, name])),
    }),
    object(Object.fromEntries(NAMES.map((name) => [name, TEXT]))),
  ],
  'keys that are data': [
    (id) => ({ id, by: Object.fromEntries(some(10, (at) => [`user${id * 10 + at}`, { count: at }])) }),
    object({ by: { additionalProperties: object({ count: INTEGER }) } }),
  ],
  '3 MB each': [(id) => ({ id, rows: some(120_000, (at) => ({ a: at, b: `row ${at}` })) }), object({})],
  'long text': [
    (id) => ({ ...note(id), body: `Zoë said "${id}".\n`.repeat(100) }),
    object({ body: { ...TEXT, maxLength: 9000 } }),
  ],
};

export function* races() {
  for (const [name, [messageAt, schema]] of Object.entries(KINDS))
    yield* replayRace(name, {
      messages: () => messageAt,
      schema,
      contract: { reads: [] },
      answer: (value) => asPython({ ...value, total: 1 }),
      megabytes: 100,
    });
}
