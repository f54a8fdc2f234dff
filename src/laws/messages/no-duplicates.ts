import { defineLaw } from '../../engine/law.ts';
import { traceableOr } from '../conditions.ts';
import { judgeFromBaseline } from './from-baseline.ts';
import { orderFaults } from './order-dependence.ts';

export const noDuplicates = defineLaw({
  name: 'no-duplicates',
  about: `
    No message yields more than it should: one output for a \`map\` or a \`filter\`, and for an \`expand\` what it yields
    when it is sent alone. Nothing comes out that belongs to no message, \`control\` messages aside.`,
  applies: traceableOr('a pane too many, or an event counted twice, is a fault under "windows"'),
  title: 'No message comes out too often',
  sentence: 'no message is duplicated',
  async judge(session, { valid }) {
    const verdict = await judgeFromBaseline(session, 'no-duplicates', valid);
    if (session.contract.kind !== 'expand' || session.contract.stateful) return verdict;
    // An expand may yield any number, so the measure is what each message yields alone.
    const repeats = (await orderFaults(session, valid)).filter(({ law }) => law === 'no-duplicates');
    return { ...verdict, faults: [...verdict.faults, ...repeats] };
  },
});
