import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { findProjectRoot } from '../contract/project.ts';
import { loadPlugins, pluginFilesIn } from '../plugins/load.ts';

/** Loads the plugins of the current project, and of those whose files a command names. */
export async function loadPluginsFor(words: string[], isStdoutTaken: boolean): Promise<void> {
  const folders = ['.', ...words.filter((word) => existsSync(word)).map((file) => dirname(file))];
  for (const root of new Set([
    findProjectRoot('.') ?? process.cwd(),
    ...folders.flatMap((each) => findProjectRoot(each) ?? []),
  ])) {
    if (isStdoutTaken && pluginFilesIn(root).length > 0) await import('./divert-stdout.ts');
    await loadPlugins(root);
  }
}
