/**
 * Cucumber takes every path for a glob, in which only brackets can quote. Braces are expanded even there, and a
 * backslash is a slash, so each of those is matched by a range around it. A name that starts with "@" is a list of paths.
 */
export function asGlob(path: string): string {
  return path.replace(/[*?[\]()@{\\]/g, (sign) => RANGES[sign] ?? `[${sign}]`);
}

const RANGES: Record<string, string> = { '{': '[z-|]', '\\': '[Z-^]' };
