import type * as Cel from '@bufbuild/cel';

type Arithmetic = (left: never, right: never) => unknown;

const OPERATORS: Record<string, Arithmetic> = {
  '_+_': (left: number, right: number) => left + right,
  '_-_': (left: number, right: number) => left - right,
  '_*_': (left: number, right: number) => left * right,
  '_/_': (left: number, right: number) => left / right,
  '_%_': (left: number, right: number) => left % right,
};

const byValue = (left: number, right: number): number => Number(left - right);

const ROUNDINGS: Record<string, (number: number) => number> = {
  'math.floor': Math.floor,
  'math.ceil': Math.ceil,
  'math.trunc': Math.trunc,
  'math.round': (number) => Math.sign(number) * Math.round(Math.abs(number)),
};

/** JSON has one kind of number and no limit on integers, so integers never overflow, and they mix with doubles. */
export function numberFunctions({ celEnv, celFunc, CelScalar }: typeof Cel): Cel.CelFunc[] {
  const { INT, DOUBLE, DYN, BOOL } = CelScalar;
  const standard = celEnv().funcs;
  const alike = (value: Cel.CelValue, other: Cel.CelValue): Cel.CelValue =>
    typeof value === 'bigint' && typeof other === 'number' ? Number(value) : value;
  // A stage in JavaScript prints a large double as an integer, whose last digits are only padding.
  const isPrintedAs = (value: Cel.CelValue, other: Cel.CelValue): boolean =>
    typeof value === 'bigint' &&
    typeof other === 'number' &&
    Number.isInteger(other) &&
    other.toLocaleString('en', { useGrouping: false }) === String(value);
  const pairs = [
    [INT, INT, INT],
    [INT, DOUBLE, DOUBLE],
    [DOUBLE, INT, DOUBLE],
    [DOUBLE, DOUBLE, DOUBLE],
  ] as const;
  const onPairs = (name: string, operate: Arithmetic): Cel.CelFunc[] =>
    pairs.map(([left, right, result]) =>
      celFunc(
        name,
        [left, right],
        result,
        (a, b) => operate(alike(a, b) as never, alike(b, a) as never) as never,
      ),
    );
  return [
    ...Object.entries(OPERATORS).flatMap(([name, operate]) => onPairs(name, operate)),
    ...onPairs('math.least', (...both) => both.sort(byValue)[0]),
    ...onPairs('math.greatest', (...both) => both.sort(byValue)[1]),
    ...['_==_', '_!=_'].map((name) =>
      celFunc(
        name,
        [DYN, DYN],
        BOOL,
        (a, b) =>
          standard
            .find(name)
            ?.call(0, undefined, isPrintedAs(a, b) || isPrintedAs(b, a) ? [a, a] : [a, b]) as boolean,
      ),
    ),
    ...Object.entries(ROUNDINGS).flatMap(([name, round]) => [
      celFunc(name, [DOUBLE], DOUBLE, round),
      celFunc(name, [INT], INT, (whole) => whole),
    ]),
    celFunc('-_', [INT], INT, (whole) => -whole),
    celFunc('math.abs', [INT], INT, (whole) => (whole < 0n ? -whole : whole)),
    celFunc('math.abs', [DOUBLE], DOUBLE, Math.abs),
  ];
}
