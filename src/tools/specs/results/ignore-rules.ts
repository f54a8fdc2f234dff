import { existsSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';

/** One `.gitignore`. */
export interface IgnoreRules {
  folder: string;
  matcher: Ignore;
}

/** Reading the file here costs less than starting git, and needs no repository. */
export function ignoreRulesIn(folder: string): IgnoreRules[] {
  const file = join(folder, '.gitignore');
  if (!existsSync(file)) return [];
  return [{ folder, matcher: ignore({ ignorecase: false }).add(readFileSync(file, 'utf8')) }];
}

/** `rules` go from the outermost folder inwards, and the innermost one that matches wins. */
export function isIgnored(rules: IgnoreRules[], path: string, isFolder: boolean): boolean {
  const verdicts = rules.map(({ folder, matcher }) =>
    matcher.test(relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : '')),
  );
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}
