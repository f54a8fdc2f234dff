import type { Aggregation, Combine } from '../../contract/aggregates/aggregation.ts';
import { type AggregationWords, aggregationWords } from '../../contract/aggregates/aggregation-words.ts';
import type { Replacement } from './contract-schemas.ts';
import type { ContractChange, Weight } from './finding.ts';

/**
 * Changes under `aggregate`. A change that may alter the panes is breaking; one that only promises more about them
 * is an addition.
 */
export function aggregateFindings({ before, after, sides: { from, to } }: Replacement): ContractChange[] {
  const [was, is] = [before.aggregation, after.aggregation];
  // `settingFindings` already reports a change of kind.
  if (before.kind !== after.kind || (!was && !is)) return [];
  if (!was || !is) {
    const words = `${is ? to : from} says how it groups its events; ${is ? from : to} does not.`;
    return [{ weight: is ? 'added' : 'breaking', part: 'aggregate', words }];
  }
  const [old, next] = [aggregationWords(was), aggregationWords(is)];
  return (Object.keys(old) as (keyof AggregationWords)[])
    .filter((key) => old[key] !== next[key])
    .map((key) => ({
      weight: weigh(key, was, is),
      part: `aggregate.${key}`,
      words: `In ${to}: ${next[key] ?? 'not set'}. In ${from}: ${old[key] ?? 'not set'}.`,
    }));
}

function weigh(key: keyof AggregationWords, was: Aggregation, is: Aggregation): Weight {
  const isAsBefore = (part: Partial<Aggregation>): boolean =>
    aggregationWords({ ...is, ...part })[key] === aggregationWords(was)[key];
  if (key === 'tooLate') return is.tooLate === 'store' ? 'added' : 'breaking';
  if (key === 'pane') {
    const named = Object.entries(is.pane).filter(([part]) => was.pane[part as keyof typeof was.pane]);
    return isAsBefore({ pane: { key: [], ...Object.fromEntries(named) } }) ? 'added' : 'breaking';
  }
  if (key !== 'combine' || !is.combine) return 'breaking';
  if (!was.combine) return 'added';
  const within = (combine: Combine): number => ('within' in combine ? combine.within : 0);
  const isCloser = within(is.combine) < within(was.combine);
  return isCloser && isAsBefore({ combine: { ...is.combine, within: within(was.combine) } as Combine })
    ? 'added'
    : 'breaking';
}
