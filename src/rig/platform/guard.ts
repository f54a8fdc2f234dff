import { spawn } from 'node:child_process';
import { MARK, MARK_PREFIX } from './process-marks.ts';

const SCRIPT = `read _
for pass in 1 2; do
  for file in $(grep -ls "$1=" /proc/[0-9]*/environ); do pid=\${file#/proc/}; kill -9 "\${pid%/*}"; done
done
rm -rf "$2"`;

/** Starts a shell that cleans up when its stdin closes, as it does if we get SIGKILL. The returned function stops it. */
export function postGuard(folder: string): () => void {
  // The guard has no marks, so it survives when an outer stagecheck kills us as its stage.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith(MARK_PREFIX)),
  );
  const guard = spawn('/bin/sh', ['-c', SCRIPT, 'stagecheck-guard', MARK, folder], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  return () => guard.kill('SIGKILL');
}
