// How much a passing `check` is worth: which damage to the run's own outputs the contract would notice.

import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { type Contract, placesWaived, waiverOf } from '../../contract/contract.ts';
import { violation } from '../../contract/schema/validator.ts';
import { memo } from '../../core/json/memo.ts';
import { formatPointer, valueAt } from '../../core/json/pointer.ts';
import { isContainer } from '../../core/json/value.ts';
import { DAMAGES, type Damage, type FieldStrength } from '../../core/strength.ts';
import { spread } from '../../engine/sample.ts';
import { damageDone } from '../../judge/checks/passthrough.ts';
import { testRules } from '../../judge/checks/rules.ts';
import type { Answer } from './answers.ts';
import { lookalikesOf, type Mutant, mutantOf, type WrongValues } from './damage.ts';
import { guardFor } from './guard-line.ts';
import { type Occurrence, writtenFields } from './written-fields.ts';

/** How many outputs each damage is tried on. Wide or long messages get fewer, so that the cost stays small. */
const TRIES = { fewest: 3, most: 32, bytesInAll: 400_000 };

export function contractStrength(contract: Contract, answers: Answer[]): FieldStrength[] {
  const fields = writtenFields(contract, answers);
  const complaintsBefore = memo((answer: Answer) => complaintsAbout(contract, answer));

  function isNoticed({ at: { answer, output }, outputs }: Mutant): boolean {
    const damaged = answer.outputs.flatMap((each) => (each === output ? outputs : [each]));
    return complaintsAbout(contract, { ...answer, outputs: damaged }).some(
      (complaint) => !complaintsBefore(answer).includes(complaint),
    );
  }

  return fields.map((field) => {
    const sample = sampleOf(field.occurrences, TRIES.bytesInAll / fields.length);
    const wrong = wrongValuesFor(sample);
    const isMissed = (damage: Damage): boolean => {
      const mutants = sample.flatMap((at) => mutantOf(at, damage, wrong) ?? []);
      return mutants.length > 0 && !mutants.some(isNoticed);
    };
    const missed = DAMAGES.filter(isMissed);
    const pointer = formatPointer(field.place);
    return missed.length > 0
      ? { pointer, missed, guard: guardFor(contract, field, missed, answers) }
      : { pointer, missed };
  });
}

/** What the laws that are not waived have against an answer, as one key for each complaint. */
function complaintsAbout(contract: Contract, { input, envelope, partners, outputs }: Answer): string[] {
  const misfits = (): string[] =>
    outputs
      .flatMap(({ value }) => violation(contract.output, value, placesWaived(contract, 'conforms')) ?? [])
      .map(({ path, keyword }) => `${formatPointer(path)} ${keyword}`);
  const byLaw: Record<string, () => string[]> = input
    ? {
        conforms: misfits,
        'no-loss': () => (outputs.length < allowedOutputs(contract, input)[0] ? ['lost'] : []),
        passthrough: () =>
          outputs
            .flatMap(({ value }) => damageDone(contract, input.value, value))
            .map(({ path }) => formatPointer(path)),
        rules: () =>
          contract.rules.length === 0
            ? []
            : testRules(contract, { input, envelope, partners, outputs, isComplete: true }).flatMap(
                ([rule, failure]) => (failure ? [rule.name] : []),
              ),
      }
    : { conforms: misfits };
  return Object.entries(byLaw).flatMap(([law, complaints]) =>
    waiverOf(contract, law) ? [] : complaints().map((each) => `${law} ${each}`),
  );
}

/** Occurrences with different values first, so that a rare value is among them. Rules can judge only traced ones. */
function sampleOf(occurrences: Occurrence[], mostBytes: number): Occurrence[] {
  const traced = occurrences.filter(({ answer }) => answer.input);
  const candidates = traced.length > 0 ? traced : occurrences;
  const oneForEachValue = [...new Map(candidates.toReversed().map((at) => [at.value, at])).values()];
  const varied = new Set([...spread(oneForEachValue, TRIES.most / 2), ...spread(candidates, TRIES.most / 2)]);
  let bytes = 0;
  return [...varied].filter(({ answer }, index) => {
    const size = answer.outputs.reduce((sum, output) => sum + output.bytes.length, 0);
    const fits = index < TRIES.fewest || bytes + size <= mostBytes;
    if (fits) bytes += size;
    return fits;
  });
}

/** Values that the stage really wrote, which the schema is likely to accept: a wrong type is too easy to notice. */
function wrongValuesFor(sample: Occurrence[]): WrongValues {
  const constant = sample.find(({ value }) => value !== null && !isContainer(value))?.value;
  const [first] = sample;
  const [neighbour] = (first && lookalikesOf(first)[0]) ?? [];
  return {
    constant: () => constant,
    swapped: ({ output, path }) =>
      neighbour === undefined ? undefined : valueAt(output.value, path.with(-1, neighbour)),
  };
}
