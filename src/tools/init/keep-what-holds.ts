import { validInputs } from '../../contract/validity.ts';
import { statusOf } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import type { EarlyRun } from '../../engine/early/early-runs.ts';
import { judgeOn } from '../../engine/judge-law.ts';
import type { Law } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import type { Traffic } from '../../engine/traffic.ts';
import { badLines } from '../../generate/corpus/bad-lines.ts';
import { errorStore } from '../../laws/messages/error-store.ts';
import { idempotent } from '../../laws/messages/idempotent.ts';
import { messageOrder } from '../../laws/messages/message-order.ts';
import { ordered } from '../../laws/messages/ordered.ts';
import { reads } from '../../laws/messages/reads.ts';
import { rules } from '../../laws/messages/rules.ts';
import { streaming } from '../../laws/messages/streaming.ts';
import type { ContractDraft } from './draft.ts';
import { generated, type Probe } from './probe.ts';
import { sessionFor } from './session-for.ts';

const PROMISES: Record<string, Law> = { ordered, idempotent, streaming };
/** The findings of `error-store` for a stage that carries on where its policy says to exit. */
const SKIPPING = ['no-exit', 'vanished'];

/** Withdraws each guess that a law refutes. Any other finding is the stage's fault, and is left for `check` to report. */
export async function keepWhatHolds(draft: ContractDraft, probes: Probe[]): Promise<void> {
  const { clauses, doubts } = draft;
  let [session, traffic] = open(draft, probes);
  const { faults } = await baselineOf(session, traffic.valid);
  if (faults.some(({ kind }) => kind.endsWith('outside-when'))) {
    clauses.when = undefined;
    [session, traffic] = open(draft, probes);
  }
  const policy = clauses.errors?.invalid;
  const ofGuesses = [...(clauses.reads ? [reads] : []), ...(policy ? [errorStore] : [])];
  await runEarly(session, traffic, [
    ...(ofGuesses.length > 0 ? [messageOrder] : []),
    ...ofGuesses,
    ...Object.values(PROMISES),
  ]);
  const faultsOf = async (law: Law): Promise<string[]> =>
    (await judgeOn(session, law, traffic)).faults.map(({ kind }) => kind);

  if (clauses.reads && (await faultsOf(reads)).length > 0) {
    clauses.reads = undefined;
    doubts.push('Which fields the result depends on. Write "reads".');
  }
  for (const name of session.contract.rules.length > 0 ? await faultsOf(rules) : []) {
    doubts.push(`A generated message broke the rule ${clauses.rules?.[name]}, so it was left out.`);
    delete clauses.rules?.[name];
  }
  const breaches = policy ? await faultsOf(errorStore) : [];
  if (policy !== 'exit' && breaches.length > 0) {
    clauses.errors = undefined;
    doubts.push(
      'What it does with bad lines. It treats them in more than one way, so "errors" states no policy.',
    );
  } else if (breaches.length > 0 && breaches.every((kind) => SKIPPING.includes(kind))) {
    clauses.waive = { 'error-store': 'it exits on some bad lines and carries on after others' };
  }
  clauses.promises = [];
  session.listRationMs = 0;
  for (const [name, law] of Object.entries(PROMISES)) {
    // Short waits are safe here: at worst, the draft omits a promise that the stage keeps.
    const verdict = await session.hurriedIf(name === 'streaming', () => judgeOn(session, law, traffic));
    if (statusOf(verdict) === 'held') clauses.promises.push(name);
  }
  await session.runner.idle();
}

/** The laws are judged on the messages of the latest probe that covered the draft, since those have been run. */
function open(draft: ContractDraft, probes: Probe[]): [Session, Traffic] {
  const session = sessionFor(draft);
  const { contract, runner } = session;
  const valid =
    probes.findLast(({ madeFrom }) => madeFrom === contract.generate)?.sent ??
    validInputs(contract, [...draft.examples, ...generated(session)]);
  return [session, { valid, invalid: draft.clauses.errors?.invalid ? badLines(contract, runner.seed) : [] }];
}

async function runEarly(session: Session, traffic: Traffic, laws: Law[]): Promise<void> {
  const { usable, history } = await baselineOf(session, traffic.valid);
  if (usable.length === 0) return;
  const runs: EarlyRun[] = [];
  for (const law of laws) runs.push(...((await law.earlyRuns?.(session, traffic, law.parts)) ?? []));
  await session.runEarly(runs, history);
}
