import { carriedBy } from '../../core/script/along-edges.ts';
import { statusOf } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { judgeFromBaseline } from './from-baseline.ts';

export const conforms = defineLaw({
  name: 'conforms',
  about: `
    For valid input, every line that comes out is JSON and fits \`output\`. Blank lines are not messages. Each named
    output fits its own schema. In a pipeline, what passes along each edge also fits the edge's schema and its consumer's input.
    Where the transport has them, an output's headers fit \`outputHeaders\`, and its key is the field at \`outputKey\`.

    No string holds half of a surrogate pair, unless one went in. A field of type \`integer\` is not written as \`1071.0\`
    or \`1e3\`, unless the input had such a number; waive \`integer-spelling\` to allow that.

    An output that only fails to fit because a field was damaged on its way through is told under \`passthrough\`.`,
  isWaivableAtPointer: true,
  title: 'Outputs fit the output schema',
  sentence: 'every output fits the contract',
  async judge(session, { valid }) {
    const verdict = await judgeFromBaseline(session, 'conforms', valid);
    const { history } = await baselineOf(session, valid);
    const { edges } = session.subject;
    const idle = edges.filter((_, number) => carriedBy(history, edges, [number]).length === 0);
    if (statusOf(verdict) !== 'held') return verdict;
    const names = idle.map(({ name }) => `"${name}"`).join(', ');
    const { inapplicable = {} } = session.contract;
    const notes = [
      ...(idle.length > 0 ? [`Nothing passed along ${names}, so nothing was checked there.`] : []),
      ...(inapplicable.outputKey ? [`The key was not checked: ${inapplicable.outputKey}.`] : []),
      ...(inapplicable.outputHeaders ? [`The headers were not checked: ${inapplicable.outputHeaders}.`] : []),
    ];
    return notes.length > 0 ? { ...verdict, note: notes.join(' ') } : verdict;
  },
});
