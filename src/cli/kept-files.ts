import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileName, runsFolder, writeRunFile } from '../contract/files/run-files.ts';
import { BLANK_SEAL, isUnedited, sealed } from '../contract/files/seal.ts';
import { displayPath } from '../contract/files/setup-error.ts';
import type { Fault } from '../core/fault.ts';
import { withoutSecrets } from '../io/transports/secrets.ts';
import { faultIds } from '../report/findings.ts';
import type { ScenarioResult } from '../report/results.ts';
import type { Advice } from '../report/terminal.ts';

const STAMP = `# Kept by stagecheck ${BLANK_SEAL}. Once you edit it, no run overwrites it.`;

interface KeptFile {
  file: string;
  text: string;
  isWritten: boolean;
}

/** A feature for each fault of a run. It is written when the fault is found, and again when its input has shrunk. */
export class KeptFiles {
  private readonly byId = new Map<string, KeptFile>();

  constructor(
    private readonly root: string,
    private readonly repeat: (scenario: ScenarioResult) => string,
  ) {}

  /** Brings the files in line with all that the run has found so far. */
  update(scenarios: ScenarioResult[]): Advice {
    const ids = faultIds(scenarios);
    this.removeAllBut(new Set([...ids].flatMap(([{ keep }, id]) => (keep ? [id] : []))));
    const advice = new Map<Fault, { repeat: string; keep?: string }>();
    for (const scenario of scenarios) {
      for (const fault of scenario.faults) {
        const kept = fault.keep ? this.write(ids.get(fault) as string, scenario, fault.keep) : undefined;
        advice.set(fault, {
          repeat: withoutSecrets(this.repeat(scenario)),
          keep: kept?.isWritten ? displayPath(kept.file) : undefined,
        });
      }
    }
    return advice;
  }

  private write(id: string, scenario: ScenarioResult, text: string): KeptFile {
    const earlier = this.byId.get(id);
    if (earlier && (earlier.text === text || isUsers(earlier.file))) return earlier;
    const file = earlier?.file ?? this.freeFile(scenario);
    const kept = { file, text, isWritten: writeRunFile(this.root, file, sealed(`${STAMP}\n${text}`)) };
    this.byId.set(id, kept);
    return kept;
  }

  /** A fault can turn out to be the symptom of another, which has a file of its own. */
  private removeAllBut(wanted: Set<string>): void {
    for (const [id, { file, isWritten }] of this.byId) {
      if (wanted.has(id)) continue;
      if (isWritten && !isUsers(file)) rmSync(file, { force: true });
      this.byId.delete(id);
    }
  }

  private freeFile({ subject, law, name }: ScenarioResult): string {
    const stem = join(runsFolder(this.root), fileName(subject?.name ?? ''), fileName(law?.law ?? name));
    const used = new Set([...this.byId.values()].map(({ file }) => file));
    for (let count = 1; ; count++) {
      const file = `${stem}${count > 1 ? `-${count}` : ''}.feature`;
      if (!used.has(file) && !isUsers(file)) return file;
    }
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
