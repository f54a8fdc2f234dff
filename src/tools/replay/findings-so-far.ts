import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { keepsOneOrder } from '../../contract/ports/keyed-wires.ts';
import type { Subject } from '../../contract/subject.ts';
import { type Finding, faultKey } from '../../core/finding.ts';
import type { Envelope, JsonMessage } from '../../core/message.ts';
import { type Message, messageFromBytes } from '../../core/message.ts';
import type { Event, History } from '../../core/script/history.ts';
import type { Evidence } from '../../engine/shrinking/shrink.ts';
import { checkOutputEnvelope, checkPassed } from '../../judge/checks/envelopes.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { checkOrder, outOfOrder } from '../../judge/checks/order.ts';
import { wasWritten } from '../../judge/checks/passthrough.ts';
import { checkRules, testRules } from '../../judge/checks/rules.ts';
import { Totals } from '../../judge/checks/totals.ts';
import { type Outcome, type Pairing, pair } from '../../judge/pairing/pair.ts';

/** All the findings of one kind: how many, and the first few. */
export interface FindingGroup {
  count: number;
  samples: Evidence[];
}

const SAMPLES = 6;

/** The checks of `check` that one run can answer. */
export function judgeOnePass(history: History, subject: Subject): Finding[] {
  const { contract } = subject;
  return [
    ...judgeRun(history, subject),
    ...(contract.promises.includes('ordered') ? checkOrder(history, contract) : []),
  ];
}

/** The origin of `output` is the last line that had been answered when it came. */
function cameLate(output: Message, suspects: Message[], contract: Contract): Finding {
  const facts: Finding['facts'] = [
    ['came late', output.bytes.toString()],
    ['after that of', output.origin ?? ''],
  ];
  return { ...outOfOrder(output, output, suspects, contract), facts };
}

function checkLateness({ outcomes }: Pairing, contract: Contract): Finding[] {
  const lineOf = ({ origin = '' }: Message): number => Number(origin.split(':').at(-1));
  return outcomes.flatMap(({ inputs, outputs }) => {
    const late = outputs.find((output) => lineOf(output) > lineOf(inputs.at(-1) as Message));
    return late ? [cameLate(late, inputs, contract)] : [];
  });
}

/**
 * Counts the messages behind a finding: one finding covers all the identical inputs of an outcome, or all unpaired
 * records.
 */
function counter({ outcomes, strayRecords }: Pairing, contract: Contract): (finding: Finding) => number {
  const byInputs = new Map<Message[], Outcome>(outcomes.map((outcome) => [outcome.inputs, outcome]));
  return ({ kind, suspects }) => {
    const outcome = byInputs.get(suspects);
    if (kind === 'stored') return (outcome?.stored ?? strayRecords).length;
    if (kind !== 'lost' || !outcome) return 1;
    const owed = suspects.reduce((sum, input) => sum + allowedOutputs(contract, input)[0], 0);
    return owed - outcome.outputs.length - outcome.stored.length;
  };
}

/** What a replay has found so far, in bounded memory. */
export class FindingsSoFar {
  readonly groups = new Map<string, FindingGroup>();
  /** Counts only the backlog, since everything else was paired one for one. */
  readonly totals: Totals;
  hasWritten = false;
  judgedByRules = 0;
  /** Hears of the first finding of each kind. */
  onFirst?: (evidence: Evidence) => void;

  /** `subject` is the stage, or a pipeline seen from its two ends. `whole` also has what it promises of keys and headers. */
  constructor(
    private readonly subject: Subject,
    private readonly whole = subject.contract,
  ) {
    this.totals = new Totals(subject.contract);
  }

  get count(): number {
    return [...this.groups.values()].reduce((sum, { count }) => sum + count, 0);
  }

  /** Judges a part of the run on its own. `earlier` gives the messages just before it. */
  judge(events: Event[], earlier: () => Message[] = () => [], isExcerpt = false): void {
    const history = { events, log: [], caveats: [], isExcerpt };
    const pairing = pair(history, this.subject.contract);
    this.hasWritten ||= pairing.outcomes.some(wasWritten);
    const countOf = counter(pairing, this.subject.contract);
    const counted = new Set<string>();
    if (isExcerpt) this.totals.add(pairing);
    const late =
      isExcerpt && keepsOneOrder(this.subject.contract) ? checkLateness(pairing, this.subject.contract) : [];
    for (const finding of [...late, ...judgeOnePass(history, this.subject)]) {
      // Many damaged fields of one message are one failure.
      const key = `${faultKey(finding)} ${finding.suspects[0]?.origin ?? counted.size}`;
      if (!counted.has(key) || finding.kind === 'stored')
        this.add(finding, history, earlier, countOf(finding));
      counted.add(key);
    }
  }

  /** Judges the key and headers of one output, whose `input` may not be known. */
  judgeEnvelope(
    output: Message,
    input: Message | undefined,
    sentWith: Envelope | undefined,
    earlier?: () => Message[],
  ): void {
    const inputs = input ? [input] : [];
    const findings = [
      ...checkOutputEnvelope(output, this.whole),
      ...checkPassed({ inputs, outputs: [output] }, input ? [sentWith] : [], this.whole),
    ];
    for (const finding of findings)
      this.add({ ...finding, suspects: inputs }, { events: [], log: [], caveats: [] }, earlier);
  }

  /** Puts the rules to one message, whose outputs have all come. */
  judgeRules(input: Message, outputs: Message[], envelope: Envelope | undefined): void {
    const results = testRules(this.whole, {
      input: input as JsonMessage,
      envelope,
      outputs,
      isComplete: true,
    });
    if (results.length > 0) this.judgedByRules++;
    const history = { events: [], log: [], caveats: [] };
    for (const [, finding] of results) if (finding) this.add(finding, history);
  }

  /** Puts the rules to messages that were paired outside the window. */
  judgeRulesOn(events: Event[]): void {
    const history = { events, log: [], caveats: [], isExcerpt: true };
    const { findings, judged } = checkRules(history, this.subject);
    this.judgedByRules += Math.max(0, ...judged.values());
    for (const finding of findings) this.add(finding, history);
  }

  addLate(output: Message, suspects: Message[]): void {
    this.add(cameLate(output, suspects, this.subject.contract), { events: [], log: [], caveats: [] });
  }

  private add(finding: Finding, history: History, earlier: () => Message[] = () => [], count = 1): void {
    const group = this.groups.get(faultKey(finding)) ?? { count: 0, samples: [] };
    this.groups.set(faultKey(finding), group);
    group.count += count;
    if (group.samples.length >= SAMPLES) return;
    const suspects = finding.suspects.slice(0, SAMPLES).map(detached);
    const outputs =
      pair(history, this.subject.contract).outcomes.find(({ inputs }) => inputs[0] === finding.suspects[0])
        ?.outputs ?? [];
    const events = outputs
      .slice(0, SAMPLES)
      .map((message): Event => ({ type: 'received', stage: 0, message: detached(message) }));
    group.samples.push({
      messages: [...earlier().map(detached), ...suspects],
      finding: { ...finding, suspects },
      history: { ...history, events },
    });
    if (group.samples.length === 1) this.onFirst?.(group.samples[0] as Evidence);
  }
}

/** A copy that does not keep the whole block of traffic alive. */
function detached(message: Message): Message {
  return { ...messageFromBytes(Buffer.from(message.bytes), message.origin), key: message.key };
}
