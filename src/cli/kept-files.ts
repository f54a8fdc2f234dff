import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Fault } from '../checks/fault.ts';
import { displayPath } from '../files/setup-error.ts';
import { lawOf } from '../report/law-results.ts';
import type { ScenarioResult } from '../report/results.ts';
import type { Advice } from '../report/terminal.ts';

export function runsFolder(root: string): string {
  return join(root, 'reports', 'runs');
}

/** Writes each shrunk fault as a feature to keep. */
export function keepFaults(
  root: string,
  scenarios: ScenarioResult[],
  repeat: (scenario: ScenarioResult) => string,
): Advice {
  const advice = new Map<Fault, { repeat: string; keep?: string }>();
  const used = new Map<string, number>();
  for (const scenario of scenarios) {
    for (const fault of scenario.faults) {
      const stem = join(
        runsFolder(root),
        fileName(scenario.subject?.name ?? ''),
        fileName(lawOf(scenario.tags) ?? scenario.name),
      );
      const count = (used.get(stem) ?? 0) + 1;
      used.set(stem, count);
      const file = `${stem}${count > 1 ? `-${count}` : ''}.feature`;
      const isKept = fault.keep !== undefined && writeRunFile(root, file, fault.keep);
      advice.set(fault, { repeat: repeat(scenario), keep: isKept ? displayPath(file) : undefined });
    }
  }
  return advice;
}

/** The file appears whole or not at all. A folder that cannot be written to costs the file, and not the verdict. */
export function writeRunFile(root: string, file: string, text: string): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(join(runsFolder(root), '.gitignore'), '*\n');
    writeFileSync(`${file}.${process.pid}`, text);
    renameSync(`${file}.${process.pid}`, file);
    return true;
  } catch (error) {
    console.error(`Could not write ${displayPath(file)}: ${(error as Error).message}`);
    return false;
  }
}

export function fileName(title: string): string {
  return (
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .slice(0, 60)
      .replace(/^-|-$/g, '') || 'unnamed'
  );
}
