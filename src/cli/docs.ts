import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findProjectRoot, Project } from '../contract/project.ts';
import { loadResults } from '../specs/saved-results.ts';

export interface DocsOptions {
  check?: boolean;
  site?: string;
}

export function docs(_options: DocsOptions): number {
  const project = new Project(findProjectRoot('.') ?? process.cwd());
  const results = loadResults(project.root);
  const folder = join(project.root, 'reports', 'specs');
  mkdirSync(folder, { recursive: true });
  for (const file of project.files('contract')) {
    const { name, description = '' } = project.contractAt(file);
    const own = results.filter(({ contractFile }) => contractFile === relative(project.root, file));
    const rows = own.map((each) => `- ${each.name} (${each.stage}): ${each.status}`);
    writeFileSync(join(folder, `${name}.md`), [`# ${name}`, '', description, '', ...rows, ''].join('\n'));
  }
  return 0;
}
