import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Stage } from '../../contract/stage.ts';
import { during } from '../../core/activity.ts';
import { describeExit } from '../../core/script/history.ts';
import { logTail } from '../../core/script/log.ts';
import { keepSecretsIn, withoutSecrets } from '../../io/transports/secrets.ts';
import { adoptGroup, scratchFolder, signalGroup } from '../platform/exit-hooks.ts';
import { MARK, newMark } from '../platform/process-marks.ts';

const DEADLINE_MS = { build: 600_000, setup: 60_000, teardown: 60_000 };
const LOG = { mostMiB: 64, tailBytes: 16 * 1024, lineLength: 2000 };
const LOOK_EVERY_MS = 50;
let count = 0;

/** Runs a stage's `build`, `setup` or `teardown`. What it leaves running lives until the returned function is called. */
export async function runShellStep(
  stage: Stage,
  step: keyof typeof DEADLINE_MS,
  env: NodeJS.ProcessEnv,
): Promise<() => void> {
  const command = stage[step];
  if (command === undefined) return () => {};
  keepSecretsIn(command);
  // A file, because a server that `setup` starts would hold a pipe open.
  const logFile = join(scratchFolder(), `${step}-${count++}.log`);
  const log = openSync(logFile, 'a+');
  rmSync(logFile);
  const child = spawn('/bin/sh', ['-c', command], {
    cwd: stage.folder,
    env: { ...env, [MARK]: newMark() },
    detached: true,
    stdio: ['ignore', log, log],
  });
  const pid = child.pid as number;
  // Adopted without the mark: a daemon that the step starts may serve later runs, so it lives as long as we do.
  adoptGroup(pid);
  const end = (): void => signalGroup(pid, 'SIGKILL');
  const [began, deadlineMs] = [performance.now(), stage.setupTimeoutMs ?? DEADLINE_MS[step]];
  let excess: string | undefined;
  const watching = setInterval(() => {
    if (fstatSync(log).size > LOG.mostMiB * 2 ** 20) excess ??= `logged more than ${LOG.mostMiB} MiB`;
    if (performance.now() - began > deadlineMs)
      excess ??= `had not finished after ${deadlineMs / 1000} s ("setupTimeout")`;
    if (excess) end();
  }, LOOK_EVERY_MS);
  try {
    const [code, signal] = (await during('wait', `waiting for the ${step} of ${stage.name}`, () =>
      once(child, 'exit'),
    )) as [number | null, string | null];
    if (code === 0) return end;
    end();
    const problem = `the ${step} of "${stage.name}" (${command}) ${excess ?? describeExit({ code, signal })}`;
    throw new SetupError(problem, quoteLog(lastLines(log)), stage.file ? { file: stage.file } : undefined);
  } finally {
    clearInterval(watching);
    closeSync(log);
  }
}

/** For a process that is exiting, and can await nothing. */
export function tearDownNow({ teardown = '', folder, timeoutMs }: Stage, env: NodeJS.ProcessEnv): void {
  const { pid } = spawnSync('/bin/sh', ['-c', teardown], {
    cwd: folder,
    env: { ...env, [MARK]: newMark() },
    stdio: 'ignore',
    timeout: Math.ceil(Math.max(timeoutMs, 5000)),
    killSignal: 'SIGKILL',
    // Out of reach of a second Ctrl-C.
    ...{ detached: true },
  });
  if (!pid) return;
  adoptGroup(pid);
  signalGroup(pid, 'SIGKILL');
}

export function quoteLog(lines: readonly string[]): string {
  const last = logTail(lines);
  return last.length === 0 ? 'It logged nothing.' : ['The end of its log:', ...last].join('\n    ');
}

function lastLines(log: number): string[] {
  const tail = Buffer.alloc(LOG.tailBytes);
  const size = readSync(log, tail, 0, tail.length, Math.max(0, fstatSync(log).size - tail.length));
  // Redact before cutting lines, and drop a partial first line, so that no cut leaves part of a secret.
  const lines = withoutSecrets(tail.toString('utf8', 0, size))
    .trimEnd()
    .split('\n');
  if (size === tail.length && lines.length > 1) lines.shift();
  return lines.map((line) => (line.length > LOG.lineLength ? `…${line.slice(-LOG.lineLength)}` : line));
}
