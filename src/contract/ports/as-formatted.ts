import { coversAll } from '../../core/json/places.ts';
import type { JsonMessage } from '../../core/message.ts';
import type { Codec } from '../../io/formats/codec.ts';
import type { Contract } from '../contract.ts';
import { refuseMistypedRedact } from '../mistyped-redact.ts';
import type { SchemaNode } from '../schema/node.ts';
import { hasDecimals } from '../schema/search.ts';
import type { Stage } from '../stage.ts';
import { codecsOf, isAllJson } from './codecs.ts';
import type { Leg } from './encodings.ts';
import { keyedWiresOf } from './keyed-wires.ts';

type Inapplicable = NonNullable<Contract['inapplicable']>;

/** The contract, adjusted for what the stage's message formats cannot carry. */
export function contractAsFormatted(stage: Stage): Contract {
  const { contract } = stage;
  if (isAllJson(stage)) return contract;
  const codecs = codecsOf(stage);
  const { writes, volatile, carries, kind } = contract;
  const rewritten = kind === 'aggregate' ? [[]] : [...writes, ...volatile, ...carries.map(({ to }) => to)];
  // What came in a cell can go out in one, even where the two schemas would type it differently.
  const isCellToCell = codecs.input?.format.asField && codecs.input.format === codecs.output?.format;
  const needsBytes =
    stage.wiring.output.transport === 'reply' && codecs.output?.format.schemaFile !== undefined;
  const { tombstones } = keyedWiresOf([stage]);
  // What an output in Avro or Protobuf can carry, its schema says.
  const legs: Leg[] = [
    ...(codecs.input
      ? [{ codec: codecs.input, rewritten: [], carries: [], hasTombstones: tombstones?.input, needsBytes }]
      : []),
    ...(codecs.output && !isCellToCell && !codecs.output.format.schemaFile
      ? [{ codec: codecs.output, rewritten, carries, hasTombstones: tombstones?.output }]
      : []),
  ];
  const isText = codecs.input?.format.holdsOnlyStrings;
  const input = isText ? asText(contract.input) : contract.input;
  // Only now can examples in the stage's format be read.
  refuseMistypedRedact({ ...contract, input, codecs }, () => ({ file: contract.file }));
  let examples: JsonMessage[] | undefined;
  return {
    ...contract,
    input,
    output:
      contract.output === contract.input && codecs.output?.format.holdsOnlyStrings ? input : contract.output,
    examples: () => (examples ??= contract.examples(codecs.input)),
    numbers: codecs.input?.format.schemaFile && hasDecimals(input) ? 'exact' : contract.numbers,
    codecs,
    legs,
    inapplicable: Object.assign(
      {},
      ...legs.map((leg) => (coversAll(leg.rewritten) ? {} : leg.codec.format.neverCarries)),
      codecs.input && meaninglessFor(codecs.input),
    ),
  };
}

function meaninglessFor(input: Codec): Inapplicable {
  const why = `${input.title} is not cut at line ends`;
  const ofLines = input.delimiter.isText ? {} : { crlf: why, 'blank-lines': why, 'no-final-newline': why };
  return { ...ofLines, ...input.format.meaninglessAsInput };
}

/** The legs that a pipeline's input has to cross. */
export function joinLegs(contracts: Contract[]): Leg[] {
  return contracts.flatMap(({ legs = [] }, index) => {
    const earlier = contracts
      .slice(0, index)
      .flatMap(({ kind, writes, volatile }) => (kind === 'aggregate' ? [[]] : [...writes, ...volatile]));
    // A later stage's own schema is for what the earlier ones make of the input.
    const crossed = index === 0 ? legs : legs.filter(({ codec }) => !codec.format.schemaFile);
    return crossed.map((leg) => ({
      ...leg,
      rewritten: [...earlier, ...leg.rewritten],
      carries: coversAll(earlier) ? [] : leg.carries,
    }));
  });
}

/** Adds `type: string`, since a schema with no type is otherwise taken to describe an object. */
function asText(schema: SchemaNode): SchemaNode {
  return typeof schema === 'object' && schema.type ? schema : { type: ['string'], allOf: [schema] };
}
