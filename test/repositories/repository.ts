import { execFileSync } from 'node:child_process';
import { project } from '../support/cli.ts';

const IDENTITY = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((each) => [
  '-c',
  each,
]);

export function git(cwd, ...words) {
  return execFileSync('git', [...IDENTITY, ...words], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Commits these files, and gives the commit's id. */
export function commit(folder, files = {}) {
  project(files, folder);
  git(folder, 'add', '.');
  git(folder, 'commit', '--message=Change');
  return git(folder, 'rev-parse', 'HEAD');
}

/** A repository whose one commit is tagged "production". */
export function repository(files, folder = project()) {
  git(folder, 'init', '--initial-branch=main');
  commit(folder, files);
  git(folder, 'tag', 'production');
  return folder;
}
