import { existsSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';

export interface IgnoreRule {
  folder: string;
  pattern: RegExp;
  ignores: boolean;
}

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };

/** The rules of a folder's `.gitignore`. Reading them here costs less than starting git, and needs no repository. */
export function ignoreRulesIn(folder: string): IgnoreRule[] {
  const file = join(folder, '.gitignore');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => {
      const glob = line.replace(/^!|\/$/g, '');
      const body = glob
        .replace(/^\//, '')
        .replace(/\*\*\/?|\[\w+\]|\W/g, (part) => WILDCARDS[part] ?? (part.length > 1 ? part : `\\${part}`));
      const [start, end] = [glob.includes('/') ? '^' : '(?:^|/)', line.endsWith('/') ? '/$' : '/?$'];
      return { folder, pattern: new RegExp(start + body + end), ignores: !line.startsWith('!') };
    });
}

export function isIgnored(rules: IgnoreRule[], path: string, isFolder: boolean): boolean {
  const matches = ({ folder, pattern }: IgnoreRule): boolean =>
    pattern.test(relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : ''));
  return rules.findLast(matches)?.ignores ?? false;
}
