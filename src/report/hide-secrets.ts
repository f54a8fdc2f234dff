// Everything that a run reports goes through here: credentials become "***", and redacted values become stand-ins.

import { type Contract, readableExamples } from '../contract/contract.ts';
import type { Fault } from '../core/fault.ts';
import type { Fact } from '../core/finding.ts';
import { placesWithin } from '../core/json/places.ts';
import { parsePointer } from '../core/json/pointer.ts';
import { withTexts } from '../core/json/texts.ts';
import { isAnyRedacted, personalDataIn } from '../core/redact/personal-data.ts';
import { Redactor } from '../core/redact/redactor.ts';
import { withoutKnownSecrets, withoutSecrets } from '../io/transports/secrets.ts';
import type { StepRecord } from './record.ts';
import { lineText } from './text.ts';

type FaultText = Pick<Fault, 'summary' | 'facts' | 'log' | 'cause'> & Partial<Omit<Fault, 'law'>>;

/** What a syntax error quotes is from the middle of a line, and may be part of any field. */
const EXCERPT = /(\bexpected [^\n]{1,40}?, found) "(?:\\.|[^"\\])*"/g;

const withExamplesRead = new WeakSet<Contract>();

export function hideInText(text: string, contract?: Contract): string {
  const shown = withoutSecretsOrExcerpts(text);
  return redactorFor(contract)?.text(shown) ?? shown;
}

/** The record's faults are left alone, since `hideInFault` has already been applied to them. */
export function hideInRecord(record: StepRecord, contract: Contract | undefined): StepRecord {
  const { subject, notes, skipped, example, strength } = record;
  const hidden = {
    subject: subject && { ...subject, how: withoutSecrets(subject.how) },
    example: example && hideInExample(example, contract),
    strength: strength?.map(({ missed, ...texts }) => ({
      ...withTexts(texts, (text) => hideInText(text, contract)),
      missed,
    })),
    ...withTexts({ notes, skipped }, (text) => hideInText(text, contract)),
  };
  return {
    ...record,
    ...Object.fromEntries(Object.entries(hidden).filter(([, part]) => part !== undefined)),
  };
}

export function hideInFault<F extends FaultText>(fault: F, contract: Contract): F {
  const { summary, facts, log, cause, alsoSeen, timeline, input = [], output = [], wire } = fault;
  const redactor = redactorFor(contract);
  // The values among the facts are whole messages, or else what stands at this place.
  const at = facts.find(([label, text]) => label === 'at' && text.startsWith('/'))?.[1] ?? '';
  const places = [...contract.redact, ...parsePointer(at).reduce(placesWithin, contract.redact)];
  const supplied = fault.supplied?.map(({ line }) => line);
  for (const line of [...input, ...output, ...(supplied ?? [])]) redactor?.learn(lineText(line));
  for (const [, text] of facts) redactor?.learn(text, places);

  const hidden = (text: string): string =>
    redactor?.text(withoutSecretsOrExcerpts(text)) ?? withoutSecretsOrExcerpts(text);
  const hiddenLine = (line: string): string =>
    redactor?.line(withoutKnownSecrets(line)) ?? withoutKnownSecrets(line);
  const lines = withTexts({ input: fault.input, output: fault.output, wire }, hiddenLine);
  const isChanged =
    supplied?.some((line) => hiddenLine(line) !== line) ||
    String([lines.input, lines.wire?.input]) !== String([fault.input, wire?.input]);
  return {
    ...fault,
    ...lines,
    ...(supplied && { supplied: fault.supplied?.map((each) => ({ ...each, line: hiddenLine(each.line) })) }),
    ...(isChanged && { hasStandIns: true }),
    facts: facts.map(([label, text]): Fact => {
      const shown = withoutSecretsOrExcerpts(text);
      return [withoutSecrets(label), redactor?.json(shown, places) ?? shown];
    }),
    ...withTexts({ summary, log, cause, alsoSeen, ...(fault.keys && { keys: fault.keys }) }, hidden),
    timeline: timeline && {
      ...timeline,
      lanes: timeline.lanes.map((lane) => ({
        ...lane,
        marks: lane.marks.map((mark) => ({ ...mark, label: hidden(mark.label) })),
      })),
    },
  };
}

function hideInExample(
  example: NonNullable<StepRecord['example']>,
  contract: Contract | undefined,
): typeof example {
  const redactor = redactorFor(contract);
  for (const text of Object.values(example)) redactor?.learn(text);
  return withTexts(example, (text) => withoutKnownSecrets(redactor?.json(text) ?? text));
}

function withoutSecretsOrExcerpts(text: string): string {
  return withoutSecrets(isAnyRedacted() ? text.replace(EXCERPT, '$1 something else') : text);
}

function redactorFor(contract: Contract | undefined): Redactor | undefined {
  const data = contract && personalDataIn(contract.redact);
  if (!data) return undefined;
  // Generated messages borrow from the examples, even where those are never sent.
  if (!withExamplesRead.has(contract))
    for (const example of readableExamples(contract)) data.noteGiven(example);
  withExamplesRead.add(contract);
  return new Redactor(data);
}
