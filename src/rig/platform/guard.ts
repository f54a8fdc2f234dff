import { spawn } from 'node:child_process';
import { MARK, MARK_PREFIX } from './process-marks.ts';
import { system } from './system/current.ts';

const KILL_AND_REMOVE = `for pass in 1 2; do
  for pid in $(${system.listMarked}); do kill -9 "$pid"; done
done
rm -rf "$2"`;

/** If we get SIGKILL, ends our descendants and removes the folder. The returned function cancels that. */
export function postGuard(folder: string): () => void {
  return afterHardKill(KILL_AND_REMOVE, [MARK, folder]);
}

/**
 * Starts a shell that runs `script` once its stdin closes, as it does if we get SIGKILL. It has the open `files` from
 * descriptor 3 on. The returned function stops it.
 */
export function afterHardKill(script: string, args: string[], files: number[] = []): () => void {
  // The guard has no marks, so it survives when an outer stagecheck kills us as its stage.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith(MARK_PREFIX)),
  );
  const guard = spawn('/bin/sh', ['-c', `read _\n${script}`, 'stagecheck-guard', ...args], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore', ...files],
  });
  guard.unref();
  return () => guard.kill('SIGKILL');
}
