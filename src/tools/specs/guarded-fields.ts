import { covers, touches } from '../../core/json/places.ts';
import { type Path, parsePointer } from '../../core/json/pointer.ts';
import type { FieldStrength } from '../../core/strength.ts';
import { changeable } from '../../judge/pairing/identity.ts';
import type { ContractSpec, LineUp, Model, Standing } from './model.ts';

/** The fields that a stage writes, with the damage that neither its contract nor any passing scenario would notice. */
export function combinedStrength(model: Model, spec: ContractSpec, lineUp: LineUp): FieldStrength[] {
  const measured = spec.laws
    .flatMap(({ standings }) => standings.get(lineUp.label)?.result ?? [])
    .filter(({ strength }) => strength)
    .toSorted((left, right) => Date.parse(left.at) - Date.parse(right.at));
  const ofScenarios = [
    ...spec.scenarios.flatMap(({ standings }) => guardedBy(standings.get(lineUp.label))),
    ...guardedInPipelines(model, lineUp),
  ].map((field) => ({ ...field, place: parsePointer(field.pointer) }));
  return (measured.at(-1)?.strength ?? []).map((field) => {
    const place = parsePointer(field.pointer);
    const guards = ofScenarios.filter((each) => isSameField(place, each.place));
    return {
      ...field,
      missed: field.missed.filter((damage) => guards.every(({ missed }) => missed.includes(damage))),
      isTrusted: guards.some(({ isTrusted }) => isTrusted),
    };
  });
}

/** What a pipeline's scenario guards at its end, it guards for the only stage that writes there. */
function guardedInPipelines({ pipelines }: Model, { stages: [stage] }: LineUp): FieldStrength[] {
  return pipelines
    .flatMap(({ scenarios }) => scenarios)
    .flatMap(({ lineUps, standings }) =>
      lineUps.flatMap(({ label, stages }) => {
        if (!stages.some(({ file }) => file === stage?.file)) return [];
        const others = stages.filter(({ file }) => file !== stage?.file);
        const ofOthers = others.flatMap(({ contract }) => changeable(contract));
        return guardedBy(standings.get(label)).filter(
          ({ pointer }) => !touches(ofOthers, parsePointer(pointer)),
        );
      }),
    );
}

function guardedBy(standing: Standing | undefined): FieldStrength[] {
  return standing?.state === 'passed' ? (standing.result?.strength ?? []) : [];
}

/** A scenario may see too few keys of a map to tell that they are data, so its key may stand where `check` has `*`. */
function isSameField(checked: Path, inScenario: Path): boolean {
  return checked.length === inScenario.length && covers([checked], inScenario);
}
