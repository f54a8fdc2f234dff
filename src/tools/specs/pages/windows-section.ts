import { type AggregationWords, aggregationWords } from '../../../contract/aggregates/aggregation-words.ts';
import type { Contract } from '../../../contract/contract.ts';
import type { Block, Text } from '../../../report/html/content.ts';

const LABELS: Record<keyof AggregationWords, string> = {
  key: 'Groups',
  time: 'Event time',
  window: 'Windows',
  watermark: 'Watermark',
  lateness: 'Late events count',
  tooLate: 'Events that come too late are',
  triggers: 'A pane comes',
  panes: 'Each pane is of',
  combine: 'Result',
  pane: 'In an output',
};

export function windowsSection({ aggregation }: Contract): Block[] {
  if (!aggregation) return [];
  const facts = Object.entries(aggregationWords(aggregation)).flatMap(([key, words]): [string, Text][] =>
    words ? [[LABELS[key as keyof AggregationWords], words]] : [],
  );
  return [{ heading: 'Windows' }, { facts }];
}
