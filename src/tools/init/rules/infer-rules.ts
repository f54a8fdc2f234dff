import { type Contract, hasWorkFor } from '../../../contract/contract.ts';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { compileRule, type Rule } from '../../../contract/rules/rule.ts';
import { validInputs } from '../../../contract/validity.ts';
import { shown } from '../../../core/finding.ts';
import { covers, touches } from '../../../core/json/places.ts';
import { formatPointer, type Path, valueAt, withValueAt } from '../../../core/json/pointer.ts';
import { isObject, type Json } from '../../../core/json/value.ts';
import { messageFromValue } from '../../../core/message.ts';
import { distinct, spread } from '../../../engine/sample.ts';
import type { Session } from '../../../engine/session.ts';
import { testRules } from '../../../judge/checks/rules.ts';
import { fixedPaths, type Observation, observe, type Sample, samplesOf } from '../observe.ts';
import {
  absenceCandidates,
  type Candidate,
  presenceCandidates,
  requiredCandidates,
  valueCandidates,
} from './candidates.ts';
import { valuesNearThresholds } from './cases.ts';
import { type Field, fieldOf } from './field.ts';

/** One thing for a rule to say, such as the value of a field, with the rules that might say it. */
export interface Question {
  /** The name of the rule. */
  name: string;
  /** As in "no rule was found for …". */
  about: string;
  /** The candidates that no message has refuted, best first. */
  candidates: (Candidate & { rule: Rule; rank: number })[];
  /** The best candidate that failed, with the values that it failed on. */
  refutation?: { rank: number; text: string };
}

interface Target {
  field: Field;
  name: string;
  about: string;
  samplesIn(observations: Observation[]): Sample[];
}

const MOST = { targets: 60, sources: 100, guessedFrom: 400, thresholdRounds: 8 };

/** Guesses rules for what the stage computes. Only those that hold on all of `real` and `probed` are left. */
export async function guessRules(
  session: Session,
  real: Observation[],
  probed: Observation[],
): Promise<Question[]> {
  const { contract } = session;
  const isBusy = ({ input }: Observation): boolean => hasWorkFor(contract, input.value);
  const traffic = spread(real.filter(isBusy), MOST.guessedFrom);
  const all = [...real, ...probed].filter(isBusy);
  const isRead = (path: Path): number => Number(touches(contract.reads ?? [], path));
  const sources = fixedPaths(traffic.map(({ input }) => input.value))
    .sort((a, b) => isRead(b) - isRead(a))
    .slice(0, MOST.sources)
    .map((path) => fieldOf('input', path, countsOf(all)));
  const targets = targetsOf(contract, traffic, all);
  const guessedFrom = [...traffic, ...spread(probed.filter(isBusy), MOST.guessedFrom)];
  const nearThresholds = await probeThresholds(session, targets, sources, traffic, guessedFrom);

  const names = new Set<string>();
  const ask = (wanted: string, about: string, candidates: Candidate[]): Question => {
    const name = names.has(wanted) ? `${wanted}-${names.size}` : wanted;
    names.add(name);
    return {
      name,
      about,
      candidates: candidates.flatMap((each, rank) => compiled(name, each, rank)),
    };
  };
  const questions = targets.flatMap(({ field, name, about, samplesIn }) => [
    ask(name, about, [
      ...valueCandidates(field, sources, samplesIn(traffic), samplesIn([...guessedFrom, ...nearThresholds])),
      ...(contract.when ? requiredCandidates(field) : []),
    ]),
    ...(samplesIn(traffic).some((sample) => field.valueIn(sample) === undefined)
      ? [ask(`has-${name}`, `the presence of ${about}`, presenceCandidates(field, sources, samplesIn(all)))]
      : []),
  ]);
  for (const field of removedFields(contract, traffic, all))
    questions.push(
      ask(
        `no-${nameOf(field.path)}`,
        `the removal of ${formatPointer(field.path)}`,
        absenceCandidates(field),
      ),
    );
  refute(questions, contract, [...all, ...nearThresholds]);
  return questions;
}

/** Nothing, where the traffic has a value that CEL cannot spell. */
function compiled(name: string, candidate: Candidate, rank: number): Question['candidates'] {
  try {
    return [{ ...candidate, rank, rule: compileRule(name, candidate.text) }];
  } catch (error) {
    if (error instanceof SetupError) return [];
    throw error;
  }
}

/** Removes each candidate that one of the observations breaks. */
export function refute(questions: Question[], contract: Contract, observations: Observation[]): void {
  // One contract for all, since what rules need of its schemas is worked out once for each.
  const tested = { ...contract };
  for (const { input, outputs } of observations.filter((each) => hasWorkFor(contract, each.input.value))) {
    tested.rules = questions.flatMap(({ candidates }) => candidates.map(({ rule }) => rule));
    if (tested.rules.length === 0) return;
    for (const [rule, finding] of testRules(tested, { input, outputs, isComplete: true })) {
      const question = finding && questions.find(({ name }) => name === rule.name);
      if (!question) continue;
      const rank = question.candidates.find((each) => each.rule === rule)?.rank ?? 0;
      question.candidates = question.candidates.filter((each) => each.rule !== rule);
      if (question.refutation && question.refutation.rank < rank) continue;
      const filledIn = finding.facts.find(([label]) => label === 'filled in')?.[1] ?? shown(input.value);
      question.refutation = { rank, text: `${rule.text} failed as ${shortened(filledIn)}` };
    }
  }
}

export function rulesOf(questions: Question[]): Record<string, string> {
  return Object.fromEntries(
    questions.flatMap(({ name, candidates: [best] }) => (best ? [[name, best.text]] : [])),
  );
}

/** Whether no rule answers the whole question. */
export function isOpen({ candidates: [best] }: Question): boolean {
  return !best || best.isPartial;
}

export function doubtsOf(questions: Question[]): string[] {
  const open = questions.filter(isOpen);
  const unguessed = open.filter(({ candidates, refutation }) => candidates.length === 0 && !refutation);
  return [
    ...(unguessed.length > 0
      ? [
          `No rule was found for ${unguessed.map(({ about }) => about).join(', ')}. Write one: see docs/reference/rules.md.`,
        ]
      : []),
    ...open
      .filter((question) => !unguessed.includes(question))
      .map(({ about, candidates, refutation }) =>
        [
          candidates.length > 0 ? `The rule for ${about} is partial` : `No rule held for ${about}`,
          refutation?.text,
        ]
          .filter(Boolean)
          .join(': '),
      ),
  ];
}

function shortened(text: string): string {
  return text.length > 160 ? `${[...text.slice(0, 400)].slice(0, 160).join('')}…` : text;
}

/** The computed fields, and the number of outputs where it is not always one. */
function targetsOf(contract: Contract, traffic: Observation[], all: Observation[]): Target[] {
  const outputs = samplesOf(traffic).map(({ output }) => output);
  const settled = [...contract.volatile, ...contract.carries.map(({ to }) => to)];
  const isLeaf = (path: Path): boolean => !outputs.some((output) => isObject(valueAt(output, path)));
  const samples = samplesOf(all);
  const fields = fixedPaths(outputs)
    .filter((path) => covers(contract.writes, path) && !covers(settled, path) && isLeaf(path))
    .slice(0, MOST.targets)
    .map((path) => ({
      field: fieldOf('output', path, samples),
      name: nameOf(path),
      about: formatPointer(path) || 'the output',
      samplesIn: samplesOf,
    }));
  const count = { ...fieldOf('output', [], []), cel: 'size(outputs)' };
  // Which line of several holds a value is hard to say, so rules speak of the whole text.
  if (contract.kind === 'expand' && contract.codecs?.output?.format.holdsOnlyStrings)
    return [
      {
        field: { ...count, cel: 'outputs.join("\\n")' },
        name: 'text',
        about: 'the text',
        samplesIn: textsOf,
      },
    ];
  return contract.kind === 'map'
    ? fields
    : [{ field: count, name: 'count', about: 'the number of outputs', samplesIn: countsOf }, ...fields];
}

/** The places in `writes` that the traffic has, and no output of it. */
function removedFields({ writes }: Contract, traffic: Observation[], all: Observation[]): Field[] {
  const samples = samplesOf(traffic);
  const isIn = (side: keyof Sample, path: Path): boolean =>
    samples.some((sample) => valueAt(sample[side], path) !== undefined);
  return writes
    .filter((path) => isIn('input', path) && !isIn('output', path))
    .map((path) => fieldOf('output', path, samplesOf(all)));
}

function nameOf(path: Path): string {
  return path.join('-').replace(/[^\w-]+/g, '') || 'output';
}

/** Each input, with the number of its outputs in the place of an output. */
function countsOf(observations: Observation[]): Sample[] {
  return observations.map(({ input, outputs }) => ({ input: input.value, output: outputs.length }));
}

function textsOf(observations: Observation[]): Sample[] {
  return observations.map(({ input, outputs }) => ({
    input: input.value,
    output: outputs.map(({ value }) => value).join('\n'),
  }));
}

/** Closes in on each threshold by sending real messages with other values in the field. */
async function probeThresholds(
  session: Session,
  targets: Target[],
  sources: Field[],
  traffic: Observation[],
  known: Observation[],
): Promise<Observation[]> {
  const found: Observation[] = [];
  for (let round = 0; round < MOST.thresholdRounds; round++) {
    const variants = targets.flatMap(({ field, samplesIn }) => {
      const samples = samplesIn([...known, ...found]);
      return sources.flatMap((source) => {
        const bases = samplesIn(traffic).filter(
          (sample) => source.valueIn(sample) !== undefined && field.valueIn(sample) !== undefined,
        );
        const values = bases.length > 0 ? valuesNearThresholds(source, field, samples) : [];
        return values.map(
          (value, index): Json => withValueAt(bases[index % bases.length]?.input, source.path, value),
        );
      });
    });
    const messages = validInputs(
      session.contract,
      distinct(variants.map((value) => messageFromValue(value))),
    );
    const seen = messages.length > 0 ? await observe(session, messages) : [];
    if (seen.length === 0) break;
    found.push(...seen.filter(({ input }) => hasWorkFor(session.contract, input.value)));
  }
  return found;
}
