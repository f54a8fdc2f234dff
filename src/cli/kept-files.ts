import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileName, runsFolder, writeRunFile } from '../contract/files/run-files.ts';
import { BLANK_SEAL, isUnedited, sealed } from '../contract/files/seal.ts';
import { displayPath } from '../contract/files/setup-error.ts';
import type { Fault } from '../core/fault.ts';
import { withoutSecrets } from '../io/transports/secrets.ts';
import type { ScenarioResult } from '../report/results.ts';
import type { Advice } from '../report/terminal.ts';

const STAMP = `# Kept by stagecheck ${BLANK_SEAL}. Once you edit it, no run overwrites it.`;

/** Writes each shrunk fault as a feature to keep. */
export function keepFaults(
  root: string,
  scenarios: ScenarioResult[],
  repeat: (scenario: ScenarioResult) => string,
): Advice {
  const advice = new Map<Fault, { repeat: string; keep?: string }>();
  const used = new Set<string>();
  for (const scenario of scenarios) {
    for (const fault of scenario.faults) {
      const stem = join(
        runsFolder(root),
        fileName(scenario.subject?.name ?? ''),
        fileName(scenario.law?.law ?? scenario.name),
      );
      const file = fault.keep && freeFile(stem, used);
      const isKept = file && writeRunFile(root, file, sealed(`${STAMP}\n${fault.keep}`));
      advice.set(fault, {
        repeat: withoutSecrets(repeat(scenario)),
        keep: isKept ? displayPath(file) : undefined,
      });
    }
  }
  return advice;
}

function freeFile(stem: string, used: Set<string>): string {
  for (let count = 1; ; count++) {
    const file = `${stem}${count > 1 ? `-${count}` : ''}.feature`;
    if (used.has(file) || isUsers(file)) continue;
    used.add(file);
    return file;
  }
}

function isUsers(file: string): boolean {
  try {
    return lstatSync(file).isFile() && !isUnedited(readFileSync(file, 'utf8'));
  } catch {
    // Either the file is absent, or the attempt to write it will report the problem.
    return false;
  }
}
