import { suggest } from '../contract/files/suggest.ts';
import type { Scenario } from './scenario.ts';

/** Where a stage is in the pipeline. Its contract's name serves too, so that a step still holds under `--stage`. */
export function positionOf(scenario: Scenario, name: string): number {
  const { stages, name: pipeline } = scenario.subject;
  const names = stages.map((stage) => stage.name);
  const at = names.includes(name)
    ? names.indexOf(name)
    : stages.findIndex(({ contract }) => contract.name === name);
  return at >= 0 ? at : scenario.refuse(`"${pipeline}" has no stage "${name}"`, suggest(name, names));
}
