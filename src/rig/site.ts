import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Stage } from '../contract/stage.ts';
import { type Launch, launchOf } from './launch.ts';
import { onEarlyExit, scratchFolder } from './leftovers.ts';
import { runShellStep } from './shell-step.ts';

/** What one run has around its stages: its name, its folder, and whatever `setup` made. */
export class Site {
  private readonly id = randomUUID();
  private readonly cleanups: (() => unknown)[] = [];

  /** Runs each stage's `setup`, and says how to launch it. */
  async prepare(stages: Stage[], urls: ReadonlyMap<string, string>): Promise<(readonly [Stage, Launch])[]> {
    const surroundings = { id: this.id, urls, folder: () => this.makeFolder() };
    const launches = stages.map((stage) => [stage, launchOf(stage, surroundings)] as const);
    for (const [stage, launch] of launches) await this.setUp(stage, launch);
    return launches;
  }

  async clear(): Promise<void> {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
  }

  private makeFolder(): string {
    const folder = join(scratchFolder(), this.id);
    if (mkdirSync(folder, { recursive: true }))
      this.cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  private async setUp(stage: Stage, { cwd, env }: Launch): Promise<void> {
    this.cleanups.push(await runShellStep(stage, 'setup', env));
    const { teardown } = stage;
    if (teardown === undefined) return;
    const forget = onEarlyExit(() =>
      spawnSync(teardown, { shell: true, cwd, env, timeout: stage.timeoutMs }),
    );
    this.cleanups.push(async () => (await runShellStep(stage, 'teardown', env))(), forget);
  }
}
