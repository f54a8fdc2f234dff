// Damage that a schema validator does not see, but that makes a strict consumer refuse the message.
import { type Contract, hasWorkFor, placesWaived, waiverOf } from '../../contract/contract.ts';
import { typesAt } from '../../contract/schema/places.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { type Finding, located, shown } from '../../core/finding.ts';
import { memo } from '../../core/json/memo.ts';
import { covers } from '../../core/json/places.ts';
import { formatPointer, type Path, startsWith, valueAt, withValueAt } from '../../core/json/pointer.ts';
import {
  loneSurrogatesIn,
  mayBeMisspelt,
  spellsLoneSurrogate,
  type WholeFloat,
  wholeFloatsIn,
} from '../../core/json/spelling.ts';
import type { Json } from '../../core/json/value.ts';
import { isJsonMessage, type JsonMessage, type Message } from '../../core/message.ts';
import { isWaivedHazard } from '../../generate/corpus/hazards.ts';
import { changeable } from '../pairing/identity.ts';

const FLOAT_CAUSE =
  'It is held in a float, as in a column that also has missing values. If no consumer minds, waive "integer-spelling".';
/** A whole float in a format other than JSON, whose spelling is lost when it is decoded. */
const WHOLE_FLOAT_IN_TEXT = /\d\.0+(?!\d)|\d[eE][+-]?\d/;

const wholeFloatsOf = memo(({ bytes, value }: Message) => (value === undefined ? [] : wholeFloatsIn(bytes)));
const hasLoneSurrogate = memo(({ bytes }: Message) => spellsLoneSurrogate(bytes));

/** The part of `conforms` that is about spelling. `inputs` are all those that may have had a part in the output. */
export function checkSpelling(output: Message, inputs: Message[], contract: Contract): Finding[] {
  if (!mayBeMisspelt(output.bytes) || !isJsonMessage(output)) return [];
  return [...checkSurrogates(output, inputs, contract), ...checkIntegerFields(output, inputs, contract)];
}

/** Half of a surrogate pair is damage, unless one went in. */
export function checkSurrogates(output: Message, inputs: Message[], contract: Contract): Finding[] {
  if (!hasLoneSurrogate(output) || !isJsonMessage(output) || inputs.some(hasLoneSurrogate)) return [];
  const waived = placesWaived(contract, 'conforms');
  const path = loneSurrogatesIn(output.value).find((each) => !covers(waived, each));
  if (!path) return [];
  return [
    {
      law: 'conforms',
      kind: 'lone-surrogate',
      summary: 'Half of a surrogate pair came out, which is not Unicode text.',
      cause:
        'Text is cut, reversed or indexed by UTF-16 units, in the middle of a character such as an emoji.',
      ...located(output.value, path, ['received', shown(valueAt(output.value, path))]),
      suspects: inputs,
      explainedBy: covers(changeable(contract), path) ? undefined : 'passthrough',
    },
  ];
}

/** The part of `passthrough` that is about spelling: an integer that is passed on or carried stays an integer. */
export function checkIntegersKept(output: Message, inputs: Message[], contract: Contract): Finding[] {
  const respelt = integersAsFloats(output, contract).find((each) => wasSentAsInteger(each, inputs, contract));
  if (!respelt) return [];
  const { path, literal } = respelt;
  return [
    {
      law: 'passthrough',
      kind: 'integer-spelling',
      summary: 'An integer came out written as a float.',
      cause: FLOAT_CAUSE,
      ...located(output.value, path, ['sent', String(Number(literal))], ['received', literal]),
      suspects: inputs,
    },
  ];
}

function checkIntegerFields(output: JsonMessage, inputs: Message[], contract: Contract): Finding[] {
  const waived = placesWaived(contract, 'conforms');
  const found = integersAsFloats(output, contract).find(
    (each) =>
      !covers(waived, each.path) &&
      mustBeInteger(output.value, each.path, contract) &&
      !inputs.some((input) => mayExplain(input, each, contract)),
  );
  if (!found) return [];
  const where = located(output.value, found.path, ['received', found.literal]);
  return [
    {
      law: 'conforms',
      kind: 'integer-spelling',
      summary: `An output has a float where the contract says integer: ${formatPointer(found.path) || 'it'} is ${found.literal}.`,
      cause: FLOAT_CAUSE,
      ...where,
      suspects: inputs,
      explainedBy: wasSentAsInteger(found, inputs, contract) ? 'passthrough' : undefined,
    },
  ];
}

/** Past 2^53 a double is rightly written with an exponent, and `-0.0` is the only way to write a negative zero. */
function integersAsFloats(output: Message, contract: Contract): WholeFloat[] {
  if (waiverOf(contract, 'integer-spelling')) return [];
  return wholeFloatsOf(output).filter(
    ({ literal }) => Number.isSafeInteger(Number(literal)) && !Object.is(Number(literal), -0),
  );
}

/** The second test tells which branch of the schema applies to this output. */
function mustBeInteger(output: Json, path: Path, contract: Contract): boolean {
  return (
    typesAt(contract.output, path).includes('integer') &&
    !accepts(contract.output, withValueAt(output, path, Number(valueAt(output, path)) + 0.5))
  );
}

/** A stage may copy a whole float that it was sent, or compute with one that stood in the place of an integer. */
function mayExplain(input: Message, { literal }: WholeFloat, contract: Contract): boolean {
  if (input.wire) return WHOLE_FLOAT_IN_TEXT.test(input.wire.bytes.toString('latin1'));
  return wholeFloatsOf(input).some(
    (sent) =>
      Number(sent.literal) === Number(literal) || !typesAt(contract.input, sent.path).includes('number'),
  );
}

/** Where a schema says `number`, the field is a float to its readers, and `5` and `5.0` are alike to them. */
function wasSentAsInteger({ path, literal }: WholeFloat, inputs: Message[], contract: Contract): boolean {
  if (contract.legs?.length || covers(placesWaived(contract, 'passthrough'), path)) return false;
  const number = Number(literal);
  const isIntegerIn = (input: Message): boolean => {
    const source = sourceOf(path, input.value ?? null, contract);
    return (
      source !== undefined &&
      valueAt(input.value, source) === number &&
      !wholeFloatsOf(input).some((sent) => startsWith(sent.path, source)) &&
      ![...typesAt(contract.input, source), ...typesAt(contract.output, path)].includes('number')
    );
  };
  return inputs.length > 0 && inputs.every(isIntegerIn) && !isWaivedHazard(contract, number, path.at(-1));
}

/** Where in the input the value at `path` of the output must come from, if anywhere. */
function sourceOf(path: Path, input: Json, contract: Contract): Path | undefined {
  if (!hasWorkFor(contract, input)) return path;
  const carry = contract.carries.find(({ to }) => startsWith(path, to));
  if (carry && !covers(contract.volatile, path)) return [...carry.from, ...path.slice(carry.to.length)];
  return covers(changeable(contract), path) ? undefined : path;
}
