// SQLite stores five kinds of value in any column, so a column's declared type says what they stand for.
import { type ColumnKind, isDecimal } from '../../contract/databases/columns.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { cellText } from './cells.ts';

export type Stored = null | bigint | number | string | Buffer;

const KINDS: [RegExp, ColumnKind][] = [
  [/json/i, 'json'],
  [/timestamp|datetime/i, 'timestamp'],
  [/blob|bytea|binary/i, 'bytes'],
  [/int|real|floa|doub|num|dec/i, 'number'],
];
/** SQLite's own rule for the types that turn a number into text. */
const TEXT_AFFINITY = /^(?!.*int).*(char|clob|text)/i;
const HEX = /^\\x((?:[\da-f]{2})*)$/i;

export function kindOf(type: string): ColumnKind {
  return KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? 'other';
}

export function jsonOf(value: Stored, type: string): string {
  if (Buffer.isBuffer(value)) return JSON.stringify(`\\x${value.toString('hex')}`);
  if (/bool/i.test(type) && (value === 0n || value === 1n)) return String(value === 1n);
  if (typeof value !== 'string')
    return typeof value === 'number' && !Number.isFinite(value) ? `"${value}"` : String(value);
  return kindOf(type) === 'json' && tryParseJson(value) !== undefined ? value : JSON.stringify(value);
}

/** What a scenario's cell stands for in a column of this type. */
export function storedFrom(cell: string, type: string): Stored {
  const text = cellText(cell);
  if (text === null || TEXT_AFFINITY.test(type)) return text;
  if (kindOf(type) === 'json') return cell;
  const [, hex] = HEX.exec(text) ?? [];
  if (hex !== undefined) return Buffer.from(hex, 'hex');
  if (kindOf(type) === 'bytes') return Buffer.from(text);
  if (/^(true|false)$/i.test(cell)) return BigInt(/true/i.test(cell));
  if (!isDecimal(cell)) return text;
  return /^-?\d+$/.test(cell) ? BigInt(cell) : Number(cell);
}

export function literalOf(value: Stored): string {
  if (typeof value === 'string') return `cast(${literalOf(Buffer.from(value))} as text)`;
  return Buffer.isBuffer(value) ? `x'${value.toString('hex')}'` : String(value);
}
