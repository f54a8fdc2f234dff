import type { Envelope } from '@cucumber/messages';

const MEDIA_TYPE = 'application/vnd.stagecheck.run+json';

/** Which part of a suite a run was to perform. */
export interface RunScope {
  /** Counted from 1. A run that is not sharded is shard 1 of 1. */
  shard: { index: number; total: number };
  /** The `file:line` of each selected scenario, those of the other shards included. */
  selection: string[];
  /** The `--stage` options. */
  swaps: string[];
  /** Absent in the files of earlier versions. */
  seed?: number;
}

/** What `merge` needs to know of a run, and Cucumber's messages do not say. */
export interface RunSummary {
  /** Only a run of `test` that got as far as selecting its scenarios has one. */
  scope?: RunScope;
  /** What went wrong outside any scenario. */
  errors: string[];
  /** Whether the runner saw every step and hook succeed. */
  success: boolean;
}

/** The summary travels among the messages as an attachment that belongs to no scenario. */
export function summaryEnvelope(summary: RunSummary): Envelope {
  const attachment = { mediaType: MEDIA_TYPE, contentEncoding: 'IDENTITY', body: JSON.stringify(summary) };
  return { attachment } as Envelope;
}

export function summaryIn({ attachment }: Envelope): RunSummary | undefined {
  if (attachment?.mediaType !== MEDIA_TYPE) return undefined;
  const summary: RunSummary = JSON.parse(attachment.body);
  if (!Array.isArray(summary.errors)) throw new Error('it is no summary of a run');
  return summary;
}
