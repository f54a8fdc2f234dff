import { gitIn } from '../contract/git/git.ts';
import { shellWords } from '../contract/stage.ts';
import { hideInText } from './hide-secrets.ts';

/** How, when and on what a run was made. */
export interface RunOrigin {
  command: string;
  /** Absent outside a git repository. */
  commit?: string;
  startedAt: string;
  seconds: number;
}

/** That of this process. A `merge` runs nothing, so its commit and time are those of its `shards`. */
export function runOrigin(root: string, shards?: RunOrigin[]): RunOrigin {
  const command = hideInText(shellWords(['stagecheck', ...process.argv.slice(2)]));
  const own = {
    startedAt: new Date(performance.timeOrigin).toISOString(),
    seconds: performance.now() / 1000,
  };
  if (!shards) return { command, commit: commitAt(root), ...own };
  const runs = shards.length > 0 ? shards : [own];
  return {
    command,
    commit: [...new Set(shards.flatMap(({ commit }) => commit ?? []))].join('; ') || undefined,
    startedAt: runs.map(({ startedAt }) => startedAt).sort()[0] as string,
    seconds: Math.max(...runs.map(({ seconds }) => seconds)),
  };
}

function commitAt(root: string): string | undefined {
  const git = (...words: string[]): string => gitIn(root)(words).toString().trim();
  try {
    const commit = git('rev-parse', '--short=12', 'HEAD');
    const isChanged = git('--no-optional-locks', 'status', '--porcelain', '--untracked-files=no') !== '';
    return isChanged ? `${commit}, with uncommitted changes` : commit;
  } catch {
    return undefined;
  }
}
