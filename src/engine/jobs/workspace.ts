import { dirname } from 'node:path';
import { isFileJob } from '../../contract/promises/batch-job.ts';
import type { Stage } from '../../contract/stage.ts';
import { historyOfStage } from '../../core/script/along-edges.ts';
import { badEnding, eventsOf } from '../../core/script/history.ts';
import type { Folder, JobAction, JobRun } from '../../core/script/job.ts';
import type { Script } from '../../core/script/script.ts';
import type { Channel } from '../../io/transports/transport.ts';
import type { RunDatabases } from '../../rig/databases/run-databases.ts';
import { beforeExit } from '../../rig/platform/exit-hooks.ts';
import type { Launch } from '../../rig/process/launch.ts';
import type { LiveStage } from '../../rig/process/live-stage.ts';
import { RunEnvironment } from '../../rig/resources/run-environment.ts';
import { RunResources } from '../../rig/resources/run-resources.ts';
import type { Rig } from '../../rig/rig.ts';
import type { Host } from '../../rig/run.ts';
import type { Port, Ports } from '../../rig/wires/ports.ts';
import type { Patience, Runner } from '../running/runner.ts';
import { type InjectionResult, injectFailure, launchFor } from './failure-injection.ts';
import { nameOf, outputFilesOf, readFolder, rowsAsFiles, withRows } from './folder.ts';
import { KeptServices } from './kept-services.ts';
import { reopen } from './reopen.ts';

/** Launched instead of a job that has already finished, so that the rig passes on the files that the job left. */
const NO_OP: Launch = { program: 'true', args: [], cwd: '.', env: process.env };

/** Where batch jobs run more than once: one folder, one `${run.id}`, one `setup` and one set of services. */
export class Workspace {
  readonly services: KeptServices;
  /** Those of the latest run. */
  databases?: RunDatabases;
  private readonly environment: RunEnvironment;
  private readonly prepared: [Launch, Ports][] = [];
  /** The jobs that have started since the last run from the top, each with the input that it was given. */
  private readonly begun = new Map<number, Buffer | undefined>();
  private readonly finished = new Set<number>();
  private readonly removeExitHook = beforeExit(() => this.clear());
  private broke: (error: unknown) => void = () => {};

  constructor(
    private readonly runner: Runner,
    private readonly patience: Patience = 'full',
  ) {
    this.environment = new RunEnvironment(new RunResources(runner.subject.stages), (error) =>
      this.broke(error),
    );
    this.services = new KeptServices(runner.subject.contract.services, runner.seed);
  }

  /** `sending` is the script that supplies the input. It must be the same in every run. */
  async run(sending: Script, { isRestart, injection }: Omit<JobAction, 'do'> = {}): Promise<JobRun> {
    const { stages } = this.runner.subject;
    const kept = isRestart ? new Set(this.begun.keys()) : this.startOver();
    const spared = new Set([...this.finished].filter((index) => this.hasHandedOn(index)));
    const channels: Channel[] = [];
    const starts: Omit<JobRun['turns'][number], 'left'>[] = [];
    let injecting: Promise<InjectionResult> | undefined;
    const host: Host = {
      services: (listener) => this.services.reportTo(listener),
      site: (broke) => {
        this.broke = broke;
        return {
          resources: this.environment.resources,
          relay: () => {},
          clear: async () => void (await Promise.all(channels.map((channel) => channel.close()))),
          prepare: async (stage, index, urls) => {
            const [launch, ports] = await this.prepare(stage, index, urls, kept.has(index), channels);
            const own = injection?.stage === index ? injection : undefined;
            return [spared.has(index) ? NO_OP : launchFor(own, launch), ports];
          },
        };
      },
      beforeBatch: (live: LiveStage, stage: number) => {
        const isPastInjection =
          starts.some((start) => start.stage === injection?.stage) && injection?.at === 'disk';
        if (badEnding(rig.history) || isPastInjection) return live.kill();
        if (!isFileJob(live.stage) || spared.has(stage)) return;
        const [port, found] = [live.ports.input as Port, this.readFolder()];
        starts.push({ stage, input: nameOf(port), found });
        if (!kept.has(stage)) this.begun.set(stage, found.get(nameOf(port)));
        if (injection?.stage !== stage) return;
        const { services, environment } = this;
        injecting = injectFailure(injection, {
          live,
          input: port.endpoint.name,
          history: rig.history,
          services,
          folders: environment.folders,
        });
        injecting.catch(this.broke);
      },
    };
    const count = sending.flatMap((action) => (action.do === 'send' ? action.messages : [])).length;
    const rig: Rig = await this.runner.openRig(count, this.patience, undefined, host);
    this.databases = rig.databases;
    const history = await this.runner.perform(rig, [...sending, { do: 'close' }]);
    const [injected, ending, folder] = [await injecting, badEnding(history), this.readFolder()];
    for (const { stage, code } of eventsOf(history, 'exited'))
      if (code === 0 && this.begun.has(stage)) this.finished.add(stage);
    const tables = stages.flatMap((stage, index) =>
      rowsAsFiles(stage, index, historyOfStage(history, this.runner.subject.edges, index)),
    );
    return {
      history,
      folder: withRows(folder, tables),
      turns: starts.map((start, at) => ({ ...start, left: starts[at + 1]?.found ?? folder })),
      outputs: [
        ...this.prepared.flatMap(([, ports], index) =>
          isFileJob(stages[index] as Stage)
            ? outputFilesOf(stages[index] as Stage, index, ports, folder)
            : [],
        ),
        ...tables,
      ],
      isStruck: Boolean(injected) && ending?.type === 'exited' && ending.stage === injection?.stage,
      settledCalls: injected?.settledCalls,
    };
  }

  async clear(): Promise<void> {
    this.services.close();
    await this.environment.clear().finally(this.removeExitHook);
  }

  /**
   * Prepares a run from the first job. Returns the jobs whose input file is unchanged, and so can keep its
   * modification time.
   */
  private startOver(): Set<number> {
    const { edges } = this.runner.subject;
    const folder = this.begun.size > 0 ? this.readFolder() : undefined;
    for (const [index, bytes] of this.begun) {
      const now = folder?.get(nameOf(this.prepared[index]?.[1].input as Port));
      const isFed = edges.some(({ from, to }) => to === index && from !== undefined);
      if (isFed || !now || !bytes?.equals(now)) this.begun.delete(index);
    }
    this.finished.clear();
    return new Set(this.begun.keys());
  }

  /** Whether all that later stages need of a job is in files: its own, or their inputs. */
  private hasHandedOn(index: number): boolean {
    const ports = this.prepared[index]?.[1];
    return this.runner.subject.edges.every(({ from, port, to }) => {
      const wired = ports?.[port === 'output' || port === 'errors' ? port : (`outputs.${port}` as const)];
      return from !== index || to === undefined || this.begun.has(to) || wired?.traits.isStream;
    });
  }

  private async prepare(
    stage: Stage,
    index: number,
    urls: ReadonlyMap<string, string>,
    isKept: boolean,
    channels: Channel[],
  ): Promise<[Launch, Ports]> {
    this.prepared[index] ??= await this.environment.prepare(stage, index, urls);
    const [launch, ports] = this.prepared[index];
    const reopened: Record<string, Port> = {};
    for (const [role, port] of Object.entries(ports as Record<string, Port>)) {
      const use = role.startsWith('input')
        ? isKept
          ? 'keep'
          : 'write'
        : isFileJob(stage)
          ? 'read'
          : 'clear';
      const channel = await reopen(port, use, this.broke);
      if (channel) channels.push(channel);
      reopened[role] = { ...port, channel: channel ?? port.channel };
    }
    return [launch, reopened];
  }

  private readFolder(): Folder {
    const [, ports] = this.prepared[this.runner.subject.stages.findIndex(isFileJob)] as [Launch, Ports];
    return readFolder(dirname((ports.input as Port).endpoint.name));
  }
}
