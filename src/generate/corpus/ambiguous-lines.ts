// Lines that JSON's grammar allows, and that parsers disagree on. A sound stage may take them or refuse them.
import { type Contract, waiverOf } from '../../contract/contract.ts';
import { repeatedKey } from '../../contract/files/repeated-key.ts';
import { isValidInput } from '../../contract/validity.ts';
import { memo } from '../../core/json/memo.ts';
import { covers } from '../../core/json/places.ts';
import { walk, withValueAt } from '../../core/json/pointer.ts';
import { loneSurrogatesIn, spellsLoneSurrogate } from '../../core/json/spelling.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isObject, type Json, members } from '../../core/json/value.ts';
import { type JsonMessage, type Message, messageFromBytes, messageFromValue } from '../../core/message.ts';
import { contextOf } from './context.ts';
import { LONG_LINE_BYTES, waivedHazards } from './hazards.ts';

const MOST_STRINGS = 40;

type Spoiler = (value: Json, contract: Contract) => string;

const SPOILERS: [waiver: string, origin: string, spoil: Spoiler][] = [
  ['lone-surrogate', 'the first half of a surrogate pair', inEachString((text) => `${text}\ud83d`)],
  ['repeated-key', 'a repeated key', withRepeatedKey],
  ['lone-surrogate', 'the second half of a surrogate pair', inEachString((text) => `\ude00${text}`)],
];

export const isAmbiguous = memo(({ bytes, value }: Message): boolean => {
  if (value === undefined || bytes.length >= LONG_LINE_BYTES) return false;
  const hasHalfPair = spellsLoneSurrogate(bytes) && loneSurrogatesIn(value).length > 0;
  return hasHalfPair || repeatedKey(bytes.toString()) !== undefined;
});

/** One ambiguous line of each kind, by the valid message that it is made from and whose id it has. */
export function ambiguousLines(contract: Contract, models: Message[]): Map<Message, Message> {
  if (contract.codecs?.input) return new Map();
  const spoilers = SPOILERS.filter(([name]) => !waiverOf(contract, name) && !contract.inapplicable?.[name]);
  return new Map(
    spoilers.flatMap(([, origin, spoil], index): [Message, Message][] => {
      const model = models[index] as JsonMessage | undefined;
      if (!model) return [];
      const line = {
        ...messageFromBytes(Buffer.from(spoil(model.value, contract)), origin),
        generated: model.generated,
      };
      return isAmbiguous(line) && isValidInput(contract, line) ? [[model, line]] : [];
    }),
  );
}

/** Changes each string that the schema lets change, or failing that adds an unknown field. */
function inEachString(change: (text: string) => string): Spoiler {
  return (value, contract) => {
    const { id } = contextOf(contract);
    const fixed = [...contract.redact, ...id];
    const strings = [...walk(value)].filter(
      ([path, part]) => typeof part === 'string' && !covers(fixed, path),
    );
    const changed = strings.slice(0, MOST_STRINGS).reduce((best, [path, text]) => {
      const next = withValueAt(best, path, change(text as string));
      return isValidInput(contract, messageFromValue(next)) ? next : best;
    }, value);
    const needsField =
      changed === value && isObject(value) && !waivedHazards(contract).includes('unknown-fields');
    return stringifyJson(needsField ? { ...value, half_pair: change('a') } : changed);
  };
}

/** Both members have the same value, so it does not matter which one a parser keeps. */
function withRepeatedKey(value: Json): string {
  const json = stringifyJson(value);
  const [first] = isObject(value) ? members(value) : [];
  return first ? `${json.slice(0, -1)},${stringifyJson(first[0])}:${stringifyJson(first[1])}}` : json;
}
