import { resolve } from 'node:path';
import { parse } from '@cucumber/tag-expressions';
import { SetupError } from '../../contract/files/setup-error.ts';

/** A feature file on the command line. With no lines, all of it is wanted. */
export interface FeatureTarget {
  file: string;
  lines: number[];
}

/** A scenario, or any other part of a feature that a filter may select. */
export interface Candidate {
  file: string;
  name: string;
  /** Its own and those that it inherits. */
  tags: string[];
  /** For a row of an outline, the outline's line and the row's. */
  lines: number[];
}

/** Selects as Cucumber does, but can also be asked about parts of a feature that yield no scenario. */
export class ScenarioFilter {
  /** The `--tags` options as one expression. */
  readonly tags: string;
  private readonly names: Map<string, RegExp>;
  private readonly tagExpression: ReturnType<typeof parse>;
  private readonly lines = new Map<string, number[]>();

  constructor(
    readonly targets: FeatureTarget[],
    names: string[],
    tags: string[],
  ) {
    for (const each of tags) parseOption('--tags', each, parse, 'Write it as in "@fast and not @flaky".');
    this.tags = tags.map((each) => `(${each})`).join(' and ');
    this.tagExpression = parse(this.tags);
    const remedy = 'It is a regular expression, so put a backslash before signs such as "(".';
    this.names = new Map(names.map((name) => [name, parseOption('--name', name, RegExp, remedy)]));
    for (const { file, lines } of targets)
      this.lines.set(resolve(file), [...(this.lines.get(resolve(file)) ?? []), ...lines]);
  }

  selects({ file, name, tags, lines }: Candidate): boolean {
    const wanted = this.lines.get(resolve(file)) ?? [];
    return (
      (wanted.length === 0 || lines.some((line) => wanted.includes(line))) &&
      (this.names.size === 0 || [...this.names.values()].some((pattern) => pattern.test(name))) &&
      this.tagExpression.evaluate(tags)
    );
  }

  /** An error for each thing that was asked for and selects none of the scenarios. */
  misses(scenarios: Candidate[]): SetupError[] {
    const lineMisses = this.targets.flatMap(({ file, lines }) => {
      if (lines.length === 0) return [];
      const inFile = scenarios.filter((scenario) => resolve(scenario.file) === resolve(file));
      const starts = [...new Set(inFile.flatMap((scenario) => scenario.lines))];
      return lines.filter((line) => !starts.includes(line)).map((line) => lineMiss(file, line, starts));
    });
    const nameMisses = [...this.names]
      .filter(([, pattern]) => !scenarios.some(({ name }) => pattern.test(name)))
      .map(
        ([name]) =>
          new SetupError(`No scenario was found for --name ${name}`, 'Check its spelling and case.'),
      );
    const misses = [...lineMisses, ...nameMisses];
    if (misses.length > 0 || scenarios.some((scenario) => this.selects(scenario))) return misses;
    if (!this.tags || scenarios.some(({ tags }) => this.tagExpression.evaluate(tags)))
      return [
        new SetupError('No scenario was found to run.', 'None fits all of the paths, --tags and --name.'),
      ];
    const known = [...new Set(scenarios.flatMap(({ tags }) => tags))].join(', ');
    return [
      new SetupError(
        `No scenario was found for --tags ${this.tags}`,
        `The tags in use are: ${known || 'none'}.`,
      ),
    ];
  }
}

function lineMiss(file: string, line: number, starts: number[]): SetupError {
  const [nearest] = starts.toSorted((left, right) => Math.abs(left - line) - Math.abs(right - line));
  const remedy = `Give the line of a "Scenario:" or of a row of examples${nearest ? `, such as ${nearest}` : ''}.`;
  return new SetupError('no scenario starts on this line', remedy, { file, line });
}

function parseOption<T>(option: string, text: string, read: (text: string) => T, remedy: string): T {
  try {
    return read(text);
  } catch (error) {
    throw new SetupError(`${option} ${text} cannot be read: ${(error as Error).message}`, remedy);
  }
}
