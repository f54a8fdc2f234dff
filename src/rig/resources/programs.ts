import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../contract/files/setup-error.ts';
import { describeExit } from '../../core/script/history.ts';
import type { Workspace } from '../../plugins/workspace.ts';
import { adoptGroup, signalGroup } from '../platform/exit-hooks.ts';
import { quoteLog } from '../process/shell-step.ts';

export const START_MS = 120_000;
const LOOK_EVERY_MS = 10;
let count = 0;

export interface Programs extends Pick<Workspace, 'run' | 'kill'> {
  /** Throws if a server has ended, other than by `kill`. */
  requireAlive(owner: string): void;
}

/** Runs programs in `folder`. A server lives as long as this process, and does not keep it alive. */
export function programsIn(folder: string): Programs {
  const servers = new Set<{ child: ChildProcess; failure(): SetupError | undefined }>();
  const run: Workspace['run'] = async ([program = '', ...args], { ready, env, cwd = folder, user } = {}) => {
    // A file, since a pipe would have to be read for as long as the server lives.
    const logFile = join(folder, `program-${count++}.log`);
    const log = openSync(logFile, 'w');
    const child = spawn(program, args, {
      cwd,
      uid: user,
      gid: user,
      env: { ...process.env, ...env },
      detached: true,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    child.unref();
    if (child.pid !== undefined) adoptGroup(child.pid);
    if (ready) tieToUs(child);
    let ending: string | undefined;
    child.once('error', (error) => (ending = `could not be run (${error.message})`));
    child.once('exit', (code, signal) => (ending = describeExit({ code, signal })));
    const logged = (): string => readFileSync(logFile, 'utf8');
    const failure = (how: string): SetupError =>
      new SetupError(`${basename(program)} ${how}`, quoteLog(logged().split('\n')));
    for (const deadline = performance.now() + START_MS; performance.now() < deadline; ) {
      if (ready?.test(logged()))
        return void servers.add({ child, failure: () => (ending ? failure(ending) : undefined) });
      if (!ready && child.exitCode === 0) return;
      if (ending) break;
      await sleep(LOOK_EVERY_MS);
    }
    if (child.pid !== undefined) signalGroup(child.pid, 'SIGKILL');
    throw failure(ending ?? `was not ready after ${START_MS / 1000} s`);
  };
  return {
    run,
    async kill() {
      for (const server of [...servers]) {
        servers.delete(server);
        if (server.failure()) continue;
        server.child.ref();
        signalGroup(server.child.pid as number, 'SIGKILL');
        await once(server.child, 'exit');
      }
    },
    requireAlive(owner) {
      for (const server of servers) {
        const failure = server.failure();
        if (failure) throw new SetupError(`${owner} has died: ${failure.problem}`, failure.remedy);
      }
    },
  };
}

/** Starts a shell that kills the server when its stdin closes, as it does if we get SIGKILL. */
function tieToUs(server: ChildProcess): void {
  const guard = spawn('/bin/sh', ['-c', `read _; kill -9 -${server.pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  server.once('exit', () => guard.kill());
}
