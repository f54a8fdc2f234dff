import type { Location } from '../contract/files/setup-error.ts';
import { SetupError } from '../contract/files/setup-error.ts';
import { suggest } from '../contract/files/suggest.ts';
import { revisionHolding } from '../contract/git/other-repository.ts';
import { memo } from '../core/json/memo.ts';
import { registered } from '../core/plugin-registry.ts';
import type { Law, Listing } from '../engine/law.ts';
import type { UsersLaw } from '../engine/users-law.ts';
import { lawFromUsers } from '../engine/users-law.ts';
import { batches } from './calls/batches.ts';
import { boundedConcurrency } from './calls/bounded-concurrency.ts';
import { caches } from './calls/caches.ts';
import { noHeadOfLine } from './calls/no-head-of-line.ts';
import { parallelRequests } from './calls/parallel-requests.ts';
import { retries } from './calls/retries.ts';
import { atLeastOnce } from './flow/at-least-once.ts';
import { backPressure } from './flow/back-pressure.ts';
import { buffers } from './flow/buffers.ts';
import { deduplicates } from './flow/deduplicates.ts';
import { fillsGaps } from './flow/fills-gaps.ts';
import { gracefulStop } from './flow/graceful-stop.ts';
import { pulls } from './flow/pulls.ts';
import { scalesOut } from './flow/scales-out.ts';
import { uniqueJobs } from './flow/unique-jobs.ts';
import { atomicOutput } from './jobs/atomic-output.ts';
import { inputsUntouched } from './jobs/inputs-untouched.ts';
import { rerunnable } from './jobs/rerunnable.ts';
import { restartable } from './jobs/restartable.ts';
import { inputOrder } from './joins/input-order.ts';
import { joins } from './joins/joins.ts';
import { conforms } from './messages/conforms.ts';
import { deletes } from './messages/deletes.ts';
import { deterministic } from './messages/deterministic.ts';
import { errorStore } from './messages/error-store.ts';
import { framing } from './messages/framing.ts';
import { idempotent } from './messages/idempotent.ts';
import { messageOrder } from './messages/message-order.ts';
import { noDuplicates } from './messages/no-duplicates.ts';
import { noLoss } from './messages/no-loss.ts';
import { ordered } from './messages/ordered.ts';
import { passthrough } from './messages/passthrough.ts';
import { reads } from './messages/reads.ts';
import { rules } from './messages/rules.ts';
import { streaming } from './messages/streaming.ts';
import { fits } from './pipelines/fits.ts';
import { stageOrder } from './pipelines/stage-order.ts';
import { batchEqualsStream } from './windows/batch-equals-stream.ts';
import { lateData } from './windows/late-data.ts';
import { watermarks } from './windows/watermarks.ts';
import { windows } from './windows/windows.ts';

/** In the order in which they are checked. `equivalence` takes two stages, so it is for `compare` alone. */
export const BUILT_IN_LAWS: Law[] = [
  fits,
  conforms,
  noLoss,
  noDuplicates,
  passthrough,
  rules,
  windows,
  watermarks,
  lateData,
  batchEqualsStream,
  joins,
  inputOrder,
  deletes,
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

/**
 * For a survey of the whole project. A pipeline with a stage in another repository can never be run here, which must
 * not keep the project from a verdict.
 */
export function withinReach(laws: Law[], stages: Listing['stages']): Law[] {
  const isElsewhere = stages.some(({ contract }) => revisionHolding(contract.file));
  return isElsewhere ? laws.filter((law) => law.runsNothing) : laws;
}
