/**
 * Escapes a path for Cucumber, which reads every path as a glob (and "@name" as a list of paths). Only brackets
 * can quote. Even in brackets, braces are expanded and a backslash becomes a slash, so a character range matches
 * those two.
 */
export function asGlob(path: string): string {
  return path.replace(/[*?[\]()@{\\]/g, (sign) => RANGES[sign] ?? `[${sign}]`);
}

const RANGES: Record<string, string> = { '{': '[z-|]', '\\': '[Z-^]' };
