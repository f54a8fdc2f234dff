import { randomInt } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { describeFormats } from '../../contract/ports/codecs.ts';
import { findProjectRoot, Project } from '../../contract/project.ts';
import { findFiles } from '../../contract/traffic.ts';
import { parsePointer } from '../../core/json/pointer.ts';
import { recordedSource } from '../../engine/traffic.ts';
import { showCommand } from '../../io/transports/secrets.ts';
import { equivalence } from '../../laws/messages/equivalence.ts';
import { docString, quoted } from '../../report/gherkin/gherkin-text.ts';
import { runLaws } from '../run-laws.ts';
import type { RunOptions } from '../run-options.ts';
import type { Target } from '../targets.ts';
import { shellTarget, stageTarget } from '../targets.ts';

export interface CompareOptions extends RunOptions {
  old: string;
  new: string;
  traffic?: string[];
  ignore?: string[];
}

export function compare(contractFile: string, options: CompareOptions): Promise<number> {
  const { traffic = [], ignore = [] } = options;
  const project = new Project(
    findProjectRoot('.') ?? findProjectRoot(dirname(contractFile)) ?? process.cwd(),
  );
  const contract = project.contractAt(resolve(contractFile));
  const recorded = traffic.map((pattern) => recordedSource(pattern, findFiles(pattern, [process.cwd()])));
  for (const pointer of ignore) {
    if (!pointer.startsWith('/'))
      throw new SetupError(
        `--ignore ${pointer} is not a JSON Pointer`,
        'Write it as /received_at or /items/*/id.',
      );
  }

  /** A word that names no stage is a command. */
  const stageNamed = (word: string): Target | undefined => {
    if (!project.names('stage').includes(word)) return undefined;
    const stage = project.stage(word);
    if (stage.contract === contract) return stageTarget(project, stage);
    throw new SetupError(
      `the stage "${word}" does not implement ${contractFile}`,
      `Its contract is ${displayPath(stage.contract.file)}.`,
    );
  };
  const [older, newer] = [stageNamed(options.old), stageNamed(options.new)];
  const formats = options.messageFormat ?? describeFormats(older ? project.stage(options.old) : undefined);
  const target = newer ?? shellTarget(project, contractFile, options.new, formats);
  const given = [
    ...target.given,
    older
      ? [`it replaces the ${quoted(older.word)} stage`]
      : ['it replaces the command:', ...docString(showCommand(options.old))],
    ...ignore.map((pointer) => [`${quoted(pointer)} is left out of the comparison`]),
  ];
  const { subject } =
    older ?? shellTarget(project, contractFile, options.old, describeFormats(target.subject.stages[0]));
  const parts = equivalence.parts.map((part) => ({ ...part, sends: [...recorded, ...part.sends] }));
  const words = [
    ...['stagecheck', 'compare', contractFile, '--old', options.old, '--new', options.new],
    ...traffic.flatMap((file) => ['--traffic', file]),
    ...ignore.flatMap((pointer) => ['--ignore', pointer]),
  ];
  return runLaws(
    {
      root: project.root,
      seed: options.seed ?? randomInt(1_000_000),
      targets: [{ ...target, given, laws: [{ ...equivalence, parts }] }],
      predecessor: { subject, ignore: ignore.map(parsePointer) },
      repeat: (_, __, shared) => [...words, ...shared],
    },
    options,
  );
}
