import type { Nanos } from '../../contract/aggregates/aggregation.ts';
import { earlier } from '../../judge/windows/event-time.ts';
import type { StreamWriter } from './stream-writer.ts';

/** Writes the events of one window. Each call of `at` gives another time in it. */
type Crowd = (writer: StreamWriter, at: () => Nanos) => void;

const MOST = { top: 100, early: 100 };
/** As large as a schema allows. Five of them overflow a 32-bit integer, or lose digits in a 32-bit float or in print. */
const LARGE_AMOUNTS = [2 ** 31 - 1, 999_999_999, 9_999_999, 999_999.25, 99_999.25, 9998.25, 9999];
/** Times 100, each is just under a whole number as a double. */
const PRICES = [19.99, 0.29, 0.57];

function topSize({ contract }: StreamWriter): number {
  const { combine } = contract.aggregation;
  return Math.min(combine?.op === 'top' ? combine.size : 3, MOST.top);
}

const longRun: Crowd = (writer, at) => {
  const early = Math.min(writer.contract.aggregation.triggers.early ?? 0, MOST.early);
  for (let left = 6 * topSize(writer) + 3 * early; left > 0; left--) writer.event(at(), 0);
};

const everyKey: Crowd = (writer, at) => {
  const { keys, oddKeys } = writer.maker;
  for (const key of keys) for (let left = writer.random.below(4); left >= 0; left--) writer.event(at(), key);
  for (const key of oddKeys) writer.event(at(), key);
};

const ties: Crowd = (writer, at) => {
  for (let item = 0; item < topSize(writer) + 2; item++) writer.event(at(), 0, { item, amount: 7 });
};

/** Amounts and counts that sort in another order when compared as text. */
const ninesAndTens: Crowd = (writer, at) => {
  for (const amount of [9, 10, 100])
    for (let left = Math.min(amount, 10); left > 0; left--) writer.event(at(), 1, { amount, item: amount });
};

const twins: Crowd = (writer, at) => {
  const event = writer.make(at(), 0);
  if (event) writer.messages.push(event, writer.maker.twinOf(event));
};

function ofAmounts(...amounts: (number | number[])[]): Crowd {
  return (writer, at) => {
    for (const amount of amounts) writer.event(at(), 0, { amount, item: 0 });
  };
}

const CROWDS = [
  longRun,
  everyKey,
  ties,
  ninesAndTens,
  twins,
  ofAmounts(0),
  ofAmounts(-5, -2, -30),
  ofAmounts(...PRICES),
  ofAmounts(...Array(5).fill(LARGE_AMOUNTS)),
];

/** Writes the events that test the combine function and the keys, each group in its own window. */
export function writeCrowds(writer: StreamWriter, start: Nanos): void {
  const { span, hop } = writer;
  for (const [turn, crowd] of CROWDS.entries()) {
    const from = writer.startOf(start + BigInt(turn) * 2n * (span + hop));
    crowd(writer, () => from + writer.within(earlier(span, hop)));
  }
}
