import { type Contract, hasWorkFor } from '../../contract/contract.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import { toCel } from '../../contract/rules/cel-values.ts';
import type { Bindings, Rule, RuleFailure } from '../../contract/rules/rule.ts';
import type { Subject } from '../../contract/subject.ts';
import { isValidInput } from '../../contract/validity.ts';
import type { Fault } from '../../core/fault.ts';
import { type Fact, type Finding, shown } from '../../core/finding.ts';
import { memo } from '../../core/json/memo.ts';
import { type Envelope, isJsonMessage, type JsonMessage, type Message } from '../../core/message.ts';
import { historyOfStage } from '../../core/script/along-edges.ts';
import { badEnding, eventsOf, type History, messagesOf } from '../../core/script/history.ts';
import type { Verdict } from '../../core/verdict.ts';
import { hintOf } from '../../io/formats/hint.ts';
import { pair } from '../pairing/pair.ts';
import { whereFrom } from './edges.ts';

export interface RulesChecked {
  findings: Finding[];
  /** How many messages each rule was evaluated on. */
  judged: Map<Rule, number>;
  /** The inputs whose outputs are not known for sure, the likeliest to fail first. Run alone, each can be judged. */
  unpaired: Message[];
}

interface Answer {
  input: JsonMessage;
  /** What the input was sent with. */
  envelope?: Envelope;
  outputs: Message[];
  /** No other output can be this input's. Without that, a rule about `outputs` is not evaluated. */
  isComplete: boolean;
}

const CANNOT_EVALUATE = 'cannot evaluate ';

const schemasOf = memo(({ input, output }: Contract) => ({
  input: hintOf([input]),
  output: hintOf([output, input]),
}));

/** The rules of each stage of the subject, on the messages that the stage really got. */
export function checkRules(history: History, subject: Subject): RulesChecked {
  const checked: RulesChecked = { findings: [], judged: new Map(), unpaired: [] };
  if (!subject.pipeline) addRun(checked, history, subject.contract);
  for (const [index, stage] of subject.pipeline ? subject.stages.entries() : []) {
    const own: RulesChecked = { ...checked, findings: [] };
    addRun(own, historyOfStage(history, subject.edges, index), contractAsWired(stage));
    const where = whereFrom(subject, index);
    checked.findings.push(
      ...own.findings.map((each) => ({ ...each, facts: [...where, ...each.facts], suspects: [] })),
    );
  }
  return checked;
}

function addRun({ findings, judged, unpaired }: RulesChecked, history: History, contract: Contract): void {
  if (contract.rules.length === 0) return;
  const { outcomes, strays, strayRecords } = pair(history, contract);
  const sent = eventsOf(history, 'sent');
  const envelopes = new Map(sent.map(({ message, envelope }) => [message, envelope]));
  const isWhole = !history.isExcerpt && !badEnding(history);
  const isJudged = (input: Message): input is JsonMessage =>
    isJsonMessage(input) && isValidInput(contract, input) && hasWorkFor(contract, input.value);

  for (const { inputs, outputs, stored } of outcomes) {
    // A message in the error store has no result to judge: `no-loss` reports it.
    if (stored.length > 0 && inputs.length === 1) continue;
    const isCertain =
      inputs.length === 1 && (strays.length + strayRecords.length === 0 || outputs.length > 0);
    const isOneEach = contract.kind === 'map' && outputs.length === inputs.length;
    for (const [index, input] of inputs.entries()) {
      if (!isJudged(input)) continue;
      if (!isCertain && !isOneEach) {
        unpaired.push(input);
        continue;
      }
      const isComplete = isOneEach || (isWhole && strays.length === 0);
      const own = isCertain ? outputs : outputs.slice(index, index + 1);
      const answer = { input, envelope: envelopes.get(input), outputs: own, isComplete };
      const results = testRules(contract, answer);
      const failures = results.flatMap(([, finding]) => finding ?? []);
      // Inputs that nothing tells apart were paired by their order. That is a guess, so a failure is only a suspicion.
      if (!isCertain && failures.length > 0) {
        unpaired.unshift(input);
        continue;
      }
      findings.push(...failures);
      for (const [rule] of results) judged.set(rule, (judged.get(rule) ?? 0) + 1);
      if (!isComplete && contract.rules.some(({ uses }) => uses.has('outputs'))) unpaired.push(input);
    }
  }
  if (messagesOf(history, 'sent').length === 1) unpaired.length = 0;
}

/** Each rule that could be put to one message and its outputs, with the finding if it failed. */
export function testRules(
  contract: Contract,
  { input, envelope, outputs, isComplete }: Answer,
): [Rule, Finding | undefined][] {
  if (!outputs.every(isJsonMessage)) return [];
  const schemas = schemasOf(contract);
  const values = outputs.map(({ value }) => toCel(value, schemas.output));
  const shared: Bindings = {
    input: toCel(input.value, schemas.input),
    inputKey: envelope?.key ?? null,
    inputHeaders: toCel(envelope?.headers ?? {}),
    outputs: values,
  };
  const perOutput = outputs.map(
    (output, index): Bindings => ({
      ...shared,
      output: values[index],
      outputKey: output.envelope?.key ?? null,
      outputHeaders: toCel(output.envelope?.headers ?? {}),
    }),
  );
  return contract.rules.flatMap((rule): [Rule, Finding | undefined][] => {
    const isPerOutput =
      rule.uses.has('output') || rule.uses.has('outputKey') || rule.uses.has('outputHeaders');
    const all = isPerOutput ? perOutput : [shared];
    if (all.length === 0 || (rule.uses.has('outputs') && !isComplete)) return [];
    for (const bindings of all) {
      const failure = rule.test(bindings);
      if (failure) return [[rule, findingOf(rule, failure, bindings, input)]];
    }
    return [[rule, undefined]];
  });
}

function findingOf(
  rule: Rule,
  { error, isOfInput }: RuleFailure,
  bindings: Bindings,
  input: Message,
): Finding {
  let facts: Fact[] | undefined;
  return {
    law: 'rules',
    kind: (isOfInput ? CANNOT_EVALUATE : '') + rule.name,
    summary: error
      ? `The rule "${rule.name}" cannot be evaluated${isOfInput ? '' : ' on what came out'}: ${error}.`
      : `The rule "${rule.name}" does not hold.`,
    // Worked out only when asked for, since one bad rule may fail on every message.
    get facts(): Fact[] {
      if (facts) return facts;
      const { filledIn, sides } = rule.explain(bindings);
      facts = [
        ['rule', rule.text],
        ['filled in', filledIn],
      ];
      if (sides) facts.push(['compares', sides.map(shown).join(' with ')]);
      return facts;
    },
    suspects: [input],
  };
}

/** A rule that fails on the input alone, as on a field that is optional, is a mistake in the rule, and no fault of the stage. */
export function isMistakeInRule({ kind }: Pick<Finding, 'kind'>): boolean {
  return kind.startsWith(CANNOT_EVALUATE);
}

export function verdictOfRules(faults: Fault[], cases: number): Verdict {
  const mistake = faults.find(isMistakeInRule);
  const input = Buffer.from(mistake?.input.at(-1) ?? '', 'latin1').toString();
  return {
    cases,
    faults: faults.filter((fault) => !isMistakeInRule(fault)),
    unknown:
      mistake &&
      `${mistake.summary}\n  On the valid message ${input}\n  Guard the rule, as with has(input.field), or narrow the input schema.`,
  };
}
