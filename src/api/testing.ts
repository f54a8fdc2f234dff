import { resolve } from 'node:path';
import { loadContract } from '../contract/load-contract.ts';
import { stageForCommand } from '../contract/stage.ts';
import { subjectOf } from '../contract/subject.ts';
import type { LawStatus, Verdict } from '../core/verdict.ts';
import { reasonOf, statusOf } from '../core/verdict.ts';
import { checkLaws } from '../engine/check-laws.ts';
import { MemoryRunner, type StageFunction } from '../engine/running/memory-runner.ts';
import { Session } from '../engine/session.ts';
import { lawNamed, lawsFor } from '../laws/catalogue.ts';

export interface InMemoryCheck {
  /** A contract file. */
  contract: string;
  /** Called for each run. Returns a function from a message to a list of outputs, which may throw to crash. */
  start(): StageFunction;
  /** Default: those that `check` would list. Import a plugin first to name its law. */
  laws?: string[];
  seed?: number;
}

export type InMemoryVerdict = Verdict & { status: LawStatus; reason?: string };

/** Judges laws on a function in the place of a stage, with no process. Gives the verdict of each by its name. */
export async function checkInMemory({
  contract,
  start,
  laws,
  seed = 1,
}: InMemoryCheck): Promise<Record<string, InMemoryVerdict>> {
  const stage = stageForCommand(loadContract(resolve(contract)), { shell: 'a function' }, process.cwd());
  const chosen =
    laws?.map((name) => lawNamed(name)) ?? lawsFor({ contract: stage.contract, stages: [stage] });
  const verdicts: Record<string, InMemoryVerdict> = {};
  for await (const { law, verdict } of checkLaws(
    new Session(new MemoryRunner(subjectOf(stage), seed, start)),
    chosen,
  ))
    verdicts[law.name] = { ...verdict, status: statusOf(verdict), reason: reasonOf(verdict) };
  return verdicts;
}
