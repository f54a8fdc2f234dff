import { spawn } from 'node:child_process';
import { MARK, MARK_PREFIX } from './process-marks.ts';

const SCRIPT = `read _
for pass in 1 2; do
  for file in $(grep -ls "$1=" /proc/[0-9]*/environ); do pid=\${file#/proc/}; kill -9 "\${pid%/*}"; done
done
rm -rf "$2"`;

/** If we are killed outright, the end of a shell's input tells it to clear up. The returned function dismisses it. */
export function postGuard(folder: string): () => void {
  // Unmarked, so that it outlasts us where we are a stage ourselves.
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
