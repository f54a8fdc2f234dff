import { validInputs } from '../../contract/validity.ts';
import { statusOf } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { judgeOn } from '../../engine/judge-law.ts';
import type { Law } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import type { Traffic } from '../../engine/traffic.ts';
import { badLines } from '../../generate/corpus/bad-lines.ts';
import { errorStore } from '../../laws/messages/error-store.ts';
import { idempotent } from '../../laws/messages/idempotent.ts';
import { ordered } from '../../laws/messages/ordered.ts';
import { reads } from '../../laws/messages/reads.ts';
import { rules } from '../../laws/messages/rules.ts';
import { streaming } from '../../laws/messages/streaming.ts';
import { type ContractDraft, sessionFor } from './draft.ts';
import { generated } from './probe.ts';

const PROMISES: Record<string, Law> = { ordered, idempotent, streaming };
/** The findings of `error-store` for a stage that carries on where its policy says to exit. */
const SKIPPING = ['no-exit', 'vanished'];

/** Withdraws each guess that a law refutes. Any other finding is the stage's fault, and is left for `check` to report. */
export async function keepWhatHolds(draft: ContractDraft): Promise<void> {
  const { clauses, doubts } = draft;
  let [session, traffic] = await open(draft);
  const { faults } = await baselineOf(session, traffic.valid);
  if (faults.some(({ kind }) => kind.endsWith('outside-when'))) {
    clauses.when = undefined;
    [session, traffic] = await open(draft);
  }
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
  const policy = clauses.errors?.invalid;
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
  for (const [name, law] of Object.entries(PROMISES)) {
    // Short waits are safe here: at worst, the draft omits a promise that the stage keeps.
    const verdict = await session.hurriedIf(name === 'streaming', () => judgeOn(session, law, traffic));
    if (statusOf(verdict) === 'held') clauses.promises.push(name);
  }
}

async function open(draft: ContractDraft): Promise<[Session, Traffic]> {
  const session = sessionFor(draft, 3);
  const { contract, runner } = session;
  const valid = [...validInputs(contract, draft.examples), ...(await generated(session))];
  return [session, { valid, invalid: badLines(contract, runner.seed) }];
}
