import { fieldsOf } from '../../contract/aggregates/aggregation.ts';
import { hasWorkFor, isControl } from '../../contract/contract.ts';
import { fitsInput, validInputs } from '../../contract/validity.ts';
import { toDouble } from '../../core/json/number.ts';
import {
  type Path,
  startsWith,
  valueAt,
  walk,
  withoutValueAt,
  withValueAt,
} from '../../core/json/pointer.ts';
import { isNumber, isObject, type Json } from '../../core/json/value.ts';
import { type JsonMessage, messageFromValue } from '../../core/message.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { addsExactly } from '../../judge/windows/combiner.ts';
import { corpusOf } from '../corpus/corpus.ts';
import { describes } from '../values/declared.ts';

/** The messages that generated events are made from. */
export interface EventModels {
  /** Events with no hazard, and with every field that the aggregation uses. */
  models: JsonMessage[];
  /** All events, with those that hold a hazard. */
  known: JsonMessage[];
  /** Plain messages outside `when`. */
  bystanders: JsonMessage[];
}

const MOST = { models: 40, bytes: 4000 };

export function eventModelsOf(contract: Windowed, seed: number): EventModels {
  const all = [...validInputs(contract, contract.examples()), ...corpusOf(contract, seed).messages].filter(
    ({ value, bytes }) => bytes.length <= MOST.bytes && !isControl(contract, value),
  );
  const needed = fieldsOf(contract.aggregation);
  const modelsAmong = (messages: JsonMessage[]): JsonMessage[] => {
    const plain = messages.filter(({ hazard }) => hazard === undefined);
    const whole = plain.filter(({ value }) => needed.every((path) => valueAt(value, path) !== undefined));
    return (whole.length > 0 ? whole : plain).slice(0, MOST.models);
  };
  const known = all.filter(({ value }) => hasWorkFor(contract, value));
  const tame = ({ value, generated }: JsonMessage): Json =>
    contract.generate === 'schema'
      ? withExactNumbers(contract, generated ? withoutUnknownFields(contract, value) : value)
      : value;
  return {
    known,
    models: modelsAmong(known).map((model) => messageFromValue(tame(model))),
    bystanders: modelsAmong(all.filter(({ value }) => !hasWorkFor(contract, value))),
  };
}

export function isWork(contract: Windowed, value: Json): boolean {
  return fitsInput(contract, messageFromValue(value)) && hasWorkFor(contract, value);
}

/** Sets `path` to the first choice that the contract allows. Unchanged if it allows none. */
export function withFirstAllowed(contract: Windowed, value: Json, path: Path, choices: Json[]): Json {
  const choice = choices.find((each) => isWork(contract, withValueAt(value, path, each)));
  return choice === undefined ? value : withValueAt(value, path, choice);
}

export function withValuesAt(value: Json, paths: Path[], values: Json[]): Json {
  return paths.reduce((edited, path, index) => withValueAt(edited, path, values[index] as Json), value);
}

/** Fields that the contract does not speak of would only clutter a report. Other laws send them. */
function withoutUnknownFields(contract: Windowed, model: Json): Json {
  const needed = [...fieldsOf(contract.aggregation), ...(contract.id ?? [])];
  const isUnknown = (path: Path): boolean =>
    !describes(contract.input, path) && !needed.some((each) => startsWith(each, path));
  return Object.keys(isObject(model) ? model : {})
    .filter((name) => isUnknown([name]))
    .reduce((value, name) => {
      const without = withoutValueAt(value, [name]);
      return isWork(contract, without) ? without : value;
    }, model);
}

function withExactNumbers(contract: Windowed, model: Json): Json {
  let value = model;
  for (const [path, each] of walk(model)) {
    if (isNumber(each) && !addsExactly(toDouble(each)))
      value = withFirstAllowed(contract, value, path, [Math.round((toDouble(each) % 1000) * 4) / 4]);
  }
  return value;
}
