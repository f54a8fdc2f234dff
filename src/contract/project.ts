import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { member } from '../core/json/value.ts';
import type { Contract } from './contract.ts';
import { readDataFile } from './files/data-file.ts';
import { displayPath, type Location, SetupError } from './files/setup-error.ts';
import { suggest } from './files/suggest.ts';
import { readPipeline, unwrittenStage } from './graphs/read-pipeline.ts';
import { loadContract } from './load-contract.ts';
import { PERSON } from './person.ts';
import { ALL_JSON } from './ports/codecs.ts';
import { loadStage, type Stage, stageForCommand } from './stage.ts';
import { pipelineOf, type Subject } from './subject.ts';

/** For each contract, the stage that stands in wherever that contract is wanted. */
export type Swaps = Readonly<Record<string, string>>;

const PATTERNS = {
  contract: 'contracts/**/*.contract.{yaml,yml,json}',
  pipeline: 'contracts/**/*.pipeline.{yaml,yml,json}',
  stage: 'stages/**/stage.{yaml,yml,json}',
};
type FileKind = keyof typeof PATTERNS;

/** The nearest folder, from `start` upwards, that holds `contracts/` or `stages/`. */
export function findProjectRoot(start: string): string | undefined {
  const folder = resolve(start);
  const holds = (at: string): boolean => existsSync(join(at, 'contracts')) || existsSync(join(at, 'stages'));
  // A project may sort its own files into features/stages/ or contracts/stages/.
  const isPart = /^(features|steps|contracts|stages)$/.test(basename(folder)) && holds(dirname(folder));
  if (holds(folder) && !isPart) return folder;
  return dirname(folder) === folder ? undefined : findProjectRoot(dirname(folder));
}

/** A project's contracts, stages and pipelines by name. Each file is read once, when it is first needed. */
export class Project {
  private readonly listings = new Map<FileKind, string[]>();
  private readonly contracts = new Map<string, Contract>();
  private readonly stages = new Map<string, Stage>();
  private readonly pipelines = new Map<string, Subject>();

  constructor(
    readonly root: string,
    private readonly swaps: Swaps = {},
  ) {}

  files(kind: FileKind): string[] {
    const options = { cwd: this.root, absolute: true, deep: 4, ignore: ['**/node_modules'] };
    const files = this.listings.get(kind) ?? globSync(PATTERNS[kind], options).sort();
    this.listings.set(kind, files);
    return files;
  }

  names(kind: FileKind): string[] {
    return this.files(kind).map((file) => nameOf(kind, file));
  }

  contractAt(file: string, namedAt?: Location): Contract {
    const contract = this.contracts.get(file) ?? loadContract(file, namedAt);
    this.contracts.set(file, contract);
    return contract;
  }

  stageAt(file: string): Stage {
    const stage =
      this.stages.get(file) ??
      loadStage(file, (name, at) => {
        const isPath = /\.(ya?ml|json)$/.test(name);
        return this.contractAt(isPath ? resolve(dirname(file), name) : this.find('contract', name, at), at);
      });
    this.stages.set(file, stage);
    return stage;
  }

  /** A stage by its name, or by the name of a contract that has just one. Swaps apply. */
  stage(name: string, namedAt?: Location): Stage {
    const stage = this.swapFor(name) ?? this.stageAsNamed(name, namedAt);
    return this.swapFor(stage.contract.name) ?? stage;
  }

  pipeline(name: string, namedAt?: Location): Subject {
    return this.pipelineAt(this.find('pipeline', name, namedAt));
  }

  pipelineAt(file: string): Subject {
    let subject = this.pipelines.get(file);
    if (!subject) {
      const { pipeline, stages } = readPipeline(file, (name, at) => this.stageOrContract(name, at));
      subject = pipelineOf(pipeline, stages);
      this.pipelines.set(file, subject);
    }
    return subject;
  }

  /** The stages that were swapped in, or failing that all of them. */
  namesUnderTest(): string[] {
    const swapped = Object.values(this.swaps);
    return swapped.length > 0 ? swapped : this.names('stage');
  }

  /** A swap that names nothing would leave the old stage under test, unnoticed. */
  verifySwaps(): void {
    for (const name of Object.keys(this.swaps)) this.swapFor(name);
  }

  /** A pipeline may name a contract that no stage implements. */
  private stageOrContract(name: string, namedAt: Location): Stage {
    const isStage = (each: string): boolean =>
      Object.hasOwn(this.swaps, each) || this.stagesOf(each).length > 0;
    if (this.names('stage').includes(name) || isStage(name)) return this.stage(name, namedAt);
    if (this.filesNamed('contract', name).length === 0) {
      const known = new Set([...this.names('stage'), ...this.names('contract')]);
      throw this.missing('stage', name, namedAt, [...known]);
    }
    const contract = this.contractAt(this.find('contract', name, namedAt));
    return isStage(contract.name) ? this.stage(contract.name, namedAt) : unwrittenStage(contract);
  }

  private swapFor(contractName: string): Stage | undefined {
    if (!Object.hasOwn(this.swaps, contractName)) return undefined;
    const name = this.swaps[contractName] as string;
    const isPerson = name === PERSON && !this.names('stage').includes(name);
    const stage = isPerson ? this.personFor(contractName) : this.stageAsNamed(name);
    if (stage.contract.name === contractName) return stage;
    const problem = `the stage "${stage.name}" implements "${stage.contract.name}", not "${contractName}"`;
    throw new SetupError(problem, `Write --stage ${stage.contract.name}=${stage.name}.`);
  }

  /** The person uses the same formats as the contract's stage, so that existing features run unchanged. */
  private personFor(contractName: string): Stage {
    const key = `${PERSON} ${contractName}`;
    const [usual] = this.stagesOf(contractName);
    const contract = usual?.contract ?? this.contractAt(this.find('contract', contractName));
    const person = this.stages.get(key) ?? {
      ...stageForCommand(contract, { person: true }, this.root),
      formats: usual?.formats ?? ALL_JSON,
    };
    this.stages.set(key, person);
    return person;
  }

  private stagesOf(contractName: string): Stage[] {
    return this.files('stage')
      .map((file) => this.stageAt(file))
      .filter((stage) => stage.contract.name === contractName);
  }

  private stageAsNamed(name: string, namedAt?: Location): Stage {
    if (this.names('stage').includes(name)) return this.stageAt(this.find('stage', name, namedAt));
    const stages = this.stagesOf(name);
    if (stages.length === 0) throw this.missing('stage', name, namedAt);
    if (stages.length === 1) return stages[0] as Stage;
    const remedy = `Name one of them, or choose with --stage ${name}=STAGE.`;
    const names = stages.map((stage) => stage.name).join(', ');
    throw new SetupError(`the contract "${name}" has several stages: ${names}`, remedy, namedAt);
  }

  filesNamed(kind: FileKind, name: string): string[] {
    const files = this.files(kind).filter((file) => nameOf(kind, file) === name);
    if (files.length > 0 || kind === 'stage') return files;
    const key = kind === 'contract' ? 'stage' : 'pipeline';
    return this.files(kind).filter((file) => member(readDataFile(file).value, key) === name);
  }

  private find(kind: FileKind, name: string, namedAt?: Location): string {
    const files = this.filesNamed(kind, name);
    if (files.length === 0) throw this.missing(kind, name, namedAt);
    if (files.length === 1) return files[0] as string;
    const problem = `more than one ${kind} is named "${name}": ${files.map(displayPath).join(', ')}`;
    throw new SetupError(problem, 'Rename all but one.', namedAt);
  }

  private missing(kind: FileKind, name: string, namedAt?: Location, names = this.names(kind)): SetupError {
    const path = kind === 'stage' ? `stages/${name}/stage.yaml` : `contracts/${name}.${kind}.yaml`;
    const remedy = names.length > 0 ? suggest(name, names) : `Write ${displayPath(join(this.root, path))}.`;
    return new SetupError(`there is no ${kind} "${name}"`, remedy, namedAt);
  }
}

function nameOf(kind: FileKind, file: string): string {
  return kind === 'stage' ? basename(dirname(file)) : basename(file).replace(/\.\w+\.\w+$/, '');
}
