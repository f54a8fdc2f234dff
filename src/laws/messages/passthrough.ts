import { mayWriteAll } from '../../contract/contract.ts';
import { passesAny } from '../../contract/ports/envelope.ts';
import { skipped } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { traceableOr } from '../conditions.ts';
import { judgeFromBaseline } from './from-baseline.ts';

export const passthrough = defineLaw({
  name: 'passthrough',
  about: `
    All that lies outside \`writes\` comes out as it went in, unknown fields at any depth included. A message outside
    \`when\` comes out whole. Each pointer in \`carries\` holds the value of its source.

    Sameness is by JSON value: key order, white space and escapes never matter. An integer keeps every digit. Any other
    number keeps its value as a double, or every digit with \`numbers: exact\`. \`volatile\` fields are not compared.

    From JSON to JSON, an integer below 2^53 does not come out as \`1071.0\` or \`1e3\`, unless a schema gives its field
    the type \`number\`. Waive \`integer-spelling\` to allow that.`,
  isWaivableAtPointer: true,
  applies: traceableOr('a pane is built anew, and its key and result are judged under "windows"'),
  title: 'What the stage does not write is left alone',
  sentence: 'everything that the stage does not write passes through',
  async judge(session, { valid }) {
    const { envelope, inapplicable = {} } = session.contract;
    const unchecked = [inapplicable.keys, inapplicable.headers, inapplicable.properties]
      .filter(Boolean)
      .join(', and ');
    const note = unchecked ? `Not all that "passes" names was checked: ${unchecked}.` : undefined;
    if (mayWriteAll(session.contract) && !passesAny(envelope))
      return { ...skipped('the contract lets the stage write the whole message'), note };
    const verdict = await judgeFromBaseline(session, 'passthrough', valid);
    // A filter or an expand may drop messages, but one outside "when" must pass through, so its loss breaks this law
    // too.
    const dropped = (await baselineOf(session, valid)).faults
      .filter(({ kind }) => kind === 'dropped-outside-when')
      .map((fault) => ({ ...fault, law: 'passthrough', sameAs: 'no-loss' }));
    return { ...verdict, faults: [...verdict.faults, ...dropped], note };
  },
});
