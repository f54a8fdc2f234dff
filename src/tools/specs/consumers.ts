import { basename, dirname, join } from 'node:path';
import type { Contract } from '../../contract/contract.ts';
import { readDataFile } from '../../contract/files/data-file.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { loadSchemaFile, loadSchemaValue } from '../../contract/schema/load.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { pactMessages } from '../../contract/schema/pact.ts';
import type { Pipeline } from '../../contract/subject.ts';
import { findFiles } from '../../contract/traffic.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { valueAt } from '../../core/json/pointer.ts';
import {
  CONSUMER_NEEDS,
  CONSUMER_NEEDS_FILE,
  PACT_EXPECTS,
  PACT_MESSAGES,
} from '../../gherkin/consumer-phrases.ts';
import { type Sentence, sentencesOf } from '../../gherkin/sentences.ts';
import type { StepResult } from '../../report/results.ts';
import type { FeatureSpec, PipelineSpec, ScenarioSpec } from './model.ts';
import { projectPath } from './results/fingerprints.ts';
import { type SchemaField, schemaFields } from './schema-fields.ts';

/** Something outside the project's stages that depends on their output. */
export interface Consumer {
  name: string;
  sort: 'consumer' | 'sink';
  /** The page that describes it is this one's. A feature is the owner where its scenario joins stages itself. */
  owner: Contract | Pipeline | FeatureSpec;
  /** The contracts of the stages before it, in order. */
  contracts: Contract[];
  statedIn: string[];
  /** Absent if its schema cannot be read. The scenario that states it then reports why. */
  fields?: SchemaField[];
}

interface Needs {
  name: string;
  schema?: SchemaNode;
}

type Statement = Needs & Pick<Consumer, 'sort' | 'owner' | 'contracts'> & { file: string };

const INLINE = sentencesOf(CONSUMER_NEEDS);
const IN_FILE = sentencesOf(CONSUMER_NEEDS_FILE);
const IN_PACT = sentencesOf(PACT_EXPECTS, { messages: PACT_MESSAGES });

/** The consumers and sinks of pipeline files, and the consumers and pacts of scenarios. */
export function findConsumers(root: string, pipelines: PipelineSpec[], features: FeatureSpec[]): Consumer[] {
  const statements = [
    ...pipelines.flatMap((spec) => ofPipeline(root, spec)),
    ...features.flatMap((feature) => feature.scenarios.flatMap((each) => ofScenario(root, feature, each))),
  ];
  const groups: Statement[][] = [];
  for (const statement of statements) {
    const group = groups.find(([first]) => first?.name === statement.name && first.owner === statement.owner);
    if (group) group.push(statement);
    else groups.push([statement]);
  }
  return groups.map((group) => {
    const { name, sort, owner, contracts } = group[0] as Statement;
    const schemas = group.flatMap(({ schema }) => schema ?? []);
    return {
      name,
      sort,
      owner,
      contracts,
      statedIn: [...new Set(group.map(({ file }) => file))],
      fields: schemas.length === group.length ? schemaFields({ allOf: schemas }).fields : undefined,
    };
  });
}

function ofPipeline(root: string, { pipeline, contracts }: PipelineSpec): Statement[] {
  const about = { owner: pipeline, contracts, file: projectPath(root, pipeline.file) };
  return [
    ...[...(pipeline.consumers ?? [])].map(
      ([name, schema]): Statement => ({ ...about, sort: 'consumer', name, schema }),
    ),
    ...(pipeline.graph?.edges ?? []).flatMap(({ sink, needs }): Statement[] =>
      sink && needs ? [{ ...about, sort: 'sink', name: sink, schema: needs }] : [],
    ),
  ];
}

function ofScenario(
  root: string,
  feature: FeatureSpec,
  { subject, lineUps, steps, file }: ScenarioSpec,
): Statement[] {
  const contracts =
    lineUps[0]?.stages.map(({ contract }) => contract) ?? (subject && 'kind' in subject ? [subject] : []);
  return steps
    .flatMap((step) => needsIn(step, root, join(root, file), contracts))
    .map((needs) => ({ ...needs, sort: 'consumer', owner: subject ?? feature, contracts, file }));
}

function needsIn({ text, argument }: StepResult, root: string, file: string, contracts: Contract[]): Needs[] {
  const folders = Object.assign({}, ...contracts.map(({ schemaFolders }) => schemaFolders));
  const filesNamed = (pattern: string): string[] => findFiles(pattern, [dirname(file), root]);
  const read = (sentences: Sentence[]) => sentences.flatMap((each) => each.read(text) ?? []) as string[];

  const [inline] = read(INLINE);
  if (inline !== undefined) {
    const value = tryParseJson(argument.slice(1, -1).join('\n'));
    return unlessUnreadable(inline, () => [
      { name: inline, schema: value === undefined ? undefined : loadSchemaValue(value, { file }, folders) },
    ]);
  }
  const [name, address] = read(IN_FILE);
  if (name !== undefined && address !== undefined) {
    const [pattern = '', ...fragment] = address.split('#');
    return unlessUnreadable(name, () => [
      { name, schema: loadSchemaFile([filesNamed(pattern)[0], ...fragment].join('#'), '.', { folders }) },
    ]);
  }
  const [, pacts] = read(IN_PACT);
  return pacts === undefined ? [] : unlessUnreadable(pacts, () => filesNamed(pacts).map(needsOfPact));
}

function needsOfPact(file: string): Needs {
  const pact = readDataFile(file);
  const name = valueAt(pact.value, ['consumer', 'name']);
  return {
    name: typeof name === 'string' ? name : basename(file),
    schema: { anyOf: pactMessages(pact).map(({ schema }) => schema) },
  };
}

function unlessUnreadable(name: string, load: () => Needs[]): Needs[] {
  try {
    return load();
  } catch (error) {
    if (error instanceof SetupError) return [{ name }];
    throw error;
  }
}
