import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { readDataFile } from '../../../contract/files/data-file.ts';
import { revisionsIn } from '../../../contract/graphs/read-pipeline.ts';
import { Project } from '../../../contract/project.ts';
import { withoutMarks } from '../../../core/json/lines.ts';
import { member, members } from '../../../core/json/value.ts';
import { readAccepted } from '../../../engine/accepting/accepted-file.ts';
import { lawNamed } from '../../../laws/catalogue.ts';
import { equivalence } from '../../../laws/messages/equivalence.ts';
import { pluginFilesIn } from '../../../plugins/load.ts';
import { lawFeature } from '../../../report/gherkin/law-feature.ts';
import type { ScenarioResult } from '../../../report/results.ts';
import { contractFiles } from './contract-files.ts';
import { ENV_FILE, isFile } from './source-files.ts';
import { CODE_FILE, stageFiles, withImports } from './stage-files.ts';
import { stepFilesIn } from './step-files.ts';

/** Digests of everything that a result depends on. The result is stale once any of them changes. */
export interface Basis {
  contract: string;
  stage: string;
  scenario: string;
  /** The user's step files. Absent for a law, and where there are none. */
  steps?: string;
}

type ScenarioSteps = Pick<ScenarioResult, 'file' | 'steps'>;

/** The digest of files that could not be read, or that changed during the run. It matches nothing, not even itself. */
export const UNKNOWN = 'unknown';

/** A path that is the same on every machine, so that saved results can be shared. */
export function projectPath(root: string, file: string): string {
  return relative(root, file).replaceAll(sep, '/');
}

/** Digests a project's files as they are now. Each contract and stage is read once. */
export class Fingerprints {
  private readonly known = new Map<string, string>();
  private readonly project: Project;

  /** A file that was edited after `runStartedAt` gets the digest `UNKNOWN`. */
  constructor(
    private readonly root: string,
    private readonly runStartedAt = Infinity,
  ) {
    this.project = new Project(root);
  }

  /** `definedBy` is the file of the pipeline, or of the contract where there is no stage file. */
  subject(stages: string[], definedBy: string | undefined): Omit<Basis, 'scenario'> {
    const files = stages.map((stage) => resolve(this.root, stage));
    const own = definedBy === undefined ? [] : this.definition(resolve(this.root, definedBy));
    return {
      contract: combine([...own, ...files.map((file) => this.contractOfStage(file))]),
      stage: combine(files.map((file) => this.stage(file))),
    };
  }

  law(name: string): string {
    return this.once(`law ${name}`, () => {
      const accepted = [...readAccepted(this.root)].flatMap(([subject, entries]) =>
        entries.filter(({ law }) => law === name).map((entry) => JSON.stringify([subject, entry])),
      );
      const own = digest([lawFeature(name === equivalence.name ? equivalence : lawNamed(name)), ...accepted]);
      const plugins = withImports(pluginFilesIn(this.root));
      return plugins.length > 0 ? combine([own, this.files(plugins)]) : own;
    });
  }

  /**
   * Digests a scenario's steps and the files that they name. Moving the scenario or rewording its description
   * changes nothing.
   */
  scenario({ file, steps }: ScenarioSteps): string {
    const folders = [dirname(resolve(this.root, file)), this.root];
    const named = steps
      .flatMap(({ text }) =>
        /\b(in|from|file|schema) "/.test(text) ? (text.match(/(?<= ")[^"]+\.[^"]+(?=")/g) ?? []) : [],
      )
      .flatMap((name) => folders.map((folder) => this.namedFiles(name, folder)));
    return combine([
      digest(steps.map(({ keyword, text, argument }) => [keyword, text, ...argument].join('\n'))),
      ...named,
    ]);
  }

  /** Digests all step files, since any may hold a hook that affects every scenario. `loaded` adds those from `--import`. */
  steps(loaded: string[] = []): string | undefined {
    const found = this.once(`steps ${loaded}`, () => {
      const files = withImports([
        ...stepFilesIn(this.root),
        ...pluginFilesIn(this.root),
        ...loaded.map((file) => resolve(this.root, file)),
      ]);
      if (files.length === 0) return '';
      return files.some((each) => this.wasEdited(each)) ? UNKNOWN : this.files(files);
    });
    return found || undefined;
  }

  private namedFiles(name: string, cwd: string): string {
    return this.once(`named ${cwd} ${name}`, () => {
      const plain = resolve(cwd, name);
      const isGlob = !isFile(plain) && /[*?[{]/.test(name) && !name.startsWith('/');
      return this.files(isGlob ? globSync(name, { cwd, absolute: true }) : [plain].filter(isFile));
    });
  }

  /** A pipeline also rests on the contracts that have no stage file here, and on what its revisions stand for. */
  private definition(file: string): string[] {
    const beyondStages = this.once(`beyond the stages of ${file}`, () => {
      const source = readDataFile(file);
      const unwritten = members(member(source.value, 'stages')).flatMap(([, name]) =>
        typeof name === 'string' && !this.project.names('stage').includes(name)
          ? this.project.filesNamed('contract', name)
          : [],
      );
      const digests = [
        ...unwritten.map((each) => this.contract(each)),
        ...revisionsIn(source).map(({ commit }) => commit),
      ];
      return digests.length > 0 ? combine(digests) : '';
    });
    return [this.contract(file), beyondStages].filter(Boolean);
  }

  private contract(file: string): string {
    return this.once(`contract ${file}`, () => {
      const files = contractFiles(file);
      return files.some((each) => this.wasEdited(each)) ? UNKNOWN : this.files(files);
    });
  }

  /** Finds the stage's contract as `Project` does, but without loading its schemas. */
  private contractOfStage(file: string): string {
    return this.once(`contract of ${file}`, () => {
      const name = String(member(readDataFile(file).value, 'contract'));
      const files = this.project.files('contract');
      const found = /\.(ya?ml|json)$/.test(name)
        ? resolve(dirname(file), name)
        : (files[this.project.names('contract').indexOf(name)] ??
          files.find((each) => member(readDataFile(each).value, 'stage') === name));
      return found ? this.contract(found) : UNKNOWN;
    });
  }

  private stage(file: string): string {
    return this.once(`stage ${file}`, () => {
      const { value } = readDataFile(file);
      const files = stageFiles(this.root, file, value);
      // A build or a set-up may write code of its own during the run.
      const writesCode = ['build', 'setup'].some((key) => member(value, key) !== undefined);
      const watched = files.filter(
        (each) => each === file || (!writesCode && (CODE_FILE.test(each) || ENV_FILE.test(basename(each)))),
      );
      return watched.some((each) => this.wasEdited(each)) ? UNKNOWN : this.files(files);
    });
  }

  private files(files: string[]): string {
    const names = [...new Set(files.map((file) => projectPath(this.root, file)))].sort();
    const content = (name: string): string =>
      this.once(`file ${name}`, () => digest([contentOf(resolve(this.root, name))]));
    return combine(names.flatMap((name) => [`./${name}`, content(name)]));
  }

  private wasEdited(file: string): boolean {
    const { mtimeMs } = statSync(file);
    return mtimeMs > this.runStartedAt && mtimeMs <= Date.now();
  }

  private once(key: string, compute: () => string): string {
    try {
      this.known.set(key, this.known.get(key) ?? compute());
    } catch {
      this.known.set(key, UNKNOWN);
    }
    return this.known.get(key) as string;
  }
}

/** Normalises a text file's line ends and byte-order mark, which vary between machines. As in git, a NUL means binary. */
function contentOf(file: string): Buffer {
  const bytes = readFileSync(file);
  if (bytes.includes(0)) return bytes;
  const text = withoutMarks(bytes);
  return text.includes('\r\n')
    ? Buffer.from(text.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')
    : text;
}

function combine(digests: string[]): string {
  return digests.includes(UNKNOWN) ? UNKNOWN : digest(digests);
}

function digest(parts: (string | Buffer)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex').slice(0, 16);
}
