import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { runsFolder, writeRunFile } from '../files/run-files.ts';
import { lawOf } from '../report/law-results.ts';
import type { ScenarioResult, Status } from '../report/results.ts';

export interface SavedResult {
  /** The law, or the feature's file. */
  source: string;
  name: string;
  stage: string;
  contractFile: string;
  status: Status;
}

function resultsFile(root: string): string {
  return join(runsFolder(root), 'results.json');
}

export function loadResults(root: string): SavedResult[] {
  return existsSync(resultsFile(root)) ? JSON.parse(readFileSync(resultsFile(root), 'utf8')).results : [];
}

/** Adds a run's results to those of earlier runs, so that a partial run loses nothing. */
export function saveResults(root: string, scenarios: ScenarioResult[]): void {
  const fresh = scenarios.flatMap(({ subject, tags, file, name, status }): SavedResult[] => {
    if (!subject?.stages.every((stage) => stage.file)) return [];
    const source = lawOf(tags) ?? relative(root, resolve(file));
    return [
      { source, name, stage: subject.name, contractFile: relative(root, subject.contractFile), status },
    ];
  });
  if (fresh.length === 0) return;
  const all = new Map(
    [...loadResults(root), ...fresh].map((each) => [`${each.source} ${each.name} ${each.stage}`, each]),
  );
  writeRunFile(root, resultsFile(root), JSON.stringify({ version: 1, results: [...all.values()] }));
}
