import { dirname, resolve } from 'node:path';
import type { Contract } from '../../contract/contract.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { readPipeline, unwrittenStage } from '../../contract/graphs/read-pipeline.ts';
import type { Project } from '../../contract/project.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Pipeline } from '../../contract/subject.ts';
import { subjectNamedBy } from '../../gherkin/subject-phrases.ts';
import type { WrittenScenario } from './features.ts';
import type { LineUp } from './model.ts';
import { projectPath } from './results/fingerprints.ts';

/**
 * The project's contracts, stages and pipelines. Unlike a run, `docs` accepts a contract with no stage, or with
 * several.
 */
export interface Inventory {
  root: string;
  contracts: Contract[];
  stages: Stage[];
  pipelines: { pipeline: Pipeline; fileName: string; contracts: Contract[]; lineUps: LineUp[] }[];
}

export function readInventory(project: Project): Inventory {
  const stages = project.files('stage').map((file) => project.stageAt(file));
  const listed = project.files('contract').map((file) => project.contractAt(file));
  const contracts = [...new Set([...listed, ...stages.map((stage) => stage.contract)])];
  const inventory: Inventory = { root: project.root, contracts, stages, pipelines: [] };
  for (const [index, file] of project.files('pipeline').entries()) {
    const { pipeline, stages: usual } = readPipeline(file, (name, at) => {
      const stage = usualStage(inventory, name);
      if (stage) return stage;
      const [contractFile] = project.filesNamed('contract', name);
      const contract = contractFile && project.contractAt(contractFile);
      if (contract) return usualStage(inventory, contract.name) ?? unwrittenStage(contract);
      const known = [...new Set([...stages, ...contracts].map((each) => each.name))];
      throw new SetupError(`there is no stage "${name}"`, suggest(name, known), at);
    });
    inventory.pipelines.push({
      pipeline,
      fileName: project.names('pipeline')[index] as string,
      contracts: usual.map(({ contract }) => contract),
      lineUps: lineUpsOf(inventory, usual),
    });
  }
  const ofPipelines = inventory.pipelines.flatMap((each) => each.contracts);
  return { ...inventory, contracts: [...new Set([...contracts, ...ofPipelines])] };
}

/** The stage that bears the contract's name comes first. */
export function stageLineUps(inventory: Inventory, contract: Contract): LineUp[] {
  const { stages } = inventory;
  const isNamesake = (stage: Stage): number => Number(stage.name === contract.name);
  return stages
    .filter((stage) => stage.contract === contract)
    .sort((left, right) => isNamesake(right) - isNamesake(left))
    .map((stage) => {
      const isShared = stages.some((other) => other !== stage && other.name === stage.name);
      return { label: isShared ? projectPath(inventory.root, stage.folder) : stage.name, stages: [stage] };
    });
}

/**
 * The subject that a scenario's steps name. There are no line-ups if it runs a command, or if a user's step chooses
 * the stage.
 */
export function subjectIn(
  inventory: Inventory,
  { steps, file }: WrittenScenario,
): { subject?: Contract | Pipeline; lineUps: LineUp[] } {
  const { sort, name = '' } = steps.map(({ text }) => subjectNamedBy(text)).findLast(Boolean) ?? {};
  if (sort === 'stages') {
    const names = name.split(',').map((each) => each.trim());
    return { lineUps: chainLineUps(inventory, names) };
  }
  if (sort === 'contract') {
    const paths = [resolve(inventory.root, name), resolve(inventory.root, dirname(file), name)];
    return { subject: inventory.contracts.find((contract) => paths.includes(contract.file)), lineUps: [] };
  }
  if (sort === 'pipeline') {
    const found = inventory.pipelines.find(
      ({ pipeline, fileName }) =>
        [fileName, pipeline.name].includes(name) || pipeline.file === resolve(inventory.root, name),
    );
    return { subject: found?.pipeline, lineUps: found?.lineUps ?? [] };
  }
  const contract = contractNamed(inventory, name);
  if (!contract) return { lineUps: [] };
  const lineUps = stageLineUps(inventory, contract);
  // If one stage has the contract's name, a scenario that names a different stage is about that stage alone.
  const isParticular = name !== contract.name && lineUps[0]?.label === contract.name;
  return {
    subject: contract,
    lineUps: lineUps.filter(({ stages }) => !isParticular || stages[0] === stageNamed(inventory, name)),
  };
}

function chainLineUps(inventory: Inventory, names: string[]): LineUp[] {
  const usual = names.flatMap((name) => usualStage(inventory, name) ?? []);
  return usual.length < names.length ? [] : lineUpsOf(inventory, usual);
}

function usualStage(inventory: Inventory, name: string): Stage | undefined {
  return stageNamed(inventory, name) ?? inventory.stages.find((stage) => stage.contract.name === name);
}

/** The pipeline as written, then one line-up for each alternative implementation swapped in. */
function lineUpsOf(inventory: Inventory, usual: Stage[]): LineUp[] {
  const others = inventory.stages.filter(
    (stage) => !usual.includes(stage) && usual.some(({ contract }) => contract === stage.contract),
  );
  return [
    { label: 'as written', stages: usual },
    ...others.map((swapped) => ({
      label: `with ${swapped.name}`,
      stages: usual.map((stage) => (stage.contract === swapped.contract ? swapped : stage)),
      swapped,
    })),
  ];
}

function stageNamed({ root, stages }: Inventory, name: string): Stage | undefined {
  return stages.find((stage) => stage.name === name || stage.file === resolve(root, name));
}

function contractNamed(inventory: Inventory, name: string): Contract | undefined {
  return (
    stageNamed(inventory, name)?.contract ?? inventory.contracts.find((contract) => contract.name === name)
  );
}
