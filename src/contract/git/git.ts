import { spawnSync } from 'node:child_process';
import { SetupError } from '../files/setup-error.ts';

/** Runs git in one repository, and gives its output. */
export type Git = (words: string[], input?: string) => Buffer;

/** For a repository on this machine, which `cwd` is in. */
export function gitIn(cwd: string, env = process.env): Git {
  return (words, input) => {
    const { status, stdout, stderr, error } = spawnSync('git', words, {
      cwd,
      env,
      input,
      maxBuffer: 2 ** 31,
    });
    if (status === 0) return stdout;
    if (error)
      throw new SetupError(`cannot run git: ${error.message}`, 'Install git, and put it on the PATH.');
    throw new SetupError(`git ${words[0]} failed: ${stderr.toString().trim()}`, 'Check the repository.');
  };
}
