/** A number that a double would change. It keeps the digits as they were written. */
export class ExactNumber {
  constructor(readonly literal: string) {}
}

export type JsonNumber = number | ExactNumber;
export type JsonObject = { [key: string]: Json };
export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;

export function isObject(value: Json | undefined): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}

export function isContainer(value: Json | undefined): value is JsonObject | Json[] {
  return Array.isArray(value) || isObject(value);
}

export function isNumber(value: Json | undefined): value is JsonNumber {
  return typeof value === 'number' || value instanceof ExactNumber;
}

/** One key or index. Inherited names such as `constructor` are not members. */
export function member(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return /^(0|[1-9]\d*)$/.test(key) ? value[Number(key)] : undefined;
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function members(value: Json | undefined): [string, Json][] {
  return isContainer(value) ? Object.entries(value) : [];
}

/** Plain assignment would take `__proto__` for the prototype. */
export function setMember(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function typeOf(value: Json): 'null' | 'boolean' | 'string' | 'number' | 'array' | 'object' {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  if (isNumber(value)) return 'number';
  return typeof value as 'boolean' | 'string' | 'object';
}
