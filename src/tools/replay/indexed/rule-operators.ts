import { cel } from '../../../contract/rules/cel.ts';
import { Container, fromLibrary, itemOf, itemsOf, memberOf, toLibrary, type Value } from './rule-values.ts';

/** The usual cases of an operator or function. It gives `undefined` for any other. */
type Shortcut = (left: Value, right: Value) => Value;

/** An integer that is smaller than this is the same number as a double. */
const SAFE = 2n ** 53n;
const HAS_SURROGATE = /[\ud800-\udfff]/;

function asDouble(value: Value): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'bigint' && value < SAFE && value > -SAFE ? Number(value) : undefined;
}

function onNumbers(operate: (left: number, right: number) => Value): Shortcut {
  return (left, right) => {
    // JavaScript's operators are the same for two integers as for two doubles.
    if (typeof left === 'bigint' && typeof right === 'bigint') return operate(left as never, right as never);
    const [a, b] = [asDouble(left), asDouble(right)];
    return a === undefined || b === undefined || Number.isNaN(a - b) ? undefined : operate(a, b);
  };
}

function onTexts(operate: (left: string, right: string) => Value): Shortcut {
  return (left, right) =>
    typeof left === 'string' && typeof right === 'string' ? operate(left, right) : undefined;
}

function areEqual(left: Value, right: Value): boolean | undefined {
  if (left === undefined || right === undefined) return undefined;
  if (left === null || right === null) return left === right;
  if (typeof left === typeof right) return typeof left === 'object' ? undefined : left === right;
  const gap = Math.abs((asDouble(left) ?? Number.NaN) - (asDouble(right) ?? Number.NaN));
  // How near a double must be to an integer is for `numberFunctions` to say.
  return gap === 0 ? true : gap >= 1 ? false : undefined;
}

const sum = onNumbers((a, b) => a + b);
const joined = onTexts((a, b) => a + b);
const negation = (value: Value): Value => (typeof value === 'boolean' ? !value : undefined);

const SHORTCUTS = new Map(
  Object.entries<Shortcut>({
    '!_': negation,
    '_==_': areEqual,
    '_!=_': (left, right) => negation(areEqual(left, right)),
    '_<_': onNumbers((a, b) => a < b),
    '_<=_': onNumbers((a, b) => a <= b),
    '_>_': onNumbers((a, b) => a > b),
    '_>=_': onNumbers((a, b) => a >= b),
    '_+_': (left, right) =>
      Array.isArray(left) && Array.isArray(right)
        ? left.concat(right)
        : (sum(left, right) ?? joined(left, right)),
    '_-_': onNumbers((a, b) => a - b),
    '_*_': onNumbers((a, b) => a * b),
    '_/_': onNumbers((a, b) => (b ? a / b : undefined)),
    '_%_': onNumbers((a, b) => (b ? a % b : undefined)),
    '_[_]': (whole, key) =>
      typeof key === 'string'
        ? memberOf(whole, key)
        : typeof key === 'bigint'
          ? itemOf(whole, Number(key))
          : undefined,
    '@in': (item, list) => (typeof item === 'string' ? itemsOf(list)?.includes(item) : undefined),
    size: (value) => {
      if (value instanceof Container) return BigInt(value.line.childCount(value.node));
      const isCounted = Array.isArray(value) || (typeof value === 'string' && !HAS_SURROGATE.test(value));
      return isCounted ? BigInt(value.length) : undefined;
    },
    startsWith: onTexts((text, part) => text.startsWith(part)),
    endsWith: onTexts((text, part) => text.endsWith(part)),
    contains: onTexts((text, part) => text.includes(part)),
  }),
);

/** The first operand of a method is its target. */
export function operatorNamed(
  name: string,
  isMethod: boolean,
): { quickly?: Shortcut; byLibrary(operands: Value[]): Value } {
  const overloads = cel().env.funcs.find(name);
  return {
    quickly: SHORTCUTS.get(name),
    byLibrary(operands) {
      if (operands.includes(undefined)) return undefined;
      const values = operands.map(toLibrary);
      return fromLibrary(overloads?.call(0, isMethod ? values.shift() : undefined, values));
    },
  };
}
