import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasRegistry } from '../../contract/ports/codecs.ts';
import { isContained, type Stage } from '../../contract/stage.ts';
import { viewFromContainer } from '../containers/addresses.ts';
import { onEarlyExit, scratchFolder } from '../platform/exit-hooks.ts';
import { ensureBuilt } from '../process/build.ts';
import { environmentOf, type Launch, launchOf } from '../process/launch.ts';
import { runShellStep, tearDownNow } from '../process/shell-step.ts';
import { PlayedRegistry } from '../registry/played-registry.ts';
import { openGateway } from '../services/gateway.ts';
import { credentialsOf, openPorts, type Ports, variablesOf } from '../wires/ports.ts';
import type { RunResources } from './run-resources.ts';

/** What one run has around its stages: its name, its folder, its channels, its resources, and whatever `setup` made. */
export class RunEnvironment {
  private isRelayed = false;
  private readonly id = randomUUID();
  private readonly registry = new PlayedRegistry();
  readonly folders: string[] = [];
  private readonly cleanups: (() => unknown)[] = [];

  constructor(
    readonly resources: RunResources,
    private readonly broke: (error: unknown) => void,
  ) {
    this.cleanups.push(
      () => resources.release(),
      () => this.registry.close(),
    );
  }

  relay(): void {
    this.isRelayed = true;
  }

  /** Makes a stage's channels, runs its `setup`, and says how to launch it. */
  async prepare(stage: Stage, index: number, urls: ReadonlyMap<string, string>): Promise<[Launch, Ports]> {
    const folder = (): string => this.makeFolder();
    const ports = await openPorts(stage, {
      name: `stagecheck-${this.id.slice(-12)}-${index + 1}`,
      isRelayed: this.isRelayed,
      folder: () => this.makeFolder('-files'),
      atEnd: (cleanup) => this.cleanups.push(cleanup),
      broke: this.broke,
    });
    const taken = await this.resources.take(stage);
    this.folders.push(...taken.folders);
    const variables = new Map([
      ['run.id', () => this.id],
      ['run.dir', folder],
      ...variablesOf(ports),
      ...taken.variables,
    ]);
    if (hasRegistry(stage)) {
      const url = await this.registry.open(stage, ports);
      variables.set('registry.url', () => url);
    }
    const gateway = await openGateway(stage.contract.services, urls);
    if (gateway) this.cleanups.push(gateway.close);
    for (const [name, url] of urls) {
      if (gateway) variables.set(`${name}.proxy`, () => `http://127.0.0.1:${gateway.port}`);
      variables.set(`${name}.url`, () => url);
      variables.set(`${name}.host`, () => new URL(url).hostname);
      variables.set(`${name}.port`, () => new URL(url).port);
    }
    const addresses = {
      variables,
      credentials: credentialsOf(ports),
      urls,
      gateway,
      folders: this.folders,
      image: await ensureBuilt(stage),
      view: isContained(stage.command)
        ? await viewFromContainer(stage, variables, ports, (cleanup) => this.cleanups.push(cleanup))
        : undefined,
    };
    const launch = launchOf(stage, addresses);
    await this.setUp(stage, 'image' in launch ? environmentOf(stage, addresses) : launch.env);
    return [launch, ports];
  }

  /** One cleanup that fails does not keep the others from running. */
  async clear(): Promise<void> {
    const failures: unknown[] = [];
    for (const cleanup of this.cleanups.splice(0).reverse())
      await (async () => cleanup())().catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  private makeFolder(suffix = ''): string {
    const folder = join(scratchFolder(), this.id + suffix);
    if (mkdirSync(folder, { recursive: true })) {
      this.folders.push(folder);
      this.cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
    }
    return folder;
  }

  private async setUp(stage: Stage, env: NodeJS.ProcessEnv): Promise<void> {
    const forget = stage.teardown === undefined ? undefined : onEarlyExit(() => tearDownNow(stage, env));
    const tearDown = async (): Promise<void> =>
      (await runShellStep(stage, 'teardown', env).finally(forget))();
    try {
      this.cleanups.push(await runShellStep(stage, 'setup', env), tearDown);
    } catch (error) {
      // A failed setup may have done half its work. Report the setup's error, even if the teardown fails too.
      await tearDown().catch(() => {});
      throw error;
    }
  }
}
