import { SetupError } from '../../contract/files/setup-error.ts';
import { validInputs } from '../../contract/validity.ts';
import { covers, coversAll, tidyPlaces } from '../../core/json/places.ts';
import { formatPointer, parsePointer } from '../../core/json/pointer.ts';
import { isObject, type Json, member } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { badEnding, eventsOf, messagesOf, wasHalted } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import type { FormatChoice } from '../../io/formats/catalogue.ts';
import { quoteLog } from '../../rig/process/shell-step.ts';
import type { ContractDraft } from './draft.ts';
import { inferCarries } from './infer-carries.ts';
import {
  controlSchema,
  opensWithHeader,
  type SortedTraffic,
  sortTraffic,
  withDeclaredNames,
} from './infer-control.ts';
import { inferErrors } from './infer-errors.ts';
import { columnTypes, inferFormats } from './infer-formats.ts';
import { inferId } from './infer-id.ts';
import { inferReads, inferWhen } from './infer-reads.ts';
import { inferSchema, withKinds } from './infer-schema.ts';
import { inferVolatile } from './infer-volatile.ts';
import { inferKind, inferWrites } from './infer-writes.ts';
import { keepWhatHolds } from './keep-what-holds.ts';
import { fixedPaths, type Observation, observe, samplesOf, varied } from './observe.ts';
import { outputSchema } from './output-schema.ts';
import { generated, type Probe, probe, probeAgain } from './probe.ts';
import { doubtsOf, guessRules, isOpen, type Question, refute, rulesOf } from './rules/infer-rules.ts';
import {
  type DraftedScenario,
  draftControlScenario,
  draftSampleScenario,
  draftScenarios,
} from './scenarios.ts';
import { sessionFor } from './session-for.ts';

const MOST_TRIED = 2000;
const MOST_EXAMPLES = 100;
/** The generated messages start with this many that are wholly ordinary. */
const PLAIN_MESSAGES = 4;
const LATER_SEEDS = [2, 3, 4];

export type Start = Pick<ContractDraft, 'name' | 'implementation' | 'timeoutMs'> & {
  redact?: string[];
  /** The format of the traffic, for a command whose formats are not given. */
  trafficFormat?: FormatChoice;
};

export interface Inference {
  draft: ContractDraft;
  scenarios: DraftedScenario[];
}

/** Works out a contract by experiment. `onProgress` is called with a description of each step as it begins. */
export async function infer(
  { trafficFormat, ...start }: Start,
  traffic: JsonMessage[],
  onProgress: (step: string) => void,
): Promise<Inference> {
  let sorted = sortTraffic(traffic);
  let draft = outline(start, sorted);
  if (trafficFormat && 'command' in start.implementation) {
    const { command } = start.implementation;
    draft.implementation = { command, formats: await inferFormats(draft, command, trafficFormat) };
  }
  const first = sessionFor(draft);
  await refuseEndless(first, sorted.data[0] as JsonMessage);
  if (!sorted.tag && (await opensWithHeader(first, traffic))) {
    sorted = { ...sorted, preamble: traffic.slice(0, 1), data: traffic.slice(1) };
    draft = outline({ ...start, implementation: draft.implementation }, sorted);
  }
  const { clauses } = draft;
  const messages = varied(sorted.data, MOST_TRIED);

  onProgress('what it does with bad input');
  clauses.errors = await inferErrors(sessionFor(draft), messages[0] as JsonMessage);

  onProgress('what it writes');
  if (first.contract.codecs?.output?.format.header)
    draft.output = {
      ...columnTypes(messagesOf(await sessionFor(draft).run(messages), 'received')),
      // An empty cell is "" only in a required column, and must read the same on both sides.
      required: draft.input.required ?? [],
    };
  const real = await learnWrites(draft, messages);
  await sessionFor(draft).run(draft.examples);
  const examplesRanAt = Date.now();
  const probes = [await learnFromGenerated(draft, real)];
  const probed = (): Observation[] => probes.flatMap(({ observations }) => observations);

  onProgress('what varies from run to run');
  const noisy = await inferVolatile(sessionFor(draft), draft.examples, examplesRanAt, samplesOf(real));
  clauses.volatile = noisy.map(formatPointer);

  let questions: Question[] = [];
  if (clauses.writes?.length || clauses.kind !== 'map') {
    onProgress('what it reads');
    const session = sessionFor(draft);
    const donors = [...messages, ...ordinary(probed()).map(({ input }) => input)];
    const read = await inferReads(session, await observe(session, draft.examples), donors);
    // A line of text has no fields to choose among.
    clauses.reads = messages.every(({ value }) => isObject(value)) ? read.map(formatPointer) : undefined;
    clauses.when = inferWhen(session, real, read);

    onProgress('how it computes what it writes');
    questions = await guessRules(sessionFor(draft), real, probed());
    clauses.rules = rulesOf(questions);
    await testRules(draft, questions, real, probes);
    draft.doubts.push(...doubtsOf(questions), ...doubtsOnRemoved(draft, real));
  }

  onProgress('which guesses hold on generated messages');
  await keepWhatHolds(draft, probes);
  const session = sessionFor(draft);
  const scenarios = await draftScenarios(session, real, await session.run(draft.examples));
  if (questions.some((question) => isOpen(question) || !clauses.rules?.[question.name]))
    scenarios.push(...(await draftSampleScenario(session, real)));
  for (const control of sorted.controls)
    scenarios.push(
      ...(await draftControlScenario(session, control, String(member(control.value, sorted.tag?.key ?? '')))),
    );
  return { draft, scenarios };
}

/** What the traffic shows by itself. */
function outline({ redact, ...start }: Start, sorted: SortedTraffic): ContractDraft {
  const values = sorted.data.map(({ value }) => value);
  const id = inferId(values);
  const input = withDeclaredNames(inferSchema(values, false, redact?.map(parsePointer)), sorted);
  return {
    ...start,
    examples: varied(sorted.data, MOST_EXAMPLES),
    preamble: sorted.preamble,
    input: withKinds(input, values),
    clauses: { kind: 'expand', id: id && formatPointer(id), control: controlSchema(sorted), redact },
    doubts: [],
  };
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
  const learnt = (): string => JSON.stringify([clauses.writes ?? [], clauses.carries ?? {}]);
  for (let round = 0; round < 4; round++) {
    const [session, before] = [sessionFor(draft), learnt()];
    for (const observation of await observe(session, messages)) known.set(observation.input, observation);
    const observations = [...known.values()];
    if (!observations.some(({ outputs }) => outputs.length > 0)) {
      const { log } = await session.run(messages);
      throw new SetupError(
        'no message came out of the stage, so there is nothing to learn from',
        `A command must read messages on stdin and write them on stdout, one on each line. ${quoteLog(log)}`,
      );
    }
    clauses.kind = inferKind(observations);
    const writes = await inferWrites(sessionFor(draft), observations);
    clauses.writes = writes.map(formatPointer);
    clauses.carries = inferCarries(writes, samplesOf(observations));
    if (learnt() === before || known.size === messages.length) break;
  }
  return messages.flatMap((message) => known.get(message) ?? []);
}

/** Generated messages may add to `writes`, and settle `carries` and the output's schema. */
async function learnFromGenerated(draft: ContractDraft, real: Observation[]): Promise<Probe> {
  const { clauses } = draft;
  let session = sessionFor(draft);
  if (await refusesPlainMessages(session, draft.examples)) {
    clauses.generate = 'examples';
    session = sessionFor(draft);
  }
  const probed = await probe(session, draft.examples);
  if (probed.hasStored && eventsOf(await session.run(draft.examples), 'stored').length === 0)
    clauses.generate = 'examples';
  if (clauses.generate)
    draft.doubts.push(
      'What input it takes. Known fields get only recorded values, until the schema says more.',
    );
  // In text, a line end within a field makes two messages of one. Otherwise the traffic alone decides the kind.
  if (session.contract.codecs?.output?.format.holdsOnlyStrings && inferKind(probed.observations) === 'expand')
    clauses.kind = 'expand';
  const { writes } = session.contract;
  if (!coversAll(writes)) {
    const more = await inferWrites(session, ordinary(probed.observations), samplesOf(real));
    clauses.writes = tidyPlaces([...writes, ...more.filter((place) => place.length > 0)]).map(formatPointer);
  }
  fitOutput(draft, real, [probed]);
  return probed;
}

/**
 * Generation aims at what the stage reads and at the rules' constants, so these probes reach further than the first. A
 * refuted rule gives way to the next candidate, which is kept only once a probe has aimed at it too.
 */
async function testRules(
  draft: ContractDraft,
  questions: Question[],
  real: Observation[],
  probes: Probe[],
): Promise<void> {
  const { clauses } = draft;
  let untried: string[] = [];
  for (const [round, seed] of LATER_SEEDS.entries()) {
    const aimedAt = clauses.rules;
    const later = await probeAgain(draft, seed);
    probes.push(later);
    fitOutput(draft, real, probes);
    refute(questions, sessionFor(draft).contract, later.observations);
    clauses.rules = rulesOf(questions);
    const names = Object.keys(clauses.rules);
    untried = names.filter((name) => clauses.rules?.[name] !== aimedAt?.[name]);
    if (names.length === 0 || (round > 0 && untried.length === 0)) break;
  }
  for (const name of untried) {
    draft.doubts.push(`Guess after guess failed for the rule "${name}", so it was left out.`);
    delete clauses.rules?.[name];
  }
}

/** Whether the schema plainly fails to describe the input. A stage that fails only on edge values is at fault. */
async function refusesPlainMessages(session: Session, examples: JsonMessage[]): Promise<boolean> {
  if (examples.every(({ value }) => typeof value === 'string')) return true;
  const messages = generated(session);
  // The probe needs this run anyway, and it usually settles the matter.
  const all = validInputs(session.contract, [...examples, ...messages]);
  const whole = await session.runner.run(session.batch(all), 'untimed');
  if (!wasHalted(whole)) session.adopt(all, whole);
  const isAnswered = session.contract.kind !== 'map' || messagesOf(whole, 'received').length >= all.length;
  if (isAnswered && !badEnding(whole)) return false;
  const plain = messages.slice(0, PLAIN_MESSAGES);
  const history = await session.run(plain);
  const isSilent = session.contract.kind === 'map' && eventsOf(history, 'received').length === 0;
  return (isSilent || badEnding(history) !== undefined) && !badEnding(await session.run(examples));
}

function fitOutput(draft: ContractDraft, real: Observation[], probes: Probe[]): void {
  const writes = (draft.clauses.writes ?? []).map(parsePointer);
  const probed = probes.flatMap(({ observations }) => observations);
  const outputsOf = (observations: Pick<Observation, 'outputs'>[]): Json[] =>
    observations.flatMap(({ outputs }) => outputs.map(({ value }) => value));
  draft.clauses.carries = inferCarries(writes, samplesOf(real), samplesOf(probed));
  draft.output =
    writes.length === 0
      ? undefined
      : outputSchema(draft.input, writes, outputsOf([...real, ...ordinary(probed)]), outputsOf(probes));
}

function ordinary(observations: Observation[]): Observation[] {
  return observations.filter(({ input }) => !input.hazard);
}

/** A field that leaves no trace may be left out on purpose, or lost. */
function doubtsOnRemoved({ clauses }: ContractDraft, real: Observation[]): string[] {
  const samples = samplesOf(real);
  const used = [...(clauses.reads ?? []), ...Object.values(clauses.carries ?? {})].map(parsePointer);
  const writes = (clauses.writes ?? []).map(parsePointer);
  const removed = fixedPaths(samples.map(({ input }) => input)).filter(
    ([key, ...rest]) =>
      key !== undefined &&
      rest.length === 0 &&
      covers(writes, [key]) &&
      !used.some(([top = key]) => top === key) &&
      samples.every(({ output }) => member(output, key) === undefined),
  );
  return removed.length > 0
    ? [`Whether it is meant to leave out ${removed.map(formatPointer).join(', ')}.`]
    : [];
}
