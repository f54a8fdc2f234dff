// What a stage's database changes about its contract, so that the stage is not blamed for the limits of a table.
import { memo } from '../../core/json/memo.ts';
import { compareNumbers, isIntegerLiteral, numberFrom } from '../../core/json/number.ts';
import { valueAt, walk, withoutValueAt, withValueAt } from '../../core/json/pointer.ts';
import { isNumber, isObject, type Json } from '../../core/json/value.ts';
import { hintOf } from '../../io/formats/hint.ts';
import type { Contract } from '../contract.ts';
import type { Stage } from '../stage.ts';
import { plainSpelling } from './columns.ts';
import { ENGINES } from './settings.ts';

const BIGINT = [numberFrom(String(-(2n ** 63n))), numberFrom(String(2n ** 63n - 1n))] as const;
/** The year 0, a leap second, a digit finer than a microsecond, or a zone that is 16 hours or more from UTC. */
const TIME_BEYOND_POSTGRES =
  /^0000-\d\d-\d\d|^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:(60|\d\d\.\d{6}0*[1-9]|[\d.]+[+-](1[6-9]|2))/i;

export function contractAsStored({ database, wiring }: Stage, contract: Contract): Contract {
  if (!database) return contract;
  const { query } = wiring.output;
  const cannotStore = (what: string): string => `${ENGINES[database.engine]} cannot store ${what}`;
  return {
    ...contract,
    databases: [database.engine],
    query,
    // A table with a key holds one row, however often its message comes.
    dropsRepeats: contract.dropsRepeats || query !== undefined,
    inapplicable: {
      ...contract.inapplicable,
      'lone-surrogate': cannotStore('half of a surrogate pair'),
      ...(database.engine === 'postgres' && { nul: cannotStore('a NUL in text') }),
      ...(query && !/\border\s+by\b/i.test(query.sql) && { ordered: 'its query has no "order by"' }),
    },
  };
}

/** Whether the usual columns of the subject's databases could hold this value. No other is generated. */
export function isStorable({ databases = [] }: Contract, value: Json): boolean {
  if (databases.length === 0) return true;
  const isRefused = (part: Json = null): boolean =>
    isBeyondBigint(part) || (databases.includes('postgres') && isBeyondPostgres(part));
  return ![...walk(value)].some(([path, part]) => isRefused(part) || isRefused(path.at(-1)));
}

function isBeyondBigint(value: Json): boolean {
  if (!isNumber(value) || !isIntegerLiteral(value)) return false;
  return compareNumbers(value, BIGINT[0]) < 0 || compareNumbers(value, BIGINT[1]) > 0;
}

function isBeyondPostgres(value: Json): boolean {
  return typeof value === 'string' && (value.includes('\0') || TIME_BEYOND_POSTGRES.test(value));
}

const inputHintOf = memo((contract: Contract) => hintOf([contract.input]));

/**
 * A message in the form in which a sink's inputs and rows are compared. A row cannot tell null from a missing field,
 * does not keep the spelling of a time, and has no place for a field that neither the query nor the contract names.
 */
export function asRow(contract: Contract, side: 'input' | 'output', message: Json): Json {
  const { columns = [] } = contract.query ?? {};
  if (columns.length === 0 || !isObject(message)) return message;
  const sources = columns.map(({ name, kind }) => {
    const carried = side === 'input' && contract.carries.find(({ to }) => to.length === 1 && to[0] === name);
    return { kind, path: carried ? carried.from : [name] };
  });
  const hasPlace = (key: string): boolean =>
    inputHintOf(contract).declares(key) || sources.some(({ path }) => path.length === 0 || path[0] === key);
  return sources.reduce<Json>(
    (row, { kind, path }) => {
      const value = valueAt(row, path);
      if (value === undefined) return row;
      return value === null ? withoutValueAt(row, path) : withValueAt(row, path, plainSpelling(kind, value));
    },
    Object.fromEntries(Object.entries(message).filter(([key]) => hasPlace(key))),
  );
}
