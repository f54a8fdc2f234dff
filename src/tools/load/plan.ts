// Capacity planning: how many copies of each stage a given rate needs.
export const CATCH_UP_SECONDS = 150;
const SAFE_BELOW = { backlogSeconds: 10, cpu: 0.75 } as const;

/** What was measured of one stage. */
export interface Capacity {
  name: string;
  /** How many copies the stage has now. */
  replicas: number;
  /** The messages that one copy handles in a second. */
  perCopy: number;
  /** How many messages reach the stage for each one from upstream. */
  share: number;
  cpuSecondsPerMessage?: number;
}

/** In messages from upstream: those that come each second, and those that are already waiting. */
export interface LoadDemand {
  rate: number;
  backlog: number;
}

export interface StagePlan {
  name: string;
  replicas: number;
  /** The share of their capacity that the rate then takes. */
  utilisation: number;
  /** Enough for the rate, and to clear the backlog in time. */
  replicasToCatchUp: number;
  /** If the stage has more copies than the rate needs: the fewest that are safe, or why none can be removed. */
  scaleDown?: { to: number } | { unsafe: string };
}

export function planStage(capacity: Capacity, demand: LoadDemand): StagePlan {
  const replicas = replicasFor(capacity, demand.rate);
  return {
    name: capacity.name,
    replicas,
    utilisation: (demand.rate * capacity.share) / (replicas * capacity.perCopy),
    replicasToCatchUp: replicasFor(capacity, demand.rate + demand.backlog / CATCH_UP_SECONDS),
    scaleDown: capacity.replicas > replicas ? scaleDown(capacity, demand, replicas) : undefined,
  };
}

/** The rate from upstream that a stage's copies can bear. */
export function ceilingOf({ perCopy, replicas, share }: Capacity): number {
  return (perCopy * replicas) / share;
}

function replicasFor({ perCopy, share }: Capacity, rate: number): number {
  // An exact fit must not be tipped over by the rounding of a double.
  return Math.max(1, Math.ceil((rate * share) / perCopy - 1e-9));
}

function scaleDown(capacity: Capacity, demand: LoadDemand, fewest: number): StagePlan['scaleDown'] {
  for (let to = fewest; to < capacity.replicas; to++) if (!whyUnsafe(capacity, demand, to)) return { to };
  return { unsafe: whyUnsafe(capacity, demand, capacity.replicas - 1) as string };
}

function whyUnsafe(
  { perCopy, share, cpuSecondsPerMessage }: Capacity,
  demand: LoadDemand,
  copies: number,
): string | undefined {
  const backlogSeconds = (demand.backlog * share) / (perCopy * copies);
  if (backlogSeconds >= SAFE_BELOW.backlogSeconds)
    return `with ${copies}, the backlog is ${Math.round(backlogSeconds)} s of work`;
  if (cpuSecondsPerMessage === undefined) return 'its CPU could not be measured';
  const cpu = (demand.rate * share * cpuSecondsPerMessage) / copies;
  return cpu >= SAFE_BELOW.cpu ? `with ${copies}, each takes ${Math.round(100 * cpu)}% of a CPU` : undefined;
}
