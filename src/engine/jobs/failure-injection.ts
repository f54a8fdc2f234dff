import { readdirSync, statSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventsOf, type History } from '../../core/script/history.ts';
import type { InjectedFailure } from '../../core/script/job.ts';
import { OUTAGE_STATUS } from '../../core/script/script.ts';
import { isWorking, usageMeter } from '../../rig/platform/usage.ts';
import type { Launch } from '../../rig/process/launch.ts';
import type { LiveStage } from '../../rig/process/live-stage.ts';
import type { Services } from '../../rig/services/services.ts';
import { InputGate } from './input-gate.ts';

/** A job that is about to start, and what is around it. */
export interface Victim {
  live: LiveStage;
  input: string;
  history: History;
  services: Services;
  folders: readonly string[];
}

/** What came of lying in wait. Nothing, where the job ended first. */
export type Blow = { settledCalls?: Set<number> } | undefined;

export const BLOCK_BYTES = 512;
const LOOK_EVERY_MS = 2;
const REST = { readings: 4, atMostMs: 2000, unseenMs: 300 };

/** The kernel then fails the write that would pass the limit, so a job is caught in the middle of however quick a write. */
export function launchFor(injection: InjectedFailure | undefined, launch: Launch): Launch {
  if (injection?.at !== 'disk' || 'image' in launch) return launch;
  const limit = `ulimit -c 0; ulimit -f ${Math.floor(injection.bytes / BLOCK_BYTES)}; exec "$@"`;
  return { ...launch, program: '/bin/sh', args: ['-c', limit, 'sh', launch.program, ...launch.args] };
}

/** Sets the gate before it returns, and resolves once the job has ended. */
export function waylay(injection: InjectedFailure, victim: Victim): Promise<Blow> {
  if (injection.at === 'input' || injection.at === 'open-gate') return atInput(injection, victim);
  if (injection.at === 'disk') return Promise.resolve({});
  return injection.at === 'write' ? atWrite(victim) : atCall(injection, victim);
}

async function atInput(injection: InjectedFailure, victim: Victim): Promise<Blow> {
  const { live } = victim;
  const gate = new InputGate(victim.input, injection.at === 'input' ? injection.lines : Infinity);
  try {
    // A job that opens its input twice finds it empty the second time, and does not wait for ever.
    if (injection.at === 'open-gate') await until(live, () => void (gate.feed() && gate.end()));
    if (!(await until(live, () => gate.feed()))) return undefined;
    await comesToRest(live);
    kill(live);
    await live.replicas.done;
    return {};
  } finally {
    gate.remove(victim.folders);
  }
}

async function atWrite({ live, input }: Victim): Promise<Blow> {
  let blow: Blow;
  const folder = dirname(input);
  const sizeOf = (name: string): number => {
    const file = statSync(join(folder, name), { throwIfNoEntry: false });
    return file?.isFile() ? file.size : 0;
  };
  // A change of mode is told too, and is no write.
  const sizes = new Map(readdirSync(folder).map((name) => [name, sizeOf(name)]));
  const watcher = watch(folder, (_, name) => {
    if (!name || [0, sizes.get(name)].includes(sizeOf(name))) return;
    blow = {};
    kill(live);
  });
  await live.replicas.done;
  watcher.close();
  return blow;
}

async function atCall(
  { at, service, call }: InjectedFailure & { service: string; call: number },
  { live, history, services }: Victim,
): Promise<Blow> {
  const callsSoFar = (): number =>
    eventsOf(history, 'requested').filter((each) => each.service === service).length;
  const earlier = callsSoFar();
  let released = 0;
  services.apply({ do: 'hold', service });
  try {
    const isReached = await until(live, () => {
      const count = callsSoFar() - earlier;
      for (; released < Math.min(count, call - 1); released++)
        services.apply({ do: 'release', service, count: 1 });
      return count >= call;
    });
    if (!isReached) return undefined;
    const answered = new Set(eventsOf(history, 'answered').map((each) => each.call));
    const isAtRest = await comesToRest(live);
    if (at === 'call') kill(live);
    else {
      services.apply({ do: 'fail', service, status: OUTAGE_STATUS, times: 'always' });
      services.apply({ do: 'release', service });
    }
    await live.replicas.done;
    if (at === 'outage') services.apply({ do: 'recover', service });
    return { settledCalls: isAtRest ? answered : undefined };
  } finally {
    services.apply({ do: 'release', service });
  }
}

function kill({ replicas }: LiveStage): void {
  if (!replicas.isOver) replicas.newest?.signal('SIGKILL');
}

/** Gives false if the job ends first. The rig ends one that makes no progress. */
async function until(live: LiveStage, isMet: () => boolean | undefined): Promise<boolean> {
  for (; !live.replicas.isOver; await sleep(LOOK_EVERY_MS)) if (isMet()) return true;
  return false;
}

/** Whether it has done all that it can with what it has been given. The processes of a container cannot be seen. */
async function comesToRest(live: LiveStage): Promise<boolean> {
  const [meter, began] = [usageMeter(), performance.now()];
  let calm = 0;
  await until(live, () => {
    const [usage] = meter(live.replicas.groups).values();
    const waitedMs = performance.now() - began;
    calm = (usage ? isWorking(usage) : waitedMs < REST.unseenMs) ? 0 : calm + 1;
    return calm >= REST.readings || waitedMs > REST.atMostMs;
  });
  return calm >= REST.readings;
}
