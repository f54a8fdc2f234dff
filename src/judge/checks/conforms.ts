import { isUtf8 } from 'node:buffer';
import { type Contract, placesWaived, waiverOf } from '../../contract/contract.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import { type Violation, violation } from '../../contract/schema/validator.ts';
import { type Finding, located, shown } from '../../core/finding.ts';
import { same } from '../../core/json/differences.ts';
import { type Places, touches } from '../../core/json/places.ts';
import { formatPointer, valueAt, withoutValueAt, withValueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import { isByLine } from '../../io/formats/codec.ts';
import { CUT_TEXT, quotedBytes } from '../../io/formats/wire-form.ts';
import { changeable } from '../pairing/identity.ts';
import { damageDone } from './passthrough.ts';
import { checkDeletes, refusedTombstone } from './tombstones.ts';

const IMPOSSIBLE =
  'The stage left this as it came in, as the contract demands. "input" allows it and "output" does not: fix one of them.';
const NOT_NUMBERS = 'NaN and Infinity are not JSON.';

/** `inputs` are those that the output may have come from. */
export function checkConforms(output: Message, inputs: Message[], contract: Contract): Finding[] {
  const { value } = output;
  const undeleting = checkDeletes(output, inputs, contract);
  if (undeleting) return [undeleting];
  if (value === undefined) return [notInFormat(output, inputs) ?? notJson(output, inputs)];
  const excused = placesWaived(contract, 'conforms');
  const broken = violation(contract.output, value, excused);
  if (!broken) return [];
  if (output.envelope?.isTombstone) return [refusedTombstone(inputs)];
  const input = inputs.length === 1 ? inputs[0]?.value : undefined;
  const repaired =
    input === undefined || waiverOf(contract, 'passthrough') ? value : undoDamage(contract, input, value);
  const remaining = repaired === value ? broken : violation(contract.output, repaired, excused);
  if (!remaining) return [{ ...misfit(broken, value, inputs), kind: 'damaged', explainedBy: 'passthrough' }];
  const { path } = remaining;
  const isForced =
    input !== undefined &&
    !touches(changeable(contract), path) &&
    same(valueAt(input, path), valueAt(value, path));
  return [{ ...misfit(remaining, value, inputs), cause: isForced ? IMPOSSIBLE : undefined }];
}

/** Checks one output against a consumer's own schema. */
export function checkNeeds(output: Message, title: string, needs: SchemaNode): Finding[] {
  const broken = output.value === undefined ? undefined : violation(needs, output.value);
  if (!broken) return [];
  const finding = misfit(broken, output.value ?? null, [], title);
  return [{ ...finding, law: 'expectation' }];
}

/** Checks an output against any schema, where there is no input to trace the fault to. */
export function checkAgainst(output: Message, title: string, schema: SchemaNode, excused: Places): Finding[] {
  if (output.value === undefined) return [notInFormat(output, []) ?? notJson(output, [])];
  const broken = violation(schema, output.value, excused);
  return broken ? [misfit(broken, output.value, [], title)] : [];
}

function misfit(
  { path, message }: Violation,
  value: Json,
  suspects: Message[],
  schema = 'the contract',
): Finding {
  const where = located(value, path, ['received', shown(valueAt(value, path))]);
  const summary = `An output does not fit ${schema}: ${formatPointer(path) || 'it'} ${message}.`;
  return { law: 'conforms', kind: `misfit ${formatPointer(where.place ?? [])}`, summary, ...where, suspects };
}

function notInFormat(output: Message, suspects: Message[]): Finding | undefined {
  if (!output.wire) return undefined;
  const { codec, problem, cause } = output.wire;
  const text = quotedBytes(output).toString();
  const summary = `${isByLine(codec) ? 'A line' : 'Something'} came out that is not a message in ${codec.title}: ${problem}.`;
  return { law: 'conforms', kind: 'not-json', summary, facts: [['received', text]], cause, suspects };
}

function notJson({ bytes, problem }: Message, suspects: Message[]): Finding {
  const text = bytes.toString();
  if (problem?.includes('the limit of')) {
    const summary = `A line came out that may be JSON, and is past a limit of stagecheck: ${problem}.`;
    return { law: 'conforms', kind: 'not-json', summary, facts: [['received', text]], suspects };
  }
  const cause = !isUtf8(bytes)
    ? CUT_TEXT
    : /\b(NaN|Infinity)\b/.test(text)
      ? NOT_NUMBERS
      : /^\s*[{[]\s*$/.test(text)
        ? 'The JSON is pretty-printed. Write each message on one line.'
        : /^\s*[{[]/.test(text)
          ? 'JSON is put together by hand, or messages are written with no line end between them.'
          : 'A log line is written to the output. Logs belong on stderr.';
  const summary = `A line came out that is not JSON: ${problem}.`;
  const causeIn = cause === NOT_NUMBERS ? { python: "Python's json.dumps writes them." } : undefined;
  return {
    law: 'conforms',
    kind: 'not-json',
    summary,
    facts: [['received', text]],
    cause,
    causeIn,
    suspects,
  };
}

export function undoDamage(contract: Contract, input: Json, output: Json): Json {
  return damageDone(contract, input, output).reduce(
    (value, { path, before }) =>
      before === undefined ? withoutValueAt(value, path) : withValueAt(value, path, before),
    output,
  );
}
