import type * as Cel from '@bufbuild/cel';

const DAY_MS = 86_400_000;
const DATE_PARTS: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => Math.round((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

/**
 * Replaces two parts of the library that depart from the standard. It reads `timestamp(int)` as milliseconds, and it takes
 * a date apart in the machine's own time zone, which is wrong around summer time and before the year 100.
 */
export function timeFunctions(
  { celEnv, celFunc, celMethod, CelScalar }: typeof Cel,
  TIMESTAMP: Cel.CelObjectType,
): Cel.CelFunc[] {
  const { INT, DOUBLE, STRING } = CelScalar;
  const standard = celEnv().funcs.find('timestamp');
  function parsed(text: string): never {
    // The library would take 30 February for a day in March.
    const day = text.slice(0, 10);
    if (new Date(day).toJSON()?.slice(0, 10) !== day) throw new Error(`"${text}" is no timestamp`);
    const result = standard?.call(0, undefined, [text]);
    if (result instanceof Error) throw result;
    return result as never;
  }
  const fromSeconds = (seconds: bigint | number): never =>
    parsed(new Date(Math.round(Number(seconds) * 1000)).toISOString());
  return [
    celFunc('timestamp', [INT], TIMESTAMP, fromSeconds),
    celFunc('timestamp', [DOUBLE], TIMESTAMP, fromSeconds),
    // RFC 3339 allows a small "t" and "z", and any number of digits after the point.
    celFunc('timestamp', [STRING], TIMESTAMP, (text) =>
      parsed(
        text
          .toUpperCase()
          .replace(' ', 'T')
          .replace(/(\.\d{9})\d+/, '$1'),
      ),
    ),
    ...Object.entries(DATE_PARTS).flatMap(([name, partOf]) => {
      function part(this: { message: object }, zone = '+00:00'): bigint {
        const { seconds, nanos } = this.message as { seconds: bigint; nanos: number };
        const ms = Number(seconds) * 1000 + Math.floor(nanos / 1e6);
        return BigInt(partOf(new Date(ms + offsetMs(zone, ms))));
      }
      return [celMethod(name, TIMESTAMP, [], INT, part), celMethod(name, TIMESTAMP, [STRING], INT, part)];
    }),
  ];
}

/** `zone` is an offset such as "+02:00", or a name such as "Europe/Oslo". */
function offsetMs(zone: string, at: number): number {
  const text = /^[+-]?\d/.test(zone)
    ? zone
    : new Date(at).toLocaleString('en', { timeZone: zone, timeZoneName: 'longOffset' }).split('GMT')[1];
  const [hours = 0, minutes = 0, seconds = 0] = (text?.match(/\d+/g) ?? []).map(Number);
  return (text?.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}
