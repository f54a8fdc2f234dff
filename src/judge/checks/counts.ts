import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { type Contract, hasWorkFor } from '../../contract/contract.ts';
import { type Fact, type Finding, shown, times } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { Outcome } from '../pairing/pair.ts';

export interface Circumstances {
  /** A service was made to fail, so a message may rightly end in the error store. */
  outage: boolean;
  /** Some outputs could not be paired, so an unanswered message is not necessarily lost. */
  hasStrays: boolean;
  /** The inputs that the stage may not drop as repeats, if that is not all of them. */
  owed?: Message[];
}

const SPLIT_CAUSE = 'A line break is written within a message. If that is meant, the "kind" is expand.';
const SCANNER_LIMIT = 64 * 1024;
const LINE_TOO_LONG = {
  cause: "The line is longer than its reader's buffer.",
  causeIn: {
    go: "Go's bufio.Scanner stops at a line of 64 KB. Give it a larger Buffer, and check its Err().",
  },
};

/** `no-loss` and `no-duplicates`, on one outcome. */
export function checkCounts(
  outcome: Outcome,
  contract: Contract,
  { outage, hasStrays, owed = outcome.inputs }: Circumstances,
): Finding[] {
  const { inputs, outputs, stored } = outcome;
  const fewest = owed.reduce((sum, input) => sum + allowedOutputs(contract, input)[0], 0);
  const most = inputs.reduce((sum, input) => sum + allowedOutputs(contract, input)[1], 0);
  const finding = (law: Finding['law'], kind: string, summary: string, facts: Fact[] = []): Finding[] => [
    { law, kind, summary, facts, suspects: inputs },
  ];
  const [record] = stored;
  if (record && !outage && stored.length > (outcome.unmet?.length ?? 0)) {
    const facts: Fact[] = record.reason === undefined ? [] : [['reason', shown(record.reason)]];
    return finding('no-loss', 'stored', 'A valid message went to the error store.', facts);
  }
  if (outputs.length > most) {
    if (contract.kind === 'filter' && most < inputs.length && outputs.length <= inputs.length) {
      return finding('no-loss', 'kept', 'A message came out that "keeps" says to drop.');
    }
    const sent = inputs.length === 1 ? 'One message' : `${inputs.length} messages`;
    const isText = contract.codecs?.output?.format.holdsOnlyStrings;
    // The kind stays that of a repeat: among many messages the two look alike, and shrinking keeps to one kind.
    if (isText && new Set(outputs.map(({ value }) => value)).size > most) {
      const split = finding('no-duplicates', 'repeated', `${sent} came out as ${outputs.length} lines.`);
      return split.map((each) => ({ ...each, cause: SPLIT_CAUSE }));
    }
    return finding('no-duplicates', 'repeated', `${sent} came out ${times(outputs.length)}.`);
  }
  const mayVanish = outage && (contract.errors?.exhausted ?? 'store') !== 'store';
  if (outputs.length + stored.length >= fewest || mayVanish) return [];
  if (hasStrays) return [unrecognised(inputs)];
  const hasWork = inputs.some(({ value = null }) => hasWorkFor(contract, value));
  if (!hasWork && contract.kind !== 'map') {
    return finding(
      'no-loss',
      'dropped-outside-when',
      'A message outside "when" was dropped, and must come out whole.',
    );
  }
  if (contract.tombstones?.input && inputs.every(({ value }) => value === null))
    return finding('no-loss', 'lost', 'A tombstone went in, and did not come out.').map((lost) => ({
      ...lost,
      cause:
        'A message with no value is skipped, or is published with an empty value. Its key then lives on downstream.',
    }));
  const summary =
    inputs.length === 1
      ? 'A message went in, and nothing came out.'
      : `${inputs.length} like messages went in, and ${outputs.length} came out.`;
  return finding('no-loss', 'lost', summary).map((lost) => ({
    ...lost,
    ...(inputs[0].bytes.length >= SCANNER_LIMIT - 1
      ? LINE_TOO_LONG
      : { cause: causeOfLoss(inputs, hasWork, contract) }),
  }));
}

export function unrecognised(suspects: Message[], facts: Fact[] = []): Finding {
  const summary = 'A message came out changed past recognition.';
  return { law: 'passthrough', kind: 'unrecognised', summary, facts, suspects, isLead: true };
}

function causeOfLoss(inputs: Outcome['inputs'], hasWork: boolean, contract: Contract): string | undefined {
  if (contract.dropsRepeats && hasWork)
    return 'It may be taken for a repeat. Only a message with the same "id", or else the same value, is one.';
  if (inputs.length > 1)
    return 'Repeats are taken for redeliveries, and dropped. If that is meant, promise "deduplicates".';
  return hasWork
    ? undefined
    : 'A message that the stage has no work for is skipped, where it should be passed on.';
}
