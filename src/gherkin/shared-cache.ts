import { dirname } from 'node:path';
import { parseFormats } from '../contract/ports/codecs.ts';
import { findProjectRoot, Project } from '../contract/project.ts';
import { type Stage, stageForCommand } from '../contract/stage.ts';
import { type Subject, subjectOf } from '../contract/subject.ts';
import { memo } from '../core/json/memo.ts';
import { Runner } from '../engine/running/runner.ts';
import { commandShownAs } from '../io/transports/secrets.ts';
import type { RunSettings } from './settings.ts';

// Scenarios in one process share what is costly to make, or to learn about a stage.
const roots = new Map<string, string>();
const projects = new Map<string, Project>();
const commands = new Map<string, Subject>();
const derived = new Map<string, Subject>();
const runners = new Map<object, Map<number, Runner>>();
let stageCount = 0;
const numberOf = memo((_: Stage) => stageCount++);

export function rootFor(featureFile: string, settings: RunSettings): string {
  if (settings.root) return settings.root;
  const root =
    roots.get(featureFile) ?? findProjectRoot(dirname(featureFile)) ?? findProjectRoot('.') ?? process.cwd();
  roots.set(featureFile, root);
  return root;
}

export function projectFor(featureFile: string, settings: RunSettings): Project {
  const root = rootFor(featureFile, settings);
  const project = projects.get(root) ?? new Project(root, settings.stages);
  if (!projects.has(root)) project.verifySwaps();
  projects.set(root, project);
  return project;
}

export function commandSubject(
  project: Project,
  contractFile: string,
  shell: string,
  formats = 'json',
): Subject {
  const key = `${contractFile} ${formats} ${shell}`;
  const subject =
    commands.get(key) ??
    subjectOf({
      ...stageForCommand(project.contractAt(contractFile), { shell: commandShownAs(shell) }, process.cwd()),
      formats: parseFormats(formats),
    });
  commands.set(key, subject);
  return subject;
}

/** Scenarios that derive a subject from the same stages in the same way get one subject, and so one runner. */
export function derivedSubject(stages: readonly Stage[], how: string, derive: () => Subject): Subject {
  const key = JSON.stringify([stages.map(numberOf), how]);
  const subject = derived.get(key) ?? derive();
  derived.set(key, subject);
  return subject;
}

export function runnerFor(subject: Subject, seed: number, timeoutMs: number | undefined): Runner {
  const key = subject.pipeline ? subject : (subject.stages[0] as object);
  const bySeed = runners.get(key) ?? new Map<number, Runner>();
  const runner = bySeed.get(seed) ?? new Runner(subject, seed, timeoutMs);
  runners.set(key, bySeed.set(seed, runner));
  return runner;
}
