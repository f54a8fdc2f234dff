import { dirname } from 'node:path';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { member, members } from '../../core/json/value.ts';
import type { Contract } from '../contract.ts';
import type { DataFile } from '../files/data-file.ts';
import { type Location, SetupError } from '../files/setup-error.ts';
import { type GitAddress, isAddressAt, readAddress } from '../git/address.ts';
import { type Revision, readAt, revisionAt } from '../git/other-repository.ts';
import { loadContract } from '../load-contract.ts';
import { readSettingsFile } from '../settings-file.ts';
import { type Stage, stageForCommand } from '../stage.ts';
import type { Pipeline } from '../subject.ts';
import { loadNeedsAt, refuseUrl } from './needs.ts';
import { readGraph, refuseLoopedBatches } from './read-graph.ts';

type AsWritten = Partial<Pipeline> & { pipeline: string; stages: (string | object)[] };

/** `stageNamed` finds a stage of this project. */
export function readPipeline(
  file: string,
  stageNamed: (name: string, at: Location) => Stage,
): { pipeline: Pipeline; stages: Stage[] } {
  const source = readSettingsFile(file, 'pipeline');
  const {
    pipeline: name,
    description,
    order = 'fixed',
    stages: items,
  } = source.value as unknown as AsWritten;
  const stages = items.map((item, index) => {
    const at = ['stages', String(index)];
    if (typeof item !== 'string') return stageElsewhere(source, at);
    refuseUrl(source, at);
    return stageNamed(item, source.locate(at));
  });
  const folders = Object.assign({}, ...stages.map(({ contract }) => contract.schemaFolders));
  const consumers = new Map(
    members(member(source.value, 'consumers')).map(([each]) => [
      each,
      loadNeedsAt(source, ['consumers', each], folders),
    ]),
  );
  const graph = readGraph(
    source,
    stages.map(({ name, contract }, index) => {
      const item = items[index];
      return { name: typeof item === 'string' ? item : name, contract };
    }),
  );
  if (graph) refuseLoopedBatches(source, graph, stages);
  return {
    pipeline: { name, file, description, order, consumers, graph, revisions: revisionsIn(source) },
    stages,
  };
}

/** Each revision of another repository that a pipeline file names. */
export function revisionsIn(source: DataFile): Revision[] {
  const addresses = placesOfAddresses(source).map((at) => readAddress(source, at, ['name']));
  return [...new Set(addresses.map(revisionAt))];
}

/** Stands for a contract of this project that no stage implements. */
export function unwrittenStage(contract: Contract): Stage {
  return stageForCommand(contract, { absent: 'has no stage file' }, dirname(contract.file));
}

/** The files of other repositories that a pipeline file names as stages, consumers, sources or sinks, by those names. */
export function addressesByName(source: DataFile): Map<string, GitAddress> {
  const nameAt = (at: Path): string =>
    at[0] === 'stages' ? stageElsewhere(source, at).name : (at[1] as string);
  const named = placesOfAddresses(source).filter(([key]) => key !== 'edges');
  return new Map(named.map((at) => [nameAt(at), readAddress(source, at, ['name'])]));
}

function placesOfAddresses(source: DataFile): Path[] {
  const under = (key: string): Path[] => members(member(source.value, key)).map(([each]) => [key, each]);
  const ofEdges = under('edges').map((edge) => [...edge, 'schema']);
  return [...['stages', 'consumers', 'sources', 'sinks'].flatMap(under), ...ofEdges].filter((at) =>
    isAddressAt(source, at),
  );
}

/** Only its contract is read. Its stage file, like all else that could be run, is left alone. */
function stageElsewhere(source: DataFile, at: Path): Stage {
  const address = readAddress(source, at, ['name']);
  const loaded = readAt(address, (file) => {
    if (/(^|\/)stage\.(ya?ml|json)$/.test(file))
      throw new SetupError(`${address.path} is a stage file`, 'Name its contract.');
    return loadContract(file);
  });
  const contract = {
    ...loaded,
    name: (valueAt(source.value, [...at, 'name']) as string | undefined) ?? loaded.name,
    examples: (...how: Parameters<typeof loaded.examples>) => readAt(address, () => loaded.examples(...how)),
    // Another team neither excuses this pipeline from a law, nor decides where its schemas are looked for.
    waivers: [],
    schemaFolders: {},
  };
  return stageForCommand(contract, { absent: 'is in another repository' }, dirname(source.file));
}
