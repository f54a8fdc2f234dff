import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { ResourceUse } from '../../contract/resources.ts';
import { during } from '../../core/activity.ts';
import { causesOf } from '../../io/transports/error-causes.ts';
import { withoutSecrets } from '../../io/transports/secrets.ts';
import { beforeExit, scratchFolder, unlessLeaving } from '../platform/exit-hooks.ts';
import { freePort } from '../platform/free-port.ts';
import { type Programs, programsIn } from './programs.ts';

const USUAL_TIMEOUT_MS = 60_000;
const unstopped = new Set<LiveResource>();

/** A resource from its start to the end of this process. Each call has a deadline, and fails only with a `SetupError`. */
export class LiveResource {
  readonly folder: string;
  /** What its `start` gave. */
  readonly started: Promise<unknown>;
  private readonly programs: Programs;
  /** Set once a call times out. That call could still act during a later run, so all later calls fail. */
  private overdue?: SetupError;
  private stopped?: Promise<unknown>;

  constructor(
    private readonly use: ResourceUse,
    stageFolder: string,
    private readonly title = `the resource "${use.definition.name}"`,
  ) {
    const { definition, options } = use;
    const folder = (this.folder = mkdtempSync(join(scratchFolder(), `${definition.name}-`)));
    const { run, kill } = (this.programs = programsIn(folder));
    this.started = this.attempt('start', async () =>
      definition.start({ folder, stageFolder, port: await freePort(), freePort, run, kill }, options),
    );
    // Its programs and its folder go with this process in any case.
    if (!definition.stop) return;
    unstopped.add(this);
    beforeExit(async () => void (await this.stop()));
  }

  async env(): Promise<Record<string, string | number>> {
    return (await this.call('get the variables of', (state) => this.use.definition.env?.(state))) ?? {};
  }

  reset(): Promise<unknown> {
    return this.call('reset', (state) => this.use.definition.reset(state));
  }

  /** A copy, which the next reset cannot change. */
  snapshot(): Promise<unknown> {
    return this.call('take a snapshot of', async (state) =>
      structuredClone(await this.use.definition.snapshot?.(state)),
    );
  }

  setOff(fault: string): Promise<unknown> {
    return this.call(`set off "${fault}" in`, (state) => this.use.definition.faults?.[fault]?.(state));
  }

  /** Throws if a server of its own has died, so that the stage is not blamed for what followed. */
  requireAlive(): void {
    this.programs.requireAlive(this.title);
  }

  stop(): Promise<unknown> {
    unstopped.delete(this);
    this.stopped ??= this.started.then(
      (state) => this.attempt('stop', () => this.use.definition.stop?.(state)),
      () => {},
    );
    return this.stopped;
  }

  private async call<T>(doing: string, work: (state: unknown) => T): Promise<Awaited<T>> {
    const state = await this.started;
    try {
      return await this.attempt(doing, () => (this.overdue ? Promise.reject(this.overdue) : work(state)));
    } finally {
      await unlessLeaving();
      this.requireAlive();
    }
  }

  private async attempt<T>(doing: string, work: () => T): Promise<Awaited<T>> {
    const { timeoutMs = USUAL_TIMEOUT_MS } = this.use.definition;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      const remedy = 'If it is only slow, raise "timeoutMs" in its definition.';
      timer = setTimeout(
        () => reject((this.overdue = new SetupError(`no answer in ${timeoutMs / 1000} s`, remedy))),
        timeoutMs,
      );
    });
    try {
      return await during('wait', `waiting to ${doing} ${this.title}`, () =>
        Promise.race([work(), deadline]),
      );
    } catch (error) {
      // A mistake in one of the user's files says enough by itself.
      if (error instanceof SetupError && error.location) throw error;
      const [problem, remedy] =
        error instanceof SetupError
          ? [error.problem, error.remedy]
          : [causesOf(error), 'This is no verdict on the stage.'];
      throw new SetupError(`cannot ${doing} ${this.title}: ${withoutSecrets(problem)}`, remedy);
    } finally {
      clearTimeout(timer);
    }
  }
}

/** For the end of a command. One that fails does not keep the others from stopping. */
export async function stopResources(): Promise<void> {
  const results = await Promise.allSettled([...unstopped].map((each) => each.stop()));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
