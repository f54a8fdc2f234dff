import type { Contract } from '../../contract/contract.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import { NO_ENVELOPE } from '../../contract/ports/envelope.ts';
import { withTombstonesOf } from '../../contract/ports/keyed-wires.ts';
import { accepts } from '../../contract/schema/validator.ts';
import type { Stage } from '../../contract/stage.ts';
import { type Subject, subjectOf } from '../../contract/subject.ts';
import { isValidInput } from '../../contract/validity.ts';
import { type Finding, shown } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { historyOfStage } from '../../core/script/along-edges.ts';
import {
  badEnding,
  emittedBy,
  eventsOf,
  type History,
  messagesOf,
  perHistory,
  withRepeats,
} from '../../core/script/history.ts';
import { owedInputs } from '../pairing/owed.ts';
import { isAnswered, type Pairing, pair } from '../pairing/pair.ts';
import { validPart } from '../pairing/valid-part.ts';
import { checkConforms } from './conforms.ts';
import { checkCounts, unrecognised } from './counts.ts';
import { checkEdges, whereFrom } from './edges.ts';
import { checkEnding } from './ending.ts';
import { checkEnvelopes, checkOutputEnvelope } from './envelopes.ts';
import { checkPassthrough } from './passthrough.ts';
import { checkIntegersKept, checkSpelling, checkSurrogates } from './spelling.ts';
import { checkTombstonesPass } from './tombstones.ts';
import { Totals } from './totals.ts';

/** The laws that need only one run of valid messages: conforms, no-loss, no-duplicates and passthrough. */
export const judgeRun: (history: History, subject: Subject) => Finding[] = perHistory(judgeAfresh);

function judgeAfresh(history: History, subject: Subject): Finding[] {
  const { contract } = subject;
  const outage = eventsOf(history, 'requested').some(({ failed }) => failed);
  const ending = outage && contract.errors?.exhausted === 'exit' ? [] : checkEnding(history, subject);
  const conformity = judgeConformity(history, subject);
  if (subject.pipeline?.graph && !badEnding(history))
    return [...conformity, ...judgeStagesOfGraph(history, subject)];
  if (contract.kind === 'aggregate') return [...ending, ...conformity];

  const pairing = pair(history, contract);
  const isCutShort = ending.length > 0;
  const isGarbled = pairing.strays.some(({ value }) => value === undefined);
  const hasStrays = (history.isExcerpt ? 0 : pairing.strays.length) + pairing.strayRecords.length > 0;
  const owed = owedInputs(pairing.outcomes, contract);
  const perOutcome = pairing.outcomes.flatMap((outcome, at) => [
    ...checkCounts(outcome, contract, { outage, hasStrays, owed: owed[at] }).filter(
      // A crash, or output that is not JSON, already explains why a message has no answer.
      (finding) =>
        isAnswered(outcome) ||
        finding.kind === 'stored' ||
        !(isCutShort || (isGarbled && pairing.outcomes.length === 1)),
    ),
    ...checkPassthrough(outcome, contract),
    ...outcome.outputs.flatMap((output) => checkIntegersKept(output, outcome.inputs, contract)),
  ]);
  const findings = [
    ...ending,
    ...conformity,
    ...perOutcome,
    ...checkEnvelopes(history, pairing.outcomes, contract),
    ...checkTombstonesPass(history, pairing.outcomes, contract),
    ...checkStrays(
      hasStrays ? pairing : { ...pairing, outcomes: [] },
      subject,
      outage || hasInvalidSupplied(history, contract),
    ),
  ];
  const byCount = hasStrays ? (totalsOf(history, subject)?.findings ?? []) : [];
  return [...findings, ...byCount.filter(({ law }) => !findings.some((each) => each.law === law))];
}

/** The counts of a run, unless it is one in which outputs may rightly be missing or of any number. */
export function totalsOf(history: History, { contract }: Subject): Totals | undefined {
  const mayVanish =
    (contract.errors?.exhausted ?? 'store') !== 'store' &&
    eventsOf(history, 'requested').some(({ failed }) => failed);
  if (contract.kind === 'aggregate' || history.isExcerpt || badEnding(history) || mayVanish) return undefined;
  return new Totals(contract).add(pair(history, contract));
}

/** The laws that count and trace messages, for each stage on the valid messages that it really got. */
function judgeStagesOfGraph(history: History, subject: Subject): Finding[] {
  if (subject.contract.preamble.length > 0) return [];
  return subject.stages.flatMap((stage, index) => {
    const alone = subjectOf(stage);
    const seen = validPart(historyOfStage(history, subject.edges, index), alone.contract);
    const isStoreLedOn = subject.edges.some(({ from, port }) => from === index && port === 'errors');
    return judgeAfresh(seen, { ...alone, contract: { ...alone.contract, envelope: NO_ENVELOPE } })
      .filter(({ law, kind }) => law !== 'conforms' && !(kind === 'stored' && isStoreLedOn))
      .map((finding) => ({
        ...finding,
        facts: [...whereFrom(subject, index), ...finding.facts],
        suspects: [],
      }));
  });
}

/**
 * `conforms`, for each stage and each edge of the subject. A stage is not blamed for what it makes of invalid input.
 */
export function judgeConformity(history: History, subject: Subject, excused: Stage[] = []): Finding[] {
  const byStage = subject.stages.map((stage, index): Finding[] => {
    const contract =
      subject.contract.tombstones && !subject.pipeline ? subject.contract : withTombstonesOf(stage);
    const seen = subject.pipeline
      ? historyOfStage(withRepeats(history), subject.edges, index)
      : withRepeats(history);
    const { outcomes, strays } = pair(seen, contract);
    const hadBadPartner = hasInvalidSupplied(seen, contract);
    const areValid = (inputs: Message[]): boolean =>
      !hadBadPartner && inputs.every((input) => isValidInput(contract, input));
    const open = outcomes.filter((outcome) => !isAnswered(outcome)).flatMap(({ inputs }) => inputs);
    // A stage that dies leaves half a line behind.
    const torn = checkEnding(seen, subject).length > 0 ? messagesOf(seen, 'received').at(-1) : undefined;
    const sent = messagesOf(seen, 'sent');
    const mayBeFromInvalid = !areValid(contract.kind === 'expand' ? sent : open);
    const check = (output: Message, inputs: Message[], suspects: Message[]): Finding[] =>
      [
        ...checkConforms(output, inputs, contract),
        ...checkOutputEnvelope(output, contractAsWired(stage)),
        ...checkSpelling(output, contract.stateful || inputs.length === 0 ? sent : inputs, contract),
      ].map((finding) => ({ ...finding, suspects }));
    const findings = [
      ...outcomes.flatMap(({ inputs, outputs }) =>
        areValid(inputs) ? outputs.flatMap((output) => check(output, inputs, inputs)) : [],
      ),
      ...strays
        .filter((stray) => !mayBeFromInvalid && (stray !== torn || stray.value !== undefined))
        .flatMap((stray) => check(stray, [], open)),
      ...(areValid(sent) ? emittedBy(seen) : [])
        .flatMap((named) => checkSurrogates(named, sent, contract))
        .map((finding) => ({ ...finding, suspects: [], explainedBy: undefined })),
    ];
    if (!subject.pipeline) return findings;
    return findings.map((finding) => ({
      ...finding,
      facts: [...whereFrom(subject, index), ...finding.facts],
      suspects: index === 0 && !subject.pipeline?.graph ? finding.suspects : [],
    }));
  });
  const blamed = new Set(byStage.flatMap((findings, index) => (findings.length > 0 ? [index] : [])));
  return [
    ...byStage.filter((_, index) => !excused.includes(subject.stages[index] as Stage)).flat(),
    ...checkEdges(history, subject, blamed),
  ];
}

/** Whether a named input was sent something that breaks its schema. `null` deletes, where the transport can say so. */
export function hasInvalidSupplied(history: History, { inputs }: Contract): boolean {
  return eventsOf(history, 'supplied').some(
    ({ input, message: { value }, envelope }) =>
      !envelope?.isTombstone && (value === undefined || !accepts(inputs.get(input) ?? true, value)),
  );
}

function checkStrays(
  { outcomes, strays, strayRecords }: Pairing,
  { contract }: Subject,
  outage: boolean,
): Finding[] {
  const open = outcomes.filter((outcome) => !isAnswered(outcome)).flatMap(({ inputs }) => inputs);
  const findings: Finding[] = [];
  const [record] = strayRecords;
  if (record && !outage) {
    const summary = 'A record went to the error store, though every message was valid.';
    findings.push({
      law: 'no-loss',
      kind: 'stored',
      summary,
      facts: [['record', shown(record.record.value)]],
      suspects: open,
    });
  }
  const isGarbled = strays.filter(({ value }) => value === undefined).length > 1;
  const stray = isGarbled ? undefined : strays.find((each) => checkConforms(each, [], contract).length === 0);
  if (!stray) return findings;
  const facts: Finding['facts'] = [['received', shown(stray.value)]];
  const finding: Finding =
    open.length > 0 || contract.kind === 'expand'
      ? unrecognised(open, facts)
      : {
          law: 'no-duplicates',
          kind: 'invented',
          summary:
            'An output came out that no message was still owed: a late repeat, or one that is made up.',
          facts,
          suspects: [],
        };
  return [...findings, finding];
}
