import { chmodSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { ContainerLaunch } from '../process/launch.ts';
import type { Engine } from './engine.ts';

/** The engine's settings that put the run's folders in a container, at their own paths. */
export function mountsFor(engine: Engine, launch: ContainerLaunch) {
  if (engine.isInVirtualMachine) refuseWhatNeedsOneKernel(launch);
  for (const folder of launch.folders) openToAll(folder);
  return launch.folders.map((folder) => ({ Type: 'bind' as const, Source: folder, Target: folder }));
}

/** A virtual machine shares the contents of files, but not pipes, locks or mapped memory. */
function refuseWhatNeedsOneKernel({ name, env, folders, usesSqlite }: ContainerLaunch): void {
  const refusal = (what: string, remedy: string): SetupError =>
    new SetupError(
      `${what} cannot be shared with the container of "${name}", since the engine runs in a virtual machine`,
      `${remedy}, or run the stage outside a container.`,
    );
  if (usesSqlite) throw refusal('a SQLite database', 'Use Postgres');
  const pipes = folders.flatMap((folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFIFO() ? [entry.name] : [])),
  );
  if (pipes.some((pipe) => Object.values(env).some((text) => text?.includes(pipe))))
    throw refusal('a named pipe', 'Wire each named input and output to "file" or to a broker');
}

/** The image may run as any user. On the host, the parent folder keeps other users out. */
function openToAll(folder: string): void {
  chmodSync(folder, 0o777);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // Files written by an earlier container belong to its user, so we cannot change them.
    if (entry.isFile() && entry.name.startsWith('stagecheck-') && statSync(path).uid === process.getuid?.())
      chmodSync(path, 0o666);
  }
}
