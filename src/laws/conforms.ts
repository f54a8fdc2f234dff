import { statusOf } from '../checks/verdict.ts';
import { defineLaw } from '../engine/law.ts';
import { carriedBy } from '../script/along-edges.ts';
import { judgeFromSurvey } from './from-survey.ts';
import { survey } from './survey.ts';

export const conforms = defineLaw({
  name: 'conforms',
  about: `
    For valid input, every line that comes out is JSON and fits \`output\`. Blank lines are not messages. Each named
    output fits its own schema. In a pipeline, what passes along each edge also fits the edge's schema and its consumer's input.

    An output that only fails to fit because a field was damaged on its way through is told under \`passthrough\`.`,
  isWaivableAtPointer: true,
  title: 'Outputs fit the output schema',
  sentence: 'every output fits the contract',
  async judge(lab, { valid }) {
    const verdict = await judgeFromSurvey(lab, 'conforms', valid);
    const { history } = await survey(lab, valid);
    const { edges } = lab.subject;
    const idle = edges.filter((_, number) => carriedBy(history, edges, [number]).length === 0);
    if (statusOf(verdict) !== 'held' || idle.length === 0) return verdict;
    const names = idle.map(({ name }) => `"${name}"`).join(', ');
    return { ...verdict, note: `Nothing passed along ${names}, so nothing was checked there.` };
  },
});
