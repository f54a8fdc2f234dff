import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { SetupError } from '../../contract/files/setup-error.ts';
import { system } from '../platform/system/current.ts';
import type { ContainerProcess } from '../platform/system/operating-system.ts';
import type { ContainerLaunch } from '../process/launch.ts';
import type { Child, Exit } from '../process/stage-child.ts';
import { attach, demultiplexer } from './attach.ts';
import { type Container, causeOf, type Engine, findEngine, inTime } from './engine.ts';
import { mountsFor } from './mounts.ts';
import { openToContainers, outOfReach, ownNetwork } from './network.ts';
import { claimName, making } from './owned.ts';
import { openOnceListening, publishing } from './published-port.ts';
import { removeContainer } from './remove.ts';

const LOOK_EVERY_MS = 100;

/** A stage in a container. Its streams can be used at once, as those of a process can. */
export class ContainerChild implements Child {
  readonly stdin = new PassThrough();
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly started: Promise<void>;
  readonly exit: Promise<Exit>;
  private readonly claim = claimName('container');
  private readonly sockets: Socket[] = [];
  private readonly ended = new AbortController();
  private closeRoutes?: () => void;
  private engine?: Engine;
  private container?: Container;
  private process?: ContainerProcess;
  private exitPoll?: NodeJS.Timeout;
  private isKilled = false;

  /** `broke` receives failures of the container engine, which are not the stage's fault. */
  constructor(
    private readonly launch: ContainerLaunch,
    private readonly broke: (error: unknown) => void,
  ) {
    const starting = this.start();
    this.started = starting.then(
      () => {},
      (error) => this.fail(error),
    );
    this.exit = starting
      .then(([container, output]) => this.awaitExit(container, output))
      .catch((error): Exit => {
        this.fail(error);
        return [null, 'SIGKILL'];
      })
      .finally(() => {
        for (const stream of [this.stdout, this.stderr]) stream.end();
      });
  }

  get group(): number | undefined {
    return this.process?.group();
  }

  private get isOver(): boolean {
    return this.ended.signal.aborted;
  }

  closeInput(): void {
    this.stdin.end();
  }

  signal(signal: NodeJS.Signals): void {
    if (this.isOver || this.isKilled) return;
    this.isKilled = signal === 'SIGKILL';
    if (this.isKilled) this.release();
    void this.started
      .then(() => this.container && inTime(this.container.kill({ signal })))
      .catch((error) => {
        // An error with an HTTP status means that the container has ended. Without one, the engine is unreachable.
        if (!error.statusCode) for (const socket of this.sockets) socket.destroy(error);
      });
  }

  async dispose(): Promise<void> {
    clearInterval(this.exitPoll);
    this.ended.abort();
    this.closeRoutes?.();
    for (const socket of this.sockets) socket.destroy();
    try {
      if (this.engine) await removeContainer(this.engine.docker, this.claim.name);
      this.claim.disown();
    } catch {
      // Removal is tried again, and any failure reported, when this process ends.
    }
  }

  private async start(): Promise<[Container, Socket]> {
    const { image, shell, env, folders, routes } = this.launch;
    const engine = await findEngine();
    if (engine.isElsewhere && (routes || folders.length > 0)) throw outOfReach();
    const Mounts = mountsFor(engine, this.launch);
    const host = routes && (await openToContainers(engine, routes.toHost));
    this.closeRoutes = host?.close;
    const { ExposedPorts, PortBindings } = publishing(routes?.toStage ?? [], () => '');
    const options = {
      name: this.claim.name,
      Image: image,
      ExposedPorts,
      ...(shell !== undefined && { Entrypoint: ['/bin/sh', '-c'], Cmd: [shell] }),
      // As on the host, a signal goes to the whole process group.
      Env: Object.entries({ TINI_KILL_PROCESS_GROUP: '1', ...env }).map((entry) => entry.join('=')),
      OpenStdin: true,
      StdinOnce: true,
      HostConfig: {
        // A stage that was PID 1 would ignore every signal for which it has no handler.
        Init: true,
        NetworkMode: routes && (await ownNetwork(engine)).name,
        ExtraHosts: host?.extraHosts,
        PortBindings,
        LogConfig: { Type: 'none', Config: {} },
        Mounts,
      },
    };
    this.engine = engine;
    const container = await making(() => inTime(engine.docker.createContainer(options)));
    // Separate sockets, since a failed write would destroy a shared socket and lose its unread output.
    for (const streams of [['stdin'], ['stdout', 'stderr']])
      this.sockets.push((await inTime(attach(container, streams))).on('error', () => {}));
    const [input, output] = this.sockets as [Socket, Socket];
    await inTime(container.start());
    this.container = container;
    this.stdin.pipe(input.resume());
    const { State, NetworkSettings } = await inTime(container.inspect());
    this.process = system.findContainerProcess(container.id, State.Pid);
    for (const port of routes?.toStage ?? []) {
      // A container that has already exited has no mapping.
      const mapped = Number(NetworkSettings.Ports?.[`${port}/tcp`]?.[0]?.HostPort);
      if (mapped) openOnceListening(port, mapped, this.ended.signal).catch((error) => this.fail(error));
    }
    return [container, output];
  }

  private async awaitExit(container: Container, output: Socket): Promise<Exit> {
    const sort = demultiplexer((name, bytes) => {
      if (!this[name].write(bytes) && !this.isOver && !this.isKilled) output.pause();
    });
    output.on('data', sort);
    for (const stream of [this.stdout, this.stderr]) stream.on('drain', () => output.resume());
    // The engine drops unread output 2 s after the exit, and only then reports the exit. So we poll for it.
    this.exitPoll = setInterval(() => this.process?.isRunning() === false && this.end(), LOOK_EVERY_MS);
    const [{ StatusCode }] = await Promise.all([
      container.wait().finally(() => this.end()),
      finished(output, { writable: false }),
    ]);
    return this.isKilled ? [null, 'SIGKILL'] : [StatusCode, null];
  }

  private end(): void {
    this.ended.abort();
    this.release();
  }

  private release(): void {
    this.sockets[1]?.resume();
  }

  private fail(error: unknown): void {
    const problem = `the container of "${this.launch.name}" failed: ${causeOf(error)}`;
    const remedy = /mounts denied|bind source path/i.test(problem)
      ? 'Set TMPDIR to a folder that the engine shares with this machine.'
      : "See the engine's log.";
    this.broke(error instanceof SetupError ? error : new SetupError(problem, remedy));
  }
}
