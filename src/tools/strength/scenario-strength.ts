// Which damage to a scenario's own outputs its expectations would notice.

import type { Contract } from '../../contract/contract.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import { type Json, typeOf } from '../../core/json/value.ts';
import { isJsonMessage, type Message } from '../../core/message.ts';
import { DAMAGES, type FieldStrength } from '../../core/strength.ts';
import { spread } from '../../engine/sample.ts';
import type { Expectation } from '../../judge/checks/expectations/expectation.ts';
import { differencesFrom, type Expected } from '../../judge/checks/expectations/matching.ts';
import { lookalikesOf, type Mutant, mutantOf, type WrongValues } from './damage.ts';
import { writtenFields } from './written-fields.ts';

/** A step has asserted that just these outputs came. Without an expectation, it only counted them. */
export interface Assertion {
  outputs: Message[];
  expectation?: Expectation;
  /** The outputs were handed to a user's own step, and what it asserted is not known. */
  isOfOwnStep?: boolean;
}

const MOST = { outputsOfStep: 32, valuesOfField: 8 };

const EMPTY_VALUES: Partial<Record<ReturnType<typeof typeOf>, Json>> = {
  string: '',
  number: 0,
  boolean: false,
};

/** A scenario may have only one output, so a field gets stuck at the empty value of its type. */
const WRONG_VALUES: WrongValues = {
  constant: ({ value }) => EMPTY_VALUES[typeOf(value)],
  swapped: (at) => lookalikesOf(at)[0]?.[1] ?? null,
};

/** Lists only the fields that the scenario does something to guard. */
export function scenarioStrength(contract: Contract, assertions: Assertion[]): FieldStrength[] {
  const testsOf = new Map<Message, ((damaged: Message) => boolean)[]>();
  for (const { outputs, expectation } of assertions)
    for (const [index, output] of spread([...outputs.entries()], MOST.outputsOfStep))
      testsOf.set(output, [
        ...(testsOf.get(output) ?? []),
        ...(expectation ? [testInPlaceOf(output, index, expectation)] : []),
      ]);
  const outputsOf = (some: Assertion[]): Set<Message> => new Set(some.flatMap(({ outputs }) => outputs));
  const counted = outputsOf(assertions.filter(({ isOfOwnStep }) => !isOfOwnStep));
  const handedOut = outputsOf(assertions.filter(({ isOfOwnStep }) => isOfOwnStep));
  const isNoticed = ({ at, outputs: [damaged] }: Mutant): boolean =>
    damaged ? (testsOf.get(at.output) ?? []).some((passes) => !passes(damaged)) : counted.has(at.output);

  const answers = [...testsOf.keys()].filter(isJsonMessage).map((output) => ({ outputs: [output] }));
  return writtenFields(contract, answers).flatMap(({ place, occurrences }) => {
    const sample = spread([...new Map(occurrences.map((at) => [at.value, at])).values()], MOST.valuesOfField);
    const missed = DAMAGES.filter(
      (damage) => !sample.flatMap((at) => mutantOf(at, damage, WRONG_VALUES) ?? []).some(isNoticed),
    );
    const field = { pointer: formatPointer(place), missed };
    if (occurrences.some(({ output }) => handedOut.has(output))) return [{ ...field, isTrusted: true }];
    return missed.length < DAMAGES.length ? [field] : [];
  });
}

/** Whether a message would pass for `output`. The whole list is not matched again, since it may be long. */
function testInPlaceOf(
  output: Message,
  index: number,
  expectation: Expectation,
): (message: Message) => boolean {
  const fits = (expected: Expected, message: Message): boolean =>
    differencesFrom(expected, message, expectation).length === 0;
  const inTurn = expectation.messages[index];
  const own =
    inTurn && fits(inTurn, output) ? inTurn : expectation.messages.find((each) => fits(each, output));
  return (message) => !own || fits(own, message);
}
