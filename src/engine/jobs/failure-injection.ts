// Makes a batch job fail part-way: by a kill, an outage or a full disk.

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

/** A job that is about to start, with its input file, services and folders. */
interface Target {
  live: LiveStage;
  input: string;
  history: History;
  services: Services;
  folders: readonly string[];
}

/** Undefined if the job ended before the failure could be injected. */
export type InjectionResult = { settledCalls?: Set<number> } | undefined;

export const BLOCK_BYTES = 512;
const POLL_MS = 2;
const IDLE = { readings: 4, atMostMs: 2000, unseenMs: 300 };

/** Simulates a full disk with a limit on file size, which interrupts even a very quick write part-way. */
export function launchFor(injection: InjectedFailure | undefined, launch: Launch): Launch {
  if (injection?.at !== 'disk' || 'image' in launch) return launch;
  const limit = `ulimit -c 0; ulimit -f ${Math.floor(injection.bytes / BLOCK_BYTES)}; exec "$@"`;
  return { ...launch, program: '/bin/sh', args: ['-c', limit, 'sh', launch.program, ...launch.args] };
}

/** Arms the failure synchronously, before the job starts. The promise resolves once the job has ended. */
export function injectFailure(injection: InjectedFailure, target: Target): Promise<InjectionResult> {
  if (injection.at === 'input' || injection.at === 'open-gate') return atInput(injection, target);
  if (injection.at === 'disk') return Promise.resolve({});
  return injection.at === 'write' ? atWrite(target) : atCall(injection, target);
}

async function atInput(injection: InjectedFailure, target: Target): Promise<InjectionResult> {
  const { live } = target;
  const gate = new InputGate(target.input, injection.at === 'input' ? injection.lines : Infinity);
  try {
    // A job that opens its input twice finds it empty the second time, and does not wait for ever.
    if (injection.at === 'open-gate') await until(live, () => void (gate.feed() && gate.end()));
    if (!(await until(live, () => gate.feed()))) return undefined;
    await becomesIdle(live);
    kill(live);
    await live.replicas.done;
    return {};
  } finally {
    gate.remove(target.folders);
  }
}

async function atWrite({ live, input }: Target): Promise<InjectionResult> {
  let result: InjectionResult;
  const folder = dirname(input);
  const sizeOf = (name: string): number => {
    const file = statSync(join(folder, name), { throwIfNoEntry: false });
    return file?.isFile() ? file.size : 0;
  };
  // The watcher also fires on a change of mode, so sizes are compared to recognise a write.
  const sizes = new Map(readdirSync(folder).map((name) => [name, sizeOf(name)]));
  const watcher = watch(folder, (_, name) => {
    if (!name || [0, sizes.get(name)].includes(sizeOf(name))) return;
    result = {};
    kill(live);
  });
  await live.replicas.done;
  watcher.close();
  return result;
}

async function atCall(
  { at, service, call }: InjectedFailure & { service: string; call: number },
  { live, history, services }: Target,
): Promise<InjectionResult> {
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
    const isIdle = await becomesIdle(live);
    if (at === 'call') kill(live);
    else {
      services.apply({ do: 'fail', service, status: OUTAGE_STATUS, times: 'always' });
      services.apply({ do: 'release', service });
    }
    await live.replicas.done;
    if (at === 'outage') services.apply({ do: 'recover', service });
    return { settledCalls: isIdle ? answered : undefined };
  } finally {
    services.apply({ do: 'release', service });
  }
}

function kill({ replicas }: LiveStage): void {
  if (!replicas.isOver) replicas.newest?.signal('SIGKILL');
}

/** Returns false if the job ends first. No timeout is needed, since the rig ends a job that makes no progress. */
async function until(live: LiveStage, isMet: () => boolean | undefined): Promise<boolean> {
  for (; !live.replicas.isOver; await sleep(POLL_MS)) if (isMet()) return true;
  return false;
}

/**
 * Waits for the job to go idle, and returns whether it did. A container's usage cannot be read, so it gets a
 * fixed wait.
 */
async function becomesIdle(live: LiveStage): Promise<boolean> {
  const [meter, began] = [usageMeter(), performance.now()];
  let idleReadings = 0;
  await until(live, () => {
    const [usage] = meter(live.replicas.groups).values();
    const waitedMs = performance.now() - began;
    idleReadings = (usage ? isWorking(usage) : waitedMs < IDLE.unseenMs) ? 0 : idleReadings + 1;
    return idleReadings >= IDLE.readings || waitedMs > IDLE.atMostMs;
  });
  return idleReadings >= IDLE.readings;
}
