import { StreamWriter } from '../../src/generate/events/stream-writer.ts';
import { writeAtRandom } from '../../src/generate/events/streams.ts';
import { randomOf } from '../../src/generate/values/random.ts';
import { contractOf } from './beam.ts';
import { departureAt } from './departures.ts';

export const SHAPES = ['tumbling', 'hopping', 'session', 'global'];
export const COMBINES = ['count', 'sum', 'mean', 'min', 'max', 'list', 'top', 'top-sum', 'top-by'];

const TURNS = ['tumbling', 'hopping', 'session', 'tumbling', 'hopping', 'session', 'session', 'global'];
const STREAMS_EACH = 7;
const EVENTS = 20;

function specOf(shape, combine, random) {
  // In short windows, many events fall on an edge.
  const scale = random.pick([1, 1, 1000]);
  const span = random.pick([4, 6, 10]) * scale;
  const count = random.pick([1, 2, 3]);
  const common = { combine, discards: random.chance(0.5) };
  if (shape === 'global') return { ...common, ...random.pick([{}, { early: count }]) };
  const offset = random.pick([0, 1, 3]) * scale;
  return {
    ...common,
    ...{
      tumbling: { size: span, offset },
      // The last leaves gaps between the windows.
      hopping: { size: span, every: random.pick([span / 2, 3 * scale, 3 * scale, span + scale]), offset },
      session: { gap: span },
    }[shape],
    ...random.pick([{}, { delay: random.pick([0, 2 * scale, span]) }]),
    lateness: random.pick([0, 0, scale, span, span, 2 * span, 'forever']),
    ...random.pick([
      {},
      {},
      { early: count },
      { late: 2 },
      { early: count, late: random.pick([2, 3]) },
      { early: count, late: count, onTime: false },
    ]),
  };
}

/** Several streams for each contract. `leftOut` has the reason for each event that was taken out of one. */
export function generatedCases(seed, contracts) {
  const random = randomOf(seed);
  return Array.from({ length: contracts }).flatMap((_, turn) => {
    const shape = TURNS[turn % TURNS.length];
    const spec = specOf(shape, COMBINES[turn % COMBINES.length], random);
    const contract = contractOf(spec);
    const writer = new StreamWriter(contract, seed + turn);
    return Array.from({ length: STREAMS_EACH }, () => {
      const { origin, span } = writer;
      writeAtRandom(writer, random.pick([origin, -8n * span, -origin]), EVENTS);
      const [messages, leftOut] = [[], []];
      for (const message of writer.take()) {
        const why = departureAt(contract, [...messages, message]);
        if (why) leftOut.push(why);
        else messages.push(message);
      }
      return { shape, spec, contract, messages, leftOut };
    });
  });
}
