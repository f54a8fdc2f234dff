import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readDataFile } from '../contract/files/data-file.ts';
import { displayPath, SetupError } from '../contract/files/setup-error.ts';
import { parseFormats } from '../contract/ports/codecs.ts';
import { findProjectRoot, Project } from '../contract/project.ts';
import { type Stage, shellWords } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import { subjectOf } from '../contract/subject.ts';
import { member } from '../core/json/value.ts';
import { commandSubject } from '../gherkin/shared-cache.ts';
import { showCommand } from '../io/transports/secrets.ts';
import { docString, quoted } from '../report/gherkin/gherkin-text.ts';
import { parseSwaps, type RunOptions } from './run-options.ts';

/** One thing to check: how a feature names it, and how a command line does. */
export interface Target {
  subject: Subject;
  /** The `Given` steps that select the subject, each as a list of lines. */
  given: string[][];
  word: string;
}

/** Resolves a command line's target and its `-- COMMAND`. With neither, the targets are the whole project. */
export function findTargets(
  word: string | undefined,
  command: string[],
  options: RunOptions,
): { root: string; targets: Target[] } {
  const isPath = word !== undefined && existsSync(word);
  const root =
    (isPath && command.length === 0 && findProjectRoot(dirname(resolve(word)))) ||
    findProjectRoot('.') ||
    process.cwd();
  const project = new Project(root, parseSwaps(options.stage));
  project.verifySwaps();
  const { messageFormat } = options;
  if (messageFormat !== undefined && command.length === 0)
    throw new SetupError(
      '--message-format is for a command after "--"',
      'In a stage file, write "format: …".',
    );
  if (messageFormat !== undefined) parseFormats(messageFormat);
  const targets =
    command.length > 0
      ? [commandTarget(project, word, command, messageFormat)]
      : word === undefined
        ? everything(project)
        : targetsNamed(project, word);
  return { root, targets };
}

function commandTarget(
  project: Project,
  file: string | undefined,
  command: string[],
  formats?: string,
): Target {
  if (file === undefined)
    throw new SetupError('a command needs a contract', 'Write: stagecheck check CONTRACT_FILE -- COMMAND');
  return shellTarget(project, file, shellWords(command), formats);
}

export function shellTarget(project: Project, file: string, shell: string, formats?: string): Target {
  const how = formats === undefined ? '' : ` with ${quoted(formats)} messages,`;
  const step = [
    `the contract ${quoted(displayPath(resolve(file)))},${how} run by:`,
    ...docString(showCommand(shell)),
  ];
  return { subject: commandSubject(project, resolve(file), shell, formats), given: [step], word: file };
}

/** The `-- COMMAND` ending of a command line, if there is a command. */
export function afterDashes(command: string[]): string[] {
  return command.length > 0 ? ['--', ...command] : [];
}

export function stageTarget(project: Project, stage: Stage): Target {
  const word =
    !stage.file || (isHere(project) && project.files('stage').includes(stage.file))
      ? stage.name
      : displayPath(stage.file);
  return { subject: subjectOf(stage), given: [[`the ${quoted(word)} stage`]], word };
}

function pipelineTarget(project: Project, file: string): Target {
  const word = displayPath(file);
  return { subject: project.pipelineAt(file), given: [[`the ${quoted(word)} pipeline`]], word };
}

function isHere(project: Project): boolean {
  return project.root === findProjectRoot('.');
}

function everything(project: Project): Target[] {
  const targets = [
    ...project.files('stage').map((file) => stageTarget(project, project.stageAt(file))),
    ...project.files('pipeline').map((file) => pipelineTarget(project, file)),
  ];
  if (targets.length > 0) return targets;
  throw new SetupError(
    'there is no stage to check here',
    'Write stages/NAME/stage.yaml, or run: stagecheck check CONTRACT_FILE -- COMMAND',
  );
}

function targetsNamed(project: Project, word: string): Target[] {
  const path = resolve(word);
  const stageFile = project.files('stage').find((file) => dirname(file) === path) ?? join(path, 'stage.yaml');
  if (existsSync(stageFile)) return [stageTarget(project, project.stageAt(stageFile))];
  if (!/\.(ya?ml|json)$/.test(word) || statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const pipeline = project.names('stage').includes(word) ? -1 : project.names('pipeline').indexOf(word);
    return [
      pipeline < 0
        ? stageTarget(project, project.stage(word))
        : pipelineTarget(project, project.files('pipeline')[pipeline] as string),
    ];
  }
  const { value } = readDataFile(path);
  if (member(value, 'stages') !== undefined || /\.pipeline\.\w+$/.test(word))
    return [pipelineTarget(project, path)];
  if (member(value, 'contract') !== undefined) return [stageTarget(project, project.stageAt(path))];
  const contract = project.contractAt(path);
  const stages = project
    .files('stage')
    .map((file) => project.stageAt(file))
    .filter((stage) => stage.contract === contract);
  if (stages.length > 0) return stages.map((stage) => stageTarget(project, stage));
  throw new SetupError(
    `no stage implements "${contract.name}"`,
    `Give the command: stagecheck check ${word} -- COMMAND`,
  );
}

/** For a command that takes a single stage or pipeline. */
export function findTarget(
  word: string,
  command: string[],
  options: RunOptions,
): { root: string; target: Target } {
  const { root, targets } = findTargets(word, command, options);
  const [target, ...others] = targets;
  if (target && others.length === 0) return { root, target };
  throw new SetupError(
    `${word} has several stages`,
    `Name one: ${targets.map(({ subject }) => subject.name).join(', ')}.`,
  );
}
