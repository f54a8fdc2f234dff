// The one place where git talks to another repository.
import { type SpawnSyncOptionsWithStringEncoding, spawnSync } from 'node:child_process';
import { SetupError } from '../files/setup-error.ts';
import { type GitAddress, withoutUrlSecrets } from './address.ts';
import { type Git, gitIn } from './git.ts';

const MOST_MINUTES = 5;
/** Git sets these for a hook, and they would point our commands at the hook's repository. */
const OF_OUTER_REPOSITORY =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|SHALLOW_FILE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+)$/;
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'maintenance.auto=false',
  'gc.auto=0',
  'http.lowSpeedLimit=1',
  'http.lowSpeedTime=60',
].flatMap((setting) => ['-c', setting]);
const NO_SUCH_REF = /couldn't find remote ref|not our ref|unadvertised object|invalid refspec/i;
const COMMIT_ID = /^[\da-f]{7,40}$/i;

/** Makes a bare repository in the empty `folder`, and fetches the address's revision into it. */
export function fetchCommit(address: GitAddress, folder: string): { git: Git; commit: string } {
  const inherited = Object.entries(process.env).filter(([name]) => !OF_OUTER_REPOSITORY.test(name));
  // Git's messages are matched below, so they must not be translated.
  const env = { ...Object.fromEntries(inherited), ...NO_PROMPTS, GIT_DIR: folder, LC_ALL: 'C' };
  const git = gitIn(folder, env);
  git(['init', '--bare', '--quiet', '--template=']);
  const { url, repository, ref } = address;
  const fetch = (refs: string[], ...options: string[]) => tryFetch([...options, '--', url, ...refs], env);

  let [wanted, failure] = ['FETCH_HEAD', fetch([ref], '--depth=1')];
  // A plain file server cannot leave the history out.
  if (failure?.includes('does not support shallow')) failure = fetch([ref]);
  // A server gives a commit by its full id at best, so look for it in the history.
  if (failure && NO_SUCH_REF.test(failure) && COMMIT_ID.test(ref))
    [wanted, failure] = [ref, fetch(['refs/heads/*:refs/heads/*', 'refs/tags/*:refs/tags/*'])];
  if (failure && !NO_SUCH_REF.test(failure))
    throw new SetupError(
      `cannot fetch ${repository}: ${withoutUrlSecrets(failure, address)}`,
      'Check the address; a folder is relative to the file that names it. Git may not prompt here, so a private repository needs a token in the URL, a credential helper or an SSH key.',
      address.locate('git'),
    );
  const commit = failure ? '' : git(['rev-list', '-1', '--ignore-missing', wanted, '--']).toString().trim();
  if (commit) return { git, commit };
  throw new SetupError(
    `${repository} has no tag, branch or commit "${ref}"`,
    `Check the name, and that it was pushed: "git ls-remote" lists what is there.`,
    address.locate('ref'),
  );
}

/** Gives git's complaint, if it failed. */
function tryFetch(words: string[], env: NodeJS.ProcessEnv): string | undefined {
  const { status, stderr, error, pid } = spawnSync(
    'git',
    [...SETTINGS, 'fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...words],
    // A detached process has no terminal on which ssh could ask for a passphrase, or about a host's key.
    {
      env,
      encoding: 'utf8',
      detached: true,
      timeout: MOST_MINUTES * 60_000,
    } as SpawnSyncOptionsWithStringEncoding,
  );
  if (status === 0) return undefined;
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT') {
    endGroup(pid);
    return `it took more than ${MOST_MINUTES} minutes`;
  }
  // After a blank line, git gives general advice.
  const [complaint = ''] = (error?.message ?? stderr).trim().split('\n\n');
  return complaint.replace(/^(fatal|error): /gm, '').replace(/\s*\n/g, '; ') || 'git gave no reason';
}

function endGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // Git's helpers have ended with it.
  }
}
