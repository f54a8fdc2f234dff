// Which values survive a round trip through the non-JSON formats of a stage.

import { differences } from '../../core/json/differences.ts';
import { memoByPair } from '../../core/json/memo.ts';
import { coversAll, type Places } from '../../core/json/places.ts';
import { formatPointer, valueAt, walk, withValueAt } from '../../core/json/pointer.ts';
import { isContainer, type Json, type JsonObject } from '../../core/json/value.ts';
import type { Codec } from '../../io/formats/codec.ts';
import { isFormatError } from '../../io/formats/format-error.ts';
import { describePart, UnfitValue } from '../../io/formats/unfit-value.ts';
import type { Contract } from '../contract.ts';
import { whyUnlabelled } from './label-limits.ts';

/** A non-JSON wire that an input's fields must cross, on the way into a stage or out of it. */
export interface Leg {
  codec: Codec;
  /** The places that may have been written over on the way. */
  rewritten: Places;
  carries: Contract['carries'];
  /** The message `null` crosses as a tombstone, which no format has to spell. */
  hasTombstones?: boolean;
  /** The stage answers in a reply, where a body of no bytes is no message. */
  needsBytes?: boolean;
}

/** Why a stage could not be sent this value, or could not give it back as it was. */
export function whyUncarried(contract: Contract, value: Json): string | undefined {
  const { legs = [], maxBytes, codecs } = contract;
  const unlabelled = whyUnlabelled(contract, value);
  if (unlabelled) return unlabelled;
  for (const leg of legs) {
    const lost = lossOn(leg, value);
    if (lost) return `${leg.codec.title} cannot carry ${lost}`;
  }
  const line = maxBytes === undefined || value === null ? undefined : codecs?.input?.write(value);
  return line && line.length > (maxBytes as number) ? `it is longer than maxBytes (${maxBytes})` : undefined;
}

/** Why the input format cannot carry this value unchanged. */
export function whyUnsendable(contract: Contract, value: Json): string | undefined {
  const legs = contract.legs?.filter(({ codec }) => codec === contract.codecs?.input);
  return whyUncarried({ ...contract, legs, maxBytes: undefined, carriers: undefined }, value);
}

/** The nearest value that the formats can carry, so that one unsupported null does not rule out a whole test message. */
export function asCarried({ legs = [] }: Contract, value: Json): Json {
  return legs.reduce(
    (each, leg) =>
      !coversAll(leg.rewritten) && lossOn(leg, each) ? (readBack(leg.codec, each) ?? each) : each,
    value,
  );
}

function lossOn(
  { codec, rewritten, carries, hasTombstones, needsBytes }: Leg,
  value: Json,
): string | undefined {
  if (value === null && hasTombstones) return undefined;
  if (!coversAll(rewritten)) {
    const back = roundTrip(codec, value);
    if (back instanceof UnfitValue) return back.message;
    const [lost] = differences(value, back, { numbers: 'exact', ignore: rewritten });
    const [key] = lost?.path ?? [];
    if (codec.format.header && key !== undefined && !codec.context.fields.includes(key))
      return `the field "${key}", which has no column: name it in the contract's "input"`;
    if (lost) return describePart(lost.before, formatPointer(lost.path));
    if (needsBytes && codec.write(value).length === 0) return 'a message of no bytes in a reply';
  }
  for (const { to, from } of carries) {
    const part = valueAt(value, from);
    const back = part === undefined ? part : valueAt(readBack(codec, withValueAt({}, to, part)), to);
    if (differences(part, back, { numbers: 'exact' }).length > 0)
      return describePart(part, formatPointer(from));
  }
  const { unwritable: pattern } = codec.format;
  if (!pattern || rewritten.length === 0) return undefined;
  // Even a stage that rewrites such text could not write the result in this format.
  const unwritable = [...walk(value)].find(([, part]) => typeof part === 'string' && pattern.test(part));
  return unwritable && describePart(unwritable[1], formatPointer(unwritable[0]));
}

function readBack(codec: Codec, value: Json): Json | undefined {
  const back = roundTrip(codec, value);
  return back instanceof UnfitValue ? undefined : back;
}

/** Gives the error itself where that says which part is at fault. */
function roundTrip(codec: Codec, value: Json): Json | UnfitValue | undefined {
  return isContainer(value) ? cachedRoundTrip(codec, value) : writeAndRead(codec, value);
}

/** A generated message is asked about several times. */
const cachedRoundTrip = memoByPair(
  writeAndRead as (codec: Codec, value: JsonObject | Json[]) => ReturnType<typeof writeAndRead>,
);

function writeAndRead(codec: Codec, value: Json): Json | UnfitValue | undefined {
  try {
    return codec.read(codec.write(value));
  } catch (error) {
    if (isFormatError(error)) return error instanceof UnfitValue ? error : undefined;
    throw error;
  }
}
