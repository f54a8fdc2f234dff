import { type Contract, hasWorkFor, waiverOf } from '../../contract/contract.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import { headerHint, headerValues } from '../../contract/ports/header-values.ts';
import { toCel } from '../../contract/rules/cel-values.ts';
import type { Bindings, Rule, RuleFailure } from '../../contract/rules/rule.ts';
import { anyHeadersOf } from '../../contract/schema/header-schemas.ts';
import type { SchemaNode } from '../../contract/schema/node.ts';
import type { Subject } from '../../contract/subject.ts';
import { isValidInput } from '../../contract/validity.ts';
import type { Fault } from '../../core/fault.ts';
import { type Fact, type Finding, shown } from '../../core/finding.ts';
import { memo } from '../../core/json/memo.ts';
import type { Json } from '../../core/json/value.ts';
import { type Envelope, isJsonMessage, type JsonMessage, type Message } from '../../core/message.ts';
import { historyOfStage } from '../../core/script/along-edges.ts';
import { badEnding, eventsOf, type History } from '../../core/script/history.ts';
import type { Verdict } from '../../core/verdict.ts';
import { hintOf } from '../../io/formats/hint.ts';
import type { Traits } from '../../io/transports/transport.ts';
import { firstUnmatched } from '../pairing/bipartite.ts';
import { meetingsIn } from '../pairing/meetings-in.ts';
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
  /** What it met on each named input. Without this, a rule about `inputs` is not evaluated. */
  partners?: Record<string, Json>;
  outputs: Message[];
  /** No other output can be this input's. Without that, a rule about `outputs` is not evaluated. */
  isComplete: boolean;
}

export const GUARD_THE_RULE = 'Guard the rule, as with has(input.field), or narrow the input schema.';
const CANNOT_EVALUATE = 'cannot evaluate ';
/** Matching outputs to inputs that nothing tells apart may take quadratic time. */
const LARGEST_CROWD = 2000;

const schemasOf = memo(({ input, inputs, output, envelope }: Contract) => ({
  inputs: hintOf([{ properties: Object.fromEntries(inputs) }]),
  inputHeaders: anyHeadersOf(envelope.inputHeaders),
  // A header that passes through keeps its type.
  outputHeaders: anyHeadersOf([...(envelope.outputHeaders ?? []), ...(envelope.inputHeaders ?? [])]),
  input: hintOf([input]),
  output: hintOf([output, input]),
}));

/** The rules of each stage of the subject, on the messages that the stage really got. */
export function checkRules(history: History, subject: Subject): RulesChecked {
  const checked: RulesChecked = { findings: [], judged: new Map(), unpaired: [] };
  if (!subject.pipeline) addRun(checked, history, subject.contract);
  for (const [index, stage] of subject.pipeline ? subject.stages.entries() : []) {
    if (waiverOf(contractAsWired(stage), 'rules')) continue;
    const own: RulesChecked = { ...checked, findings: [] };
    addRun(own, historyOfStage(history, subject.edges, index), contractAsWired(stage));
    const where = whereFrom(subject, index);
    checked.findings.push(
      ...own.findings.map((each) => ({ ...each, facts: [...where, ...each.facts], suspects: [] })),
    );
  }
  return checked;
}

function addRun(checked: RulesChecked, history: History, contract: Contract): void {
  const hadOutage = eventsOf(history, 'requested').some(({ failed }) => failed);
  // After an outage, such a stage may rightly drop a message or pass it on with its work undone.
  if (contract.rules.length === 0 || (hadOutage && contract.errors?.exhausted !== 'store')) return;
  const { outcomes, strays, strayRecords } = pair(history, contract);
  const envelopes = new Map(eventsOf(history, 'sent').map(({ message, envelope }) => [message, envelope]));
  const meetings = meetingsIn(history, contract);
  const partnersOf = (input: Message): Answer['partners'] => meetings.get(input)?.partners;
  const isWhole = !history.isExcerpt && !badEnding(history) && strays.length + strayRecords.length === 0;
  const isJudged = (input: Message): input is JsonMessage =>
    isJsonMessage(input) && isValidInput(contract, input) && hasWorkFor(contract, input.value);
  const count = (rule: Rule, more: number): void =>
    void checked.judged.set(rule, (checked.judged.get(rule) ?? 0) + more);

  for (const { inputs, outputs, stored } of outcomes) {
    const judged = inputs.filter(isJudged);
    const [first] = judged;
    // A message in the error store has no result, and a line that is not JSON has no fields. Other laws report both.
    if (!first || stored.length >= inputs.length || !outputs.every(isJsonMessage)) continue;
    const isOneEach = contract.kind === 'map' && outputs.length === inputs.length;
    if (inputs.length === 1) {
      const answer = {
        input: first,
        envelope: envelopes.get(first),
        partners: partnersOf(first),
        outputs,
        isComplete: isOneEach || (isWhole && meetings.get(first)?.isOwed !== false),
      };
      for (const [rule, finding] of testRules(contract, answer)) {
        count(rule, 1);
        if (finding) checked.findings.push(finding);
      }
      if (!answer.isComplete) checked.unpaired.push(first);
      continue;
    }

    // Nothing tells these inputs apart, so a rule fails only if no way of sharing out the outputs makes it true.
    const ofInputs = inputs.map(
      (input) => isJudged(input) && inputBindings(contract, input, envelopes.get(input), partnersOf(input)),
    );
    const ofOutputs = outputs.map((output) => outputBindings(contract, output));
    for (const rule of contract.rules) {
      if (rule.uses.has('inputs') && !judged.every(partnersOf)) continue;
      if ((rule.uses.has('outputs') && !isOneEach) || inputs.length > LARGEST_CROWD) {
        checked.unpaired.push(...judged);
        continue;
      }
      const holds = (output: number, input: number): boolean => {
        const given = ofInputs[input];
        return !given || !rule.test({ ...given, ...ofOutputs[output] });
      };
      const orphan = firstUnmatched(outputs.length, inputs.length, holds, contract.kind === 'expand');
      if (orphan !== undefined)
        checked.findings.push(orphanFinding(rule, outputs[orphan] as Message, inputs));
      if (outputs.length > 0) count(rule, Math.min(judged.length, outputs.length));
      // Two wrong outputs may each fit the other's input. Taken in order they show, and can be run alone.
      if (isOneEach) checked.unpaired.unshift(...inputs.filter((_, at) => !holds(at, at)));
      else checked.unpaired.push(...judged);
    }
  }
}

function inputBindings(
  contract: Contract,
  { value }: JsonMessage,
  envelope: Envelope | undefined,
  partners: Answer['partners'] = {},
): Bindings {
  return {
    inputs: toCel(partners, schemasOf(contract).inputs),
    input: toCel(value, schemasOf(contract).input),
    inputKey: envelope?.key ?? null,
    inputHeaders: headersToCel(envelope, schemasOf(contract).inputHeaders, contract.carriers?.input),
    inputProperties: toCel(envelope?.properties ?? {}),
  };
}

function outputBindings(contract: Contract, { value, envelope }: JsonMessage): Bindings {
  const output = toCel(value, schemasOf(contract).output);
  return {
    output,
    outputs: [output],
    outputKey: envelope?.key ?? null,
    outputHeaders: headersToCel(envelope, schemasOf(contract).outputHeaders, contract.carriers?.output),
    outputProperties: toCel(envelope?.properties ?? {}),
  };
}

/** To a rule, a header is text on every transport, unless its schema gives it another type. */
function headersToCel(
  envelope: Envelope | undefined,
  schema: SchemaNode,
  carrier?: Traits,
): Bindings['input'] {
  const values = headerValues(envelope, schema, { ignoresHeaderCase: carrier?.ignoresHeaderCase });
  return toCel(values, headerHint(schema));
}

/** Each rule that could be put to one message and its outputs, with the finding if it failed. */
export function testRules(
  contract: Contract,
  { input, envelope, partners, outputs, isComplete }: Answer,
): [Rule, Finding | undefined][] {
  if (!outputs.every(isJsonMessage)) return [];
  const ofOutputs = outputs.map((output) => outputBindings(contract, output));
  const shared = {
    ...inputBindings(contract, input, envelope, partners),
    outputs: ofOutputs.map(({ output }) => output ?? null),
  };
  const perOutput = ofOutputs.map((each): Bindings => ({ ...each, ...shared }));
  return contract.rules.flatMap((rule): [Rule, Finding | undefined][] => {
    const isPerOutput = [...rule.uses].some(
      (variable) => variable.startsWith('output') && variable !== 'outputs',
    );
    const all = isPerOutput ? perOutput : [shared];
    if (rule.uses.has('inputs') && !partners) return [];
    if (all.length === 0 || (rule.uses.has('outputs') && !isComplete)) return [];
    for (const bindings of all) {
      const failure = rule.test(bindings);
      if (failure) return [[rule, findingOf(rule, failure, bindings, input)]];
    }
    return [[rule, undefined]];
  });
}

function orphanFinding({ name, text }: Rule, output: Message, suspects: Message[]): Finding {
  return {
    law: 'rules',
    kind: name,
    rule: name,
    summary: `The rule "${name}" does not hold, whichever output is taken to be whose.`,
    facts: [
      ['rule', text],
      ['received', shown(output.value)],
    ],
    suspects,
  };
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
    rule: rule.name,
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
    unknown: mistake && `${mistake.summary}\n  On the valid message ${input}\n  ${GUARD_THE_RULE}`,
  };
}
