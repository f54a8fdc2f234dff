// Whether a law is to be judged on a subject at all.

import type { Contract, Waiver } from '../contract/contract.ts';
import { waiverOf } from '../contract/contract.ts';
import { SetupError } from '../contract/files/setup-error.ts';
import { contractAsWired } from '../contract/ports/as-wired.ts';
import { paramsOf } from '../contract/promises/promises.ts';
import type { Stage } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import type { Inapplicable, Law, Part } from './law.ts';

/** Why a part of a law is not judged at all: the part has no meaning on these transports, or is waived. */
export function excuseFrom(subject: Subject, law: Law, part: Part): string | undefined {
  const waiver = waiverFor(subject.contract, law, part);
  const isWaivedByAll = law.isOfPipelines || stagesHeldTo(subject, law, part).length === 0;
  return (
    subject.contract.inapplicable?.[part.name ?? law.name] ??
    (waiver && isWaivedByAll ? `waived: ${waiver.reason}` : undefined)
  );
}

/** Whether `check` will put this part of a law to the subject, as far as the files say. */
export function isToBeJudged(subject: Subject, law: Law, part: Part): boolean {
  const isUnpromised = law.promise === 'required' && !subject.contract.promises.includes(law.name);
  if (isUnpromised || excuseFrom(subject, law, part)) return false;
  try {
    return !whyInapplicable(subject, law, [...law.applies, ...part.applies]);
  } catch {
    // Judging the law reports what is wrong with its conditions.
    return false;
  }
}

export function whyInapplicable(
  subject: Subject,
  law: Law,
  conditions: Law['applies'],
): Inapplicable | undefined {
  for (const condition of conditions) {
    let answer: ReturnType<typeof condition>;
    try {
      answer = condition(subject, lawParams(subject.contract, law));
    } catch (error) {
      if (error instanceof SetupError) throw error;
      throw new SetupError(
        `"applies" of the law "${law.name}" failed: ${(error as Error).stack ?? error}`,
        'That says nothing of the stage.',
      );
    }
    if (answer === true) continue;
    if (typeof answer?.no !== 'string')
      throw new SetupError(
        `"applies" of the law "${law.name}" gave ${answer}`,
        'Give true, or { no: reason }.',
      );
    return answer;
  }
  return undefined;
}

/** Promising a law without what it needs (such as "services") is an error in the contract, whatever the stage does. */
export function refuseEmptyPromises(subject: Subject, laws: Law[]): void {
  const { contract } = subject;
  for (const law of laws.filter(
    ({ name }) => contract.promises.includes(name) && !waiverOf(contract, name),
  )) {
    const lack = whyInapplicable(
      subject,
      law,
      law.applies.filter(({ isOfContract }) => isOfContract),
    );
    if (lack)
      throw new SetupError(
        `"${law.name}" is promised, but ${lack.no}`,
        'Add what it lacks, or take back the promise.',
        {
          file: contract.file,
        },
      );
  }
}

export function stagesHeldTo({ stages }: Subject, law: Law, part: Part): Stage[] {
  return stages.filter((stage) => !waiverFor(contractAsWired(stage), law, part));
}

export function waiverFor(contract: Contract, law: Law, part: Part): Waiver | undefined {
  return waiverOf(contract, law.name) ?? waiverOf(contract, part.name ?? law.name);
}

/** Typed `never` so that any law accepts them. They were validated against the law's schema with the contract. */
export function lawParams(contract: Contract, law: Law): never {
  return paramsOf(contract, law.name) as never;
}
