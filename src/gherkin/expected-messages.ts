import { respelt } from '../contract/ports/as-evolved.ts';
import type { SchemaNode } from '../contract/schema/node.ts';
import { valueAt } from '../core/json/pointer.ts';
import { isObject } from '../core/json/value.ts';
import { type Message, messageFromValue } from '../core/message.ts';
import type { Codec } from '../io/formats/codec.ts';
import { checkExpectation, type Expectation } from '../judge/checks/expectations/expectation.ts';
import type { Expected } from '../judge/checks/expectations/matching.ts';
import { failUnshrunk } from './failure.ts';
import type { Scenario } from './scenario.ts';
import { type Argument, columnPath, messagesIn, noteForRedaction, partialRowsIn } from './step-arguments.ts';

/** The expected messages of a step that lists only some fields. */
export function partialsIn(
  scenario: Scenario,
  argument: Argument,
  schema: SchemaNode,
  codec?: Codec,
): Expected[] {
  const expected =
    typeof argument === 'object'
      ? partialRowsIn(scenario, argument, schema)
      : codec?.format.schemaFile
        ? // Without the codec, which would fill in the defaults of the fields that the step does not name.
          messagesIn(scenario, argument, schema).map(({ value }) => messageFromValue(respelt(value, schema)))
        : messagesIn(scenario, argument, schema, codec);
  if (expected.every(({ value }) => isObject(value) && Object.keys(value).length === 0))
    scenario.refuse(
      'this step names no field, so any message would do',
      'Fill in a value. An empty cell is not compared.',
    );
  return noteForRedaction(scenario, expected);
}

/** Fails the scenario unless just these messages came. `argument` is what they were read from. */
export function requireMessages(
  scenario: Scenario,
  expectation: Expectation,
  actual: Message[],
  who: string,
  argument?: Argument,
): void {
  failUnshrunk(scenario, checkExpectation(expectation, actual, who));
  const [header = [], ...rows] = expectation.partial && typeof argument === 'object' ? argument.raw() : [];
  // An empty column looks like "this field is absent", but is not compared, so it could hide a failure.
  const misleading = header.find(
    (name, column) =>
      rows.every((row) => row[column] === '') &&
      actual.some(({ value }) => valueAt(value, columnPath(name)) !== undefined),
  );
  if (misleading !== undefined)
    scenario.refuse(
      `the column "${misleading}" is empty, so it is not compared, though a message has that field`,
      'Fill it in, or remove it.',
    );
}
