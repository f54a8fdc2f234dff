import type { Law, Listing } from '../engine/law.ts';
import type { UsersLaw } from '../engine/users-law.ts';
import { lawFromUsers } from '../engine/users-law.ts';
import type { Location } from '../files/setup-error.ts';
import { SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import { memo } from '../json/memo.ts';
import { registered } from '../plugins/registry.ts';
import { batchEqualsStream } from './aggregate/batch-equals-stream.ts';
import { lateData } from './aggregate/late-data.ts';
import { watermarks } from './aggregate/watermarks.ts';
import { windows } from './aggregate/windows.ts';
import { atomicOutput } from './batch/atomic-output.ts';
import { inputsUntouched } from './batch/inputs-untouched.ts';
import { rerunnable } from './batch/rerunnable.ts';
import { restartable } from './batch/restartable.ts';
import { conforms } from './conforms.ts';
import { deterministic } from './deterministic.ts';
import { errorStore } from './error-store.ts';
import { fits } from './fits.ts';
import { atLeastOnce } from './flow/at-least-once.ts';
import { backPressure } from './flow/back-pressure.ts';
import { batches } from './flow/batches.ts';
import { boundedConcurrency } from './flow/bounded-concurrency.ts';
import { buffers } from './flow/buffers.ts';
import { caches } from './flow/caches.ts';
import { deduplicates } from './flow/deduplicates.ts';
import { fillsGaps } from './flow/fills-gaps.ts';
import { gracefulStop } from './flow/graceful-stop.ts';
import { noHeadOfLine } from './flow/no-head-of-line.ts';
import { parallelRequests } from './flow/parallel-requests.ts';
import { pulls } from './flow/pulls.ts';
import { scalesOut } from './flow/scales-out.ts';
import { uniqueJobs } from './flow/unique-jobs.ts';
import { framing } from './framing.ts';
import { idempotent } from './idempotent.ts';
import { messageOrder } from './message-order.ts';
import { noDuplicates } from './no-duplicates.ts';
import { noLoss } from './no-loss.ts';
import { ordered } from './ordered.ts';
import { passthrough } from './passthrough.ts';
import { reads } from './reads.ts';
import { retries } from './retries.ts';
import { stageOrder } from './stage-order.ts';
import { streaming } from './streaming.ts';

/** In the order in which they are checked. `equivalence` takes two stages, so it is for `compare` alone. */
export const BUILT_IN_LAWS: Law[] = [
  fits,
  conforms,
  noLoss,
  noDuplicates,
  passthrough,
  windows,
  watermarks,
  lateData,
  batchEqualsStream,
  messageOrder,
  reads,
  framing,
  errorStore,
  retries,
  ordered,
  idempotent,
  streaming,
  stageOrder,
  backPressure,
  buffers,
  pulls,
  gracefulStop,
  atLeastOnce,
  scalesOut,
  deduplicates,
  uniqueJobs,
  boundedConcurrency,
  noHeadOfLine,
  parallelRequests,
  caches,
  batches,
  fillsGaps,
  inputsUntouched,
  rerunnable,
  restartable,
  atomicOutput,
  // Last, so that it also reports the noise that the others came across.
  deterministic,
];

const adopt = memo(lawFromUsers);

/** The built-in laws, and those of the plugins that have been loaded. */
export function allLaws(): Law[] {
  const laws = BUILT_IN_LAWS.toSpliced(-1, 0, ...registered<UsersLaw>('law').map(adopt));
  const twin = laws.find((law, at) => laws.findIndex(({ name }) => name === law.name) < at);
  if (twin) throw new SetupError(`two laws are named "${twin.name}"`, 'Rename the one in plugins/.');
  return laws;
}

export function lawNamed(name: string, namedAt?: Location): Law {
  const laws = allLaws();
  const law = laws.find((each) => each.name === name);
  if (law) return law;
  throw new SetupError(
    `there is no law "${name}"`,
    suggest(
      name,
      laws.map((each) => each.name),
    ),
    namedAt,
  );
}

/** The laws that `check` lists when none is named. */
export function lawsFor(listing: Listing): Law[] {
  return allLaws().filter((law) => law.isListed(listing) || listing.contract?.promises.includes(law.name));
}
