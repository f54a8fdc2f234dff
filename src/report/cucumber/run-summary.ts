import type { Envelope } from '@cucumber/messages';
import type { Shard } from '../../core/shard.ts';
import type { RunOrigin } from '../run-origin.ts';
import type { StoredLaw } from './law-shards.ts';

const MEDIA_TYPE = 'application/vnd.stagecheck.run+json';

/** Which part of a suite or a check a run was to perform. */
export interface RunScope {
  /** Absent for `test`. */
  command?: 'check' | 'replay';
  /** A run of `test` that is not sharded is shard 1 of 1. */
  shard: Shard;
  /** The `file:line` of each selected scenario, or the name of each law, those of the other shards included. */
  selection: string[];
  /** The commands of the stages, and the files of traffic with their sizes. */
  inputs?: string[];
  /** The `--stage` options. */
  swaps: string[];
  /** Absent in the files of earlier versions. */
  seed?: number;
  /** Whether the report tells findings on extreme values in one line each. */
  foldsExtremes?: boolean;
}

/** What `merge` needs to know of a run, and Cucumber's messages do not say. */
export interface RunSummary {
  /** Only a shard, or a run of `test` that got as far as selecting its scenarios, has one. */
  scope?: RunScope;
  /** What went wrong outside any scenario. */
  errors: string[];
  /** Whether the runner saw every step and hook succeed. */
  success: boolean;
  /** Absent in the files of earlier versions. */
  origin?: RunOrigin;
  laws?: StoredLaw[];
  /** What a shard of `check` saved for `docs`, with the fingerprints of the files that it ran on. */
  saved?: unknown[];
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
