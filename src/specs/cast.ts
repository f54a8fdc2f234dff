import { dirname, resolve } from 'node:path';
import type { Contract } from '../contract/contract.ts';
import type { Project } from '../contract/project.ts';
import { readGraph } from '../contract/read-graph.ts';
import { readSettingsFile } from '../contract/settings-file.ts';
import type { Stage } from '../contract/stage.ts';
import type { Pipeline } from '../contract/subject.ts';
import { SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import { subjectNamedBy } from '../gherkin/subject-phrases.ts';
import type { WrittenScenario } from './features.ts';
import { projectPath } from './fingerprints.ts';
import type { LineUp } from './model.ts';

/** Who is in the project. Unlike a run, the specs can do with a contract that has no stage yet, or several. */
export interface Cast {
  root: string;
  contracts: Contract[];
  stages: Stage[];
  pipelines: { pipeline: Pipeline; fileName: string; contracts: Contract[]; lineUps: LineUp[] }[];
}

export function readCast(project: Project): Cast {
  const stages = project.files('stage').map((file) => project.stageAt(file));
  const listed = project.files('contract').map((file) => project.contractAt(file));
  const contracts = [...new Set([...listed, ...stages.map((stage) => stage.contract)])];
  const cast: Cast = { root: project.root, contracts, stages, pipelines: [] };
  for (const [index, file] of project.files('pipeline').entries()) {
    const source = readSettingsFile(file, 'pipeline');
    const written = source.value as unknown as Partial<Pipeline> & { pipeline: string; stages: string[] };
    const members = written.stages.map((name, at) => {
      const contract = contractNamed(cast, name);
      if (contract) return contract;
      const known = [...new Set([...stages, ...contracts].map((each) => each.name))];
      throw new SetupError(
        `there is no stage "${name}"`,
        suggest(name, known),
        source.locate(['stages', String(at)]),
      );
    });
    cast.pipelines.push({
      pipeline: {
        name: written.pipeline,
        file,
        description: written.description,
        order: written.order ?? 'fixed',
        graph: readGraph(
          source,
          members.map((contract, at) => ({ name: written.stages[at] as string, contract })),
        ),
      },
      fileName: project.names('pipeline')[index] as string,
      contracts: members,
      lineUps: chainLineUps(cast, written.stages),
    });
  }
  return cast;
}

/** The stage that bears the contract's name comes first. */
export function stageLineUps(cast: Cast, contract: Contract): LineUp[] {
  const { stages } = cast;
  const isNamesake = (stage: Stage): number => Number(stage.name === contract.name);
  return stages
    .filter((stage) => stage.contract === contract)
    .sort((left, right) => isNamesake(right) - isNamesake(left))
    .map((stage) => {
      const isShared = stages.some((other) => other !== stage && other.name === stage.name);
      return { label: isShared ? projectPath(cast.root, stage.folder) : stage.name, stages: [stage] };
    });
}

/** What a scenario's steps say that it tests. It has no line-ups where it runs a command, or a user's step chooses. */
export function castOf(
  cast: Cast,
  { steps, file }: WrittenScenario,
): { subject?: Contract | Pipeline; lineUps: LineUp[] } {
  const { sort, name = '' } = steps.map(({ text }) => subjectNamedBy(text)).findLast(Boolean) ?? {};
  if (sort === 'stages') {
    const names = name.split(',').map((each) => each.trim());
    return { lineUps: chainLineUps(cast, names) };
  }
  if (sort === 'contract') {
    const paths = [resolve(cast.root, name), resolve(cast.root, dirname(file), name)];
    return { subject: cast.contracts.find((contract) => paths.includes(contract.file)), lineUps: [] };
  }
  if (sort === 'pipeline') {
    const found = cast.pipelines.find(
      ({ pipeline, fileName }) =>
        [fileName, pipeline.name].includes(name) || pipeline.file === resolve(cast.root, name),
    );
    return { subject: found?.pipeline, lineUps: found?.lineUps ?? [] };
  }
  const contract = contractNamed(cast, name);
  if (!contract) return { lineUps: [] };
  const lineUps = stageLineUps(cast, contract);
  // Beside a stage that bears the contract's name, a scenario that names another is about that one alone.
  const isParticular = name !== contract.name && lineUps[0]?.label === contract.name;
  return {
    subject: contract,
    lineUps: lineUps.filter(({ stages }) => !isParticular || stages[0] === stageNamed(cast, name)),
  };
}

/** The usual stages, and then each other implementation in its place. */
function chainLineUps(cast: Cast, names: string[]): LineUp[] {
  const usual = names.flatMap(
    (name) => stageNamed(cast, name) ?? cast.stages.find((stage) => stage.contract.name === name) ?? [],
  );
  if (usual.length < names.length) return [];
  const others = cast.stages.filter(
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

function stageNamed({ root, stages }: Cast, name: string): Stage | undefined {
  return stages.find((stage) => stage.name === name || stage.file === resolve(root, name));
}

function contractNamed(cast: Cast, name: string): Contract | undefined {
  return stageNamed(cast, name)?.contract ?? cast.contracts.find((contract) => contract.name === name);
}
