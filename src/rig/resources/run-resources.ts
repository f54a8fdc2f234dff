import { DATABASE } from '../../contract/databases/settings.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import type { ResourceUse } from '../../contract/resources.ts';
import type { Stage } from '../../contract/stage.ts';
import type { ResourceFault } from '../../core/script/script.ts';
import type { Database } from '../databases/database.ts';
import { databaseResource } from '../databases/resource.ts';
import { LiveResource } from './live-resource.ts';

/** Unused resources, by stage file and name. Overlapping runs get one each, so a reset never hits a live run. */
const idle = new Map<string, LiveResource[]>();

interface Listed {
  stage: Stage;
  use: ResourceUse;
}

function usesOf({ resources, database }: Stage): Record<string, ResourceUse> {
  return database ? { [DATABASE]: databaseResource(database), ...resources } : resources;
}

/** The name that actions know a stage's database by, if it has one. */
export function labelOfDatabase(stages: readonly Stage[], stage: Stage): string | undefined {
  const isIt = ({ stage: owner, use }: Listed): boolean =>
    owner === stage && use.definition.name === DATABASE;
  return stage.database && [...resourcesOf(stages)].find(([, listed]) => isIt(listed))?.[0];
}

/** The resources of these stages by name, or by `STAGE.NAME` where several stages list one. */
function resourcesOf(stages: readonly Stage[]): Map<string, Listed> {
  return new Map(
    stages.flatMap((stage) =>
      Object.entries(usesOf(stage)).map(([name, use]) => {
        const isUnique = stages.every((other) => other === stage || !Object.hasOwn(usesOf(other), name));
        return [isUnique ? name : `${stage.name}.${name}`, { stage, use }] as const;
      }),
    ),
  );
}

/** The resources that one run has to itself. */
export class RunResources {
  private readonly listed: Map<string, Listed>;
  private readonly taken = new Map<string, { live: LiveResource; spares: LiveResource[] }>();

  constructor(private readonly stages: readonly Stage[]) {
    this.listed = resourcesOf(stages);
  }

  /** Resets a stage's resources, having started any that are not running. Gives their folders and their variables. */
  async take(stage: Stage): Promise<{ folders: string[]; variables: [string, () => string][] }> {
    const folders: string[] = [];
    const variables: [string, () => string][] = [];
    for (const [label, { stage: owner, use }] of this.listed) {
      if (owner !== stage) continue;
      const { name } = use.definition;
      const key = `${name} ${stage.file}`;
      const spares = idle.get(key) ?? [];
      idle.set(key, spares);
      const live = this.taken.get(label)?.live ?? spares.pop() ?? new LiveResource(use, stage.folder);
      this.taken.set(label, { live, spares });
      await live.reset();
      folders.push(live.folder);
      for (const [part, value] of Object.entries(await live.env()))
        variables.push([`${name}.${part}`, () => String(value)]);
    }
    return { folders, variables };
  }

  /** For a reused process, which could not follow its database to a new one. */
  async resetAllButDatabases(): Promise<void> {
    const databases = this.stages.map((stage) => labelOfDatabase(this.stages, stage));
    for (const [label, { live }] of this.taken) if (!databases.includes(label)) await live.reset();
  }

  async databaseOf(stage: Stage): Promise<Database | undefined> {
    const label = labelOfDatabase(this.stages, stage);
    return label === undefined ? undefined : ((await this.taken.get(label)?.live.started) as Database);
  }

  async setOff({ resource, fault }: ResourceFault): Promise<void> {
    requireFault(this.stages, { resource, fault });
    await this.taken.get(resource)?.live.setOff(fault);
  }

  requireAlive(): void {
    for (const { live } of this.taken.values()) live.requireAlive();
  }

  async snapshots(): Promise<Record<string, unknown>> {
    const snapshots: Record<string, unknown> = {};
    for (const [label, { live }] of this.taken) snapshots[label] = await live.snapshot();
    return snapshots;
  }

  release(): void {
    for (const { live, spares } of this.taken.values()) spares.push(live);
    this.taken.clear();
  }
}

export function requireResource(stages: readonly Stage[], name: string): ResourceUse {
  const listed = resourcesOf(stages);
  const found = listed.get(name);
  if (found) return found.use;
  throw new SetupError(
    `the stage has no resource "${name}"`,
    listed.size > 0 ? suggest(name, [...listed.keys()]) : 'List it under "resources" in the stage file.',
  );
}

export function requireFault(stages: readonly Stage[], { resource, fault }: Omit<ResourceFault, 'do'>): void {
  const faults = Object.keys(requireResource(stages, resource).definition.faults ?? {});
  if (faults.includes(fault)) return;
  throw new SetupError(
    `the resource "${resource}" has no fault "${fault}"`,
    faults.length > 0 ? suggest(fault, faults) : 'Add it under "faults" in its definition.',
  );
}
