import { SetupError } from '../../contract/files/setup-error.ts';
import { validInputs } from '../../contract/validity.ts';
import { tidyPlaces } from '../../core/json/places.ts';
import { formatPointer, parsePointer } from '../../core/json/pointer.ts';
import type { JsonMessage } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import { statusOf } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { nextSecondAfter } from '../../engine/baseline/noise.ts';
import { judgeOn } from '../../engine/judge-law.ts';
import type { Law } from '../../engine/law.ts';
import { withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { corpusOf } from '../../generate/corpus/corpus.ts';
import { idempotent } from '../../laws/messages/idempotent.ts';
import { ordered } from '../../laws/messages/ordered.ts';
import { reads } from '../../laws/messages/reads.ts';
import { streaming } from '../../laws/messages/streaming.ts';
import { quoteLog } from '../../rig/process/shell-step.ts';
import { type ContractDraft, sessionFor } from './draft.ts';
import { inferErrors } from './infer-errors.ts';
import { inferId } from './infer-id.ts';
import { inferReads, inferWhen } from './infer-reads.ts';
import { inferSchema } from './infer-schema.ts';
import { inferKind, inferWrites } from './infer-writes.ts';
import { type Observation, observe, varied } from './observe.ts';
import { outputSchema } from './output-schema.ts';

const MOST_TRIED = 2000;
const MOST_EXAMPLES = 100;
const PROMISES: Record<string, Law> = { ordered, idempotent, streaming };

export interface Inference {
  draft: ContractDraft;
  /** What the stage did with the real messages. */
  observations: Observation[];
}

/** Works out a contract by experiment. `onProgress` is called with a description of each step as it begins. */
export async function infer(
  start: Pick<ContractDraft, 'name' | 'command' | 'timeoutMs'> & { redact?: string[] },
  traffic: JsonMessage[],
  onProgress: (step: string) => void,
): Promise<Inference> {
  const values = traffic.map(({ value }) => value);
  const id = inferId(values);
  const draft: ContractDraft = {
    ...start,
    examples: varied(traffic, MOST_EXAMPLES),
    input: inferSchema(values, false, start.redact?.map(parsePointer)),
    clauses: { kind: 'expand', id: id && formatPointer(id), redact: start.redact },
  };
  const { clauses } = draft;
  const real = varied(traffic, MOST_TRIED);

  const first = sessionFor(draft);
  await refuseEndless(first, real[0] as JsonMessage);

  onProgress('what it does with bad input');
  clauses.errors = await inferErrors(first, real[0] as JsonMessage);

  onProgress('what it writes');
  const observations = await learnWrites(draft, real);
  const endedAt = Date.now();
  // Generated messages reach branches that the traffic does not. They may add to `writes`, but do not change
  // `kind`.
  const probing = sessionFor(draft);
  const hazardFree = generated(probing).filter(({ hazard }) => !hazard);
  const further = await observe(probing, hazardFree);
  const more = clauses.writes?.includes('')
    ? []
    : ((
        await inferWrites(
          probing,
          further.filter(({ outputs }) => outputs.length > 0),
        )
      ).writes ?? []);
  const writes = tidyPlaces(
    [...(clauses.writes ?? []), ...more.filter((pointer) => pointer !== '')].map(parsePointer),
  );
  clauses.writes = writes.map(formatPointer);
  const outputs = [...observations, ...(clauses.writes.includes('') ? [] : further)].flatMap((each) =>
    each.outputs.map(({ value }) => value),
  );
  draft.output = writes.length > 0 ? outputSchema(draft.input, writes, outputs) : undefined;

  onProgress('what varies from run to run');
  const before = await probing.run(draft.examples).then(() => Date.now());
  await nextSecondAfter(Math.max(before, endedAt));
  await probing.noise.probe(probing.batch(draft.examples));
  clauses.volatile = probing.noise.places.map(formatPointer);

  if (writes.length > 0 || clauses.kind !== 'map') {
    onProgress('what it reads');
    const session = sessionFor(draft);
    const read = await inferReads(session, await observe(session, draft.examples), [...real, ...hazardFree]);
    clauses.reads = read.map(formatPointer);
    clauses.when = inferWhen(session, observations, read);
  }

  onProgress('which guesses hold on generated messages');
  await keepWhatHolds(draft);
  return { draft, observations };
}

/** Refuses a command that never finishes: every experiment would be cut off at a limit, and its results would mislead. */
async function refuseEndless(session: Session, message: JsonMessage): Promise<void> {
  const history = await session.run([message]);
  const ending = badEnding(history);
  if (ending?.type !== 'halted' || ending.why === 'hang') return;
  throw new SetupError(
    `given one message, the command ${ending.detail}`,
    `It must exit when its input ends. ${quoteLog(history.log)}`,
  );
}

/** Pairing needs `writes`, and `writes` is learnt from pairs, so alternate between the two until nothing changes. */
async function learnWrites(draft: ContractDraft, messages: JsonMessage[]): Promise<Observation[]> {
  const { clauses } = draft;
  const known = new Map<JsonMessage, Observation>();
  for (let round = 0; round < 4; round++) {
    const session = sessionFor(draft);
    for (const observation of await observe(session, messages)) known.set(observation.input, observation);
    const observations = [...known.values()];
    if (!observations.some(({ outputs }) => outputs.length > 0)) {
      const { log } = await session.run(messages);
      throw new SetupError(
        'no JSON came out of the command, so there is nothing to learn from',
        `It must read lines of JSON on stdin and write them on stdout. ${quoteLog(log)}`,
      );
    }
    clauses.kind = inferKind(observations);
    const found = await inferWrites(sessionFor(draft), observations);
    const isSettled = String(found.writes) === String(clauses.writes ?? []) || known.size === messages.length;
    Object.assign(clauses, found);
    if (isSettled) break;
  }
  return messages.flatMap((message) => known.get(message) ?? []);
}

/** Withdraws each guess that a law refutes. Any other finding is the stage's fault, and is left for `check` to report. */
async function keepWhatHolds(draft: ContractDraft): Promise<void> {
  const { clauses } = draft;
  const open = (): [Session, { valid: JsonMessage[]; invalid: [] }] => {
    const session = sessionFor(draft);
    return [
      session,
      { valid: [...validInputs(session.contract, draft.examples), ...generated(session)], invalid: [] },
    ];
  };
  let [session, traffic] = open();
  const kinds = (await baselineOf(session, traffic.valid)).faults.map(({ kind }) => kind);
  const isStrict =
    kinds.includes('stored') &&
    !(await baselineOf(session, draft.examples)).faults.some(({ kind }) => kind === 'stored');
  const isWhenWrong = kinds.some((kind) => kind.endsWith('outside-when'));
  if (isStrict) clauses.generate = 'examples';
  if (isWhenWrong) clauses.when = undefined;
  if (isStrict || isWhenWrong) [session, traffic] = open();

  if (clauses.reads && (await judgeOn(session, reads, traffic)).faults.length > 0) clauses.reads = undefined;
  clauses.promises = [];
  for (const [name, law] of Object.entries(PROMISES)) {
    // Short waits are safe here: at worst, the draft omits a promise that the stage keeps.
    const verdict = await session.hurriedIf(name === 'streaming', () => judgeOn(session, law, traffic));
    if (statusOf(verdict) === 'held') clauses.promises.push(name);
  }
}

function generated(session: Session): JsonMessage[] {
  return withoutLongMessages(corpusOf(session.contract, session.runner.seed).messages);
}
