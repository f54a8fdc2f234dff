import { type Contract, waiverOf } from '../../contract/contract.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { Project } from '../../contract/project.ts';
import type { Law } from '../../engine/law.ts';
import { lawsFor, withinReach } from '../../laws/catalogue.ts';
import { findConsumers } from './consumers.ts';
import { contractFields } from './contract-fields.ts';
import { readFeatures, type WrittenFeature } from './features.ts';
import { type Inventory, readInventory, stageLineUps, subjectIn } from './inventory.ts';
import type { FeatureSpec, Judged, LineUp, Model, Standing, Standings, State } from './model.ts';
import { Fingerprints, projectPath, UNKNOWN } from './results/fingerprints.ts';
import type { SavedResult } from './results/result-store.ts';

interface Evidence {
  root: string;
  results: SavedResult[];
  fingerprints: Fingerprints;
}

/** The column of a scenario whose stage has no stage file, or is chosen by a user's own step. */
const OWN_COMMAND = 'its own stage';

export async function buildModel(project: Project, results: SavedResult[]): Promise<Model> {
  const { root } = project;
  const inventory = readInventory(project);
  const evidence = { root, results, fingerprints: new Fingerprints(root) };
  const features = (await readFeatures(root)).map((feature) => judgeFeature(feature, inventory, evidence));
  const scenariosOf = (subject: object): Judged['scenarios'] =>
    features.flatMap(({ scenarios }) => scenarios.filter((scenario) => scenario.subject === subject));
  const described = {
    root,
    features,
    contracts: inventory.contracts.map((contract) => {
      const lineUps = stageLineUps(inventory, contract);
      const laws = lawsFor({ contract, stages: lineUps.flatMap(({ stages }) => stages) }).map((law) =>
        judgeLaw(law, lineUps, contract, evidence),
      );
      return { contract, ...contractFields(contract), lineUps, laws, scenarios: scenariosOf(contract) };
    }),
    pipelines: inventory.pipelines.map(({ pipeline, contracts, lineUps }) => {
      const stages = lineUps.flatMap((lineUp) => lineUp.stages);
      const laws = withinReach(lawsFor({ stages }), stages).map((law) =>
        judgeLaw(law, lineUps, undefined, evidence, projectPath(root, pipeline.file)),
      );
      return { pipeline, contracts, lineUps, laws, scenarios: scenariosOf(pipeline) };
    }),
  };
  return { ...described, consumers: findConsumers(root, described.pipelines, features) };
}

/** For a pipeline, `contract` is undefined and `definedBy` is the pipeline's file. */
function judgeLaw(
  { name, isOfPipelines }: Law,
  lineUps: LineUp[],
  contract: Contract | undefined,
  evidence: Evidence,
  definedBy?: string,
): Judged['laws'][number] {
  const results = evidence.results.filter(
    (each) => !each.feature && each.name === name && each.definedBy === definedBy,
  );
  const standing = (lineUp: LineUp): Standing => {
    const waivers = lineUp.stages.map((stage) => waiverOf(contractAsWired(stage), name));
    const waiver = waivers.find(Boolean);
    if (waiver && (isOfPipelines || waivers.every(Boolean)))
      return { state: 'waived', reason: waiver.reason };
    return lawsFor({ contract, stages: lineUp.stages }).some((law) => law.name === name)
      ? standingOn(lineUp, results, evidence.fingerprints.law(name), evidence)
      : { state: 'skipped', reason: 'it is no batch job' };
  };
  return { law: name, standings: new Map(lineUps.map((lineUp) => [lineUp.label, standing(lineUp)])) };
}

function judgeFeature(feature: WrittenFeature, inventory: Inventory, evidence: Evidence): FeatureSpec {
  const digests = feature.scenarios.map((scenario) => evidence.fingerprints.scenario(scenario));
  const inFile = evidence.results.filter((result) => result.feature === feature.file);
  const scenarios = feature.scenarios.map((scenario, index) => {
    const digest = digests[index] as string;
    // The rows of a Scenario Outline share a name, so do not mistake another row's result for a stale one of this
    // row.
    const results = inFile.filter(
      ({ name, basis }) =>
        name === scenario.name && (basis.scenario === digest || !digests.includes(basis.scenario)),
    );
    const { subject, lineUps } = subjectIn(inventory, scenario);
    const standings: Standings = new Map(
      lineUps.map((each) => [each.label, standingOn(each, results, digest, evidence)]),
    );
    if (lineUps.length === 0) standings.set(OWN_COMMAND, lastStanding(results, digest, evidence));
    const placed = lineUps.map(({ label }) => standings.get(label)?.result);
    const swappedFiles = lineUps.flatMap(({ swapped }) =>
      swapped?.file ? projectPath(evidence.root, swapped.file) : [],
    );
    const otherRuns = results
      .filter(
        (result) => !placed.includes(result) && !result.stages.some((file) => swappedFiles.includes(file)),
      )
      .map((result) => lastStanding([result], digest, evidence))
      .filter(({ result }) => result);
    return { ...scenario, subject, lineUps, standings, otherRuns };
  });
  return { ...feature, scenarios };
}

/** If the line-up never ran exactly as it is, falls back to any run that included its swapped stage. */
function standingOn(
  { stages, swapped }: LineUp,
  results: SavedResult[],
  digest: string,
  evidence: Evidence,
): Standing {
  const files = stages.flatMap(({ file }) => (file ? projectPath(evidence.root, file) : []));
  const exact = lastStanding(
    results.filter((result) => result.stages.join('\n') === files.join('\n')),
    digest,
    evidence,
  );
  if (exact.result || !swapped) return exact;
  const swappedFile = projectPath(evidence.root, swapped.file ?? '');
  return lastStanding(
    results.filter((result) => result.stages.includes(swappedFile)),
    digest,
    evidence,
  );
}

function lastStanding(results: SavedResult[], digest: string, { fingerprints }: Evidence): Standing {
  const changes = ({ feature, stages, definedBy, stepFiles, basis }: SavedResult): string[] => {
    const steps = feature ? fingerprints.steps(stepFiles) : undefined;
    const now = { ...fingerprints.subject(stages, definedBy), scenario: digest, steps };
    return (['contract', 'stage', 'scenario', 'steps'] as const)
      .filter((part) => now[part] === UNKNOWN || now[part] !== basis[part])
      .map((part) =>
        part === 'steps'
          ? 'step files'
          : part === 'scenario' && !feature
            ? 'law or its accepted findings'
            : part,
      );
  };
  const result = results.findLast((each) => changes(each).length === 0);
  const last = results.at(-1);
  if (!last) return { state: 'not run' };
  if (!result)
    return {
      state: 'stale',
      reason: `the ${changes(last).join(' and the ')} changed since it ran`,
      outdated: last,
    };
  return { state: stateOf(result), reason: result.isUnknown ? undefined : result.reason, result };
}

export function stateOf({ feature, status, isUnknown }: SavedResult): State {
  const asLaw = { passed: 'held', failed: 'broken', skipped: 'skipped', error: 'error' } as const;
  return isUnknown ? 'unknown' : feature ? status : asLaw[status];
}
