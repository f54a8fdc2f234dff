import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runsFolder, writeRunFile } from '../../../contract/files/run-files.ts';
import { type FieldStrength, isFieldStrength } from '../../../core/strength.ts';
import { isTimeline, type Timeline } from '../../../core/timeline.ts';
import type { AcceptedRecord } from '../../../report/accepted-text.ts';
import type { FaultDescription } from '../../../report/fault-text.ts';
import type { Status } from '../../../report/results.ts';
import type { Basis } from './fingerprints.ts';

const VERSION = 1;
const STATUSES: unknown[] = ['passed', 'failed', 'skipped', 'error'] satisfies Status[];

/** The result of one law or scenario, on one stage or line-up of stages. Paths are relative to the project. */
export interface SavedResult {
  /** The feature's file. Absent for a law. */
  feature?: string;
  line?: number;
  /** The name of the scenario or the law. */
  name: string;
  /** Stage files, in order. */
  stages: string[];
  /** The pipeline's file, or the contract's where a scenario runs a command of its own. */
  definedBy?: string;
  /** The step files that were loaded. */
  stepFiles?: string[];
  basis: Basis;
  status: Status;
  /** The law could not be judged. Its status is then `error`. */
  isUnknown?: boolean;
  /** Why it was skipped, or which parts were. */
  reason?: string;
  /** What went wrong. It varies with the seed and the machine. */
  detail?: string;
  /** The faults of `detail`, in their parts. */
  faults?: FaultDescription[];
  failedStep?: string;
  /** The options that repeat the run, such as its seed. */
  options?: string[];
  /** How many messages a law judged. */
  cases?: number;
  accepted?: AcceptedRecord[];
  /** Timelines of the runs that failed. */
  timelines?: (Timeline & { caption: string })[];
  example?: { input: string; output: string };
  /** The fields that the stage writes, and the damage to each that this law or scenario would miss. */
  strength?: FieldStrength[];
  at: string;
}

const OUR_NAME = /\/[\da-f]{16}\.json$/;

export interface Store {
  /** Oldest first. */
  results: SavedResult[];
  files: string[];
  damaged: string[];
  otherVersion: string[];
}

/** Each run writes a file of its own, so runs at the same time, or on other machines, cannot lose each other's results. */
export function readStore(root: string): Store {
  const store: Store = { results: [], files: [], damaged: [], otherVersion: [] };
  for (const file of resultFiles(root)) {
    try {
      const { version, results } = JSON.parse(readFileSync(file, 'utf8'));
      if (typeof version === 'number' && version !== VERSION) store.otherVersion.push(file);
      else if (version !== VERSION || !results.every(isSavedResult)) store.damaged.push(file);
      else {
        store.results = store.results.concat(results);
        store.files.push(file);
      }
    } catch (error) {
      // A file that has just vanished was merged into a concurrent run's file.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') store.damaged.push(file);
    }
  }
  return { ...store, results: latest(store.results) };
}

/** Merges the earlier files into a new one, and only then removes them. */
export function addToStore(root: string, fresh: SavedResult[]): void {
  const { results, files, damaged } = readStore(root);
  const file = join(resultsFolder(root), `${randomBytes(8).toString('hex')}.json`);
  const text = JSON.stringify({ version: VERSION, results: latest([...results, ...fresh]) });
  if (!writeRunFile(root, file, text)) return;
  for (const old of [...files, ...damaged.filter((each) => OUR_NAME.test(each))]) {
    try {
      rmSync(old, { force: true });
    } catch {
      // Harmless: the file will be read and merged again next time.
    }
  }
}

function resultsFolder(root: string): string {
  return join(runsFolder(root), 'results');
}

function resultFiles(root: string): string[] {
  try {
    const names = readdirSync(resultsFolder(root)).filter((name) => name.endsWith('.json'));
    return names.sort().map((name) => join(resultsFolder(root), name));
  } catch {
    return [];
  }
}

/**
 * Keeps the newest result of each law or scenario. Scenarios may share a name, so they must also match by steps or
 * by line.
 */
function latest(results: SavedResult[]): SavedResult[] {
  const seen = new Set<string>();
  const isNew = ({ feature, name, stages, definedBy, line, basis }: SavedResult): boolean => {
    const keys = [line, basis.scenario].map((mark) =>
      JSON.stringify([feature, name, stages, definedBy, mark]),
    );
    if (keys.some((key) => seen.has(key))) return false;
    for (const key of keys) seen.add(key);
    return true;
  };
  const oldestFirst = results.toSorted((left, right) => Date.parse(left.at) - Date.parse(right.at));
  return oldestFirst.reverse().filter(isNew).reverse();
}

export function isSavedResult(result: SavedResult): boolean {
  const { name, at, stages, basis, example = { input: '', output: '' }, status } = result;
  const { feature = '', definedBy = '', reason = '', detail = '', timelines = [], stepFiles = [] } = result;
  const { failedStep = '', options = [], cases = 0, faults = [], accepted = [] } = result;
  const texts = [
    ...[name, at, feature, definedBy, reason, detail, failedStep, example.input, example.output],
    ...options,
    ...faults.flatMap(textsOfFault),
    ...accepted.flatMap(({ stage, law, summary, scope, state }) => [stage, law, summary, scope, state]),
  ];
  return (
    [stages, options].every(Array.isArray) &&
    Number.isInteger(cases) &&
    [...texts, ...stages, ...stepFiles, basis.contract, basis.stage, basis.scenario].every(
      (each) => typeof each === 'string',
    ) &&
    timelines.every((each) => isTimeline(each) && typeof each.caption === 'string') &&
    (result.strength ?? []).every(isFieldStrength) &&
    STATUSES.includes(status) &&
    !Number.isNaN(Date.parse(at))
  );
}

function textsOfFault({ summary, facts, quotes, closing }: FaultDescription): string[] {
  return [
    summary,
    ...facts.concat(closing).flatMap((row) => row.slice(0, 2)),
    ...quotes.flatMap(({ heading, lines }) => [heading, lines.join()]),
  ];
}
