import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../contract/files/setup-error.ts';
import { isContained, type Stage } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import { during } from '../../core/activity.ts';
import { findEngine } from '../containers/engine.ts';
import { buildImage, fetchImage } from '../containers/images.ts';
import { openLedger } from '../containers/owned.ts';
import { scratchFolder, unlessLeaving } from '../platform/exit-hooks.ts';
import { findOnPath } from '../platform/programs.ts';
import { runShellStep } from './shell-step.ts';

/** The folder through which the workers of one `--parallel` run agree on who builds. */
const SHARED_FOLDER_VARIABLE = 'STAGECHECK_SHARED_FOLDER';

/** By command, which a stage shares with its copies that differ only in their contract. */
const builds = new WeakMap<Stage['command'], Promise<string | undefined>>();

/** What came of a build. */
interface Built {
  image?: string;
  failure?: ConstructorParameters<typeof SetupError>;
}

/** Makes the workers that this process starts build each stage once between them. */
export function shareBuilds(): void {
  process.env[SHARED_FOLDER_VARIABLE] = scratchFolder();
  // The images that they build are listed there, and are ours to remove.
  openLedger();
}

/** The reason to skip a subject that this machine cannot run. In CI that is an error. */
export function whyUnavailable({ stages }: Subject): string | undefined {
  for (const stage of stages) {
    const need = missingNeed(stage);
    if (need === undefined) continue;
    const problem = `"${stage.name}" needs ${need}, which is not installed`;
    if (!process.env.CI || process.env.CI === 'false') return problem;
    throw new SetupError(problem, 'Install it: in CI a stage is never skipped.', {
      file: stage.file ?? stage.folder,
    });
  }
  return undefined;
}

/** The first of the stage's `needs` that is not on the PATH, or for a path, not there. */
function missingNeed(stage: Stage): string | undefined {
  return stage.needs.find(
    (need) => !(need.includes('/') ? existsSync(resolve(stage.folder, need)) : findOnPath(need)),
  );
}

/** Gives the image, for a stage that runs in a container. */
export function ensureBuilt(stage: Stage): Promise<string | undefined> {
  const isReady = stage.build === undefined && !isContained(stage.command);
  const build = builds.get(stage.command) ?? (isReady ? Promise.resolve(undefined) : buildOnce(stage));
  builds.set(stage.command, build);
  return build;
}

async function build(stage: Stage): Promise<string | undefined> {
  const { command } = stage;
  (await runShellStep(stage, 'build', process.env))();
  if (!isContained(command)) return undefined;
  const engine = await findEngine();
  if ('image' in command)
    return during('wait', `pulling the image of ${stage.name}`, () => fetchImage(engine, command.image));
  return during('wait', `building the image of ${stage.name}`, () =>
    buildImage(engine, command.dockerfile, process.env[SHARED_FOLDER_VARIABLE]),
  );
}

async function buildOnce(stage: Stage): Promise<string | undefined> {
  const name = createHash('sha256').update(stage.folder).digest('hex');
  const claim = join(process.env[SHARED_FOLDER_VARIABLE] ?? scratchFolder(), `build-${name}`);
  const result = `${claim}.result`;
  if (tryClaim(claim)) {
    const built = await build(stage).then(
      (image): Built => ({ image }),
      ({ problem, message, remedy = '', location }: SetupError): Built => ({
        failure: [problem ?? message, remedy, location ?? { file: stage.file ?? stage.folder }],
      }),
    );
    await unlessLeaving();
    writeFileSync(`${result}.part`, JSON.stringify(built));
    renameSync(`${result}.part`, result);
  }
  while (!existsSync(result)) {
    if (!isRunning(Number(readFileSync(claim, 'utf8'))) && !existsSync(result))
      throw new SetupError(
        `the worker that was building "${stage.name}" has died`,
        'Run without --parallel to see why.',
      );
    await sleep(20);
  }
  const { image, failure } = JSON.parse(readFileSync(result, 'utf8')) as Built;
  if (failure) throw new SetupError(...failure);
  return image;
}

/** The claim file is briefly empty as it is written. That reads as pid 0, our own group, which is running. */
function isRunning(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch {
    return false;
  }
}

function tryClaim(file: string): boolean {
  try {
    writeFileSync(file, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
