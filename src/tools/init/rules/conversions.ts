// Guesses that a field is another one converted: in case, type or unit of time, or to its size or a part of it.
import { same } from '../../../core/json/differences.ts';
import { canonical, stringifyJson } from '../../../core/json/stringify.ts';
import { isObject, type Json, member } from '../../../core/json/value.ts';
import type { Sample } from '../observe.ts';
import { FEWEST_POINTS, type Field, type Formula, type Point, pointsOf, selecting } from './field.ts';

/** A rule, and the same test in JavaScript, which is far quicker to try on every pair of fields. */
type Conversion<Source> = [
  cel: string,
  fits: (source: Source, target: Json) => boolean,
  traits?: Pick<Formula, 'needsAscii' | 'isPartial'>,
];

const ASCII = { needsAscii: true };
const SEPARATORS = [' ', '@', '/', ',', ':', '-', '.', '|', '\t', '"', ';', '='];
export const DATE_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

export function conversions(target: Field, sources: Field[], samples: Sample[]): Formula[] {
  return sources.flatMap((source) => {
    const points = pointsOf(source, target, samples);
    const [first] = points;
    if (!first) return [];
    const fitting = <Source extends Json>(
      isSource: (value: Json) => value is Source,
      list: (to: string, from: string, example: [Source, Json]) => Conversion<Source>[],
    ): Formula[] =>
      points.every(([value]) => isSource(value))
        ? list(
            target.cel,
            source.cel,
            (points.find(([value]) => !same(value, [])) ?? first) as [Source, Json],
          )
            .filter(([, fits]) => points.every(([x, y]) => fits(x as Source, y)))
            .map(([cel, , traits]) => ({ cel, sources: [source], ...traits }))
        : [];
    const found = [
      ...fitting((value) => typeof value === 'string', ofText),
      ...fitting((value): value is string => typeof value === 'string' && DATE_TIME.test(value), ofDateTime),
      ...fitting((value) => typeof value === 'number', ofNumber),
      ...fitting((value) => Array.isArray(value), ofList),
    ];
    return found.length > 0 && areVaried(points) ? found : [];
  });
}

function areVaried(points: Point[]): boolean {
  const count = (values: Json[]): number => new Set(values.map((value) => canonical(value))).size;
  return count(points) >= FEWEST_POINTS && count(points.map(([, target]) => target)) > 1;
}

function ofText(to: string, from: string, [text, result]: [string, Json]): Conversion<string>[] {
  const length = String(result).length;
  const parts = SEPARATORS.flatMap((separator) =>
    text.split(separator).flatMap((part, index): Conversion<string>[] => {
      if (part !== String(result) || part === text) return [];
      const cel = `${from}.split(${stringifyJson(separator)})[${index}]`;
      return [
        [`${to} == ${cel}`, (x, y) => x.split(separator)[index] === y],
        [`${to} == double(${cel})`, (x, y) => Number(x.split(separator)[index]) === y],
      ];
    }),
  );
  return [
    [`${to} == ${from}`, (x, y) => x === y],
    [`${to} == ${from}.trim()`, (x, y) => x.trim() === y, ASCII],
    [`${to} == ${from}.lowerAscii()`, (x, y) => x.toLowerCase() === y, ASCII],
    [`${to} == ${from}.upperAscii()`, (x, y) => x.toUpperCase() === y, ASCII],
    [`${to} == ${from}.trim().lowerAscii()`, (x, y) => x.trim().toLowerCase() === y, ASCII],
    [`${to} == ${from}.trim().upperAscii()`, (x, y) => x.trim().toUpperCase() === y, ASCII],
    [
      `${to} == size(${from})`,
      (x, y) => [x.length, [...x].length, Buffer.byteLength(x)].includes(y as number),
    ],
    [`${to} == double(${from})`, (x, y) => Number(x) === y],
    [
      `${to} == ${from}.substring(0, math.least(${length}, size(${from})))`,
      (x, y) => x.slice(0, length) === y,
    ],
    ...parts,
    [`${to}.contains(${from})`, (x, y) => typeof y === 'string' && y.includes(x), { isPartial: true }],
  ];
}

function ofDateTime(to: string, from: string): Conversion<string>[] {
  const time = `timestamp(${from})`;
  return [
    [`timestamp(${to}) == ${time}`, (x, y) => instantOf(y) === Date.parse(x)],
    [`${to} == int(${time})`, (x, y) => Math.floor(Date.parse(x) / 1000) === y],
    [`${to} == int(${time}) * 1000 + ${time}.getMilliseconds()`, (x, y) => Date.parse(x) === y],
    ...partsOfTime(to, time, (x: string) => Date.parse(x)),
  ];
}

function ofNumber(to: string, from: string): Conversion<number>[] {
  const ofEpoch = (time: string, unitMs: number): Conversion<number>[] => [
    [`timestamp(${to}) == ${time}`, (x, y) => instantOf(y) === x * unitMs],
    [
      `int(timestamp(${to})) == int(${time})`,
      (x, y) => instantOf(y) === Math.floor((x * unitMs) / 1000) * 1000,
    ],
    ...partsOfTime(to, time, (x: number) => x * unitMs),
  ];
  return [
    [`${to} == string(${from})`, (x, y) => String(x) === y],
    ...ofEpoch(`timestamp(${from})`, 1000),
    ...ofEpoch(`timestamp(${from} / 1000.0)`, 1),
  ];
}

function partsOfTime<Source>(
  to: string,
  time: string,
  toMs: (source: Source) => number,
): Conversion<Source>[] {
  const date = (x: Source): Date => new Date(toMs(x));
  return [
    [`${to} == string(${time}).substring(0, 10)`, (x, y) => date(x).toJSON()?.slice(0, 10) === y],
    [`${to} == string(${time}).substring(0, 7)`, (x, y) => date(x).toJSON()?.slice(0, 7) === y],
    [`${to} == ${time}.getFullYear()`, (x, y) => date(x).getUTCFullYear() === y],
    [`${to} == ${time}.getMonth() + 1`, (x, y) => date(x).getUTCMonth() + 1 === y],
    [`${to} == ${time}.getDate()`, (x, y) => date(x).getUTCDate() === y],
    [`${to} == ${time}.getHours()`, (x, y) => date(x).getUTCHours() === y],
  ];
}

function instantOf(value: Json): number {
  return typeof value === 'string' && DATE_TIME.test(value) ? Date.parse(value) : Number.NaN;
}

function ofList(to: string, from: string, [[item]]: [Json[], Json]): Conversion<Json[]>[] {
  const ofItems = Object.keys(isObject(item) ? item : {}).flatMap((key): Conversion<Json[]>[] => {
    const picked = (items: Json[]): Json[] => items.map((each) => member(each, key) ?? null);
    const cel = `${from}.map(item, ${selecting('item', key)})`;
    return [
      [`${to} == ${cel}`, (x, y) => same(picked(x), y)],
      [`${to} in ${cel}`, (x, y) => picked(x).some((each) => same(each, y))],
    ];
  });
  return [
    [`${to} == size(${from})`, (x, y) => x.length === y],
    ...[',', ', ', ' ', ';', '|'].map(
      (separator): Conversion<Json[]> => [
        `${to} == ${from}.join("${separator}")`,
        (x, y) => x.join(separator) === y,
      ],
    ),
    [`${to} in ${from}`, (x, y) => x.some((each) => same(each, y))],
    ...ofItems,
  ];
}
