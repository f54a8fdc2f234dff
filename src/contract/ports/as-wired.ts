import { memo } from '../../core/json/memo.ts';
import { type Aggregation, hasOnePane, hasRows } from '../aggregates/aggregation.ts';
import { type Contract, type Waiver, waiverOf } from '../contract.ts';
import { contractAsStored } from '../databases/as-stored.ts';
import { contractAsJoined } from '../inputs/as-joined.ts';
import { isBatchJob, NEEDS_ALL_INPUT } from '../promises/batch-job.ts';
import { FRAMING_NAMES, WINDOW_LAWS } from '../promises/names.ts';
import { numberingOf } from '../promises/numbering.ts';
import { type Rule, readsEnvelope } from '../rules/rule.ts';
import { type Stage, wiresOf } from '../stage.ts';
import { contractAsFormatted } from './as-formatted.ts';
import { type EnvelopeRules, NO_ENVELOPE } from './envelope.ts';
import { isOnOwnBroker } from './fixed-names.ts';
import { isPartitioned, keyedWiresOf } from './keyed-wires.ts';
import { pinnedByHeaders } from './label-limits.ts';
import type { Wiring } from './wiring.ts';
import { carrierWireOf, type EnvelopePart, ROLES, traitsOf, whyNoEnvelope } from './wiring.ts';

/**
 * Inputs stay this many times below a transport's size limit: an output may escape the input, and an error record
 * escapes it again.
 */
const ROOM_TO_GROW = 4;

const NEED_EVENT_ORDER = [
  ...WINDOW_LAWS,
  'message-order',
  'error-store',
  'deterministic',
  'rerunnable',
  ...FRAMING_NAMES,
] as const;

/** The contract, adjusted for the stage's transports and formats. Laws that cannot apply are marked with the reason. */
export const contractAsWired = memo((stage: Stage): Contract => {
  const formatted = contractAsJoined(stage, contractAsStored(stage, contractAsFormatted(stage)));
  const waivers = [...formatted.waivers, ...stage.waivers];
  return adapt({ ...stage, contract: stage.waivers.length > 0 ? { ...formatted, waivers } : formatted });
});

function adapt(stage: Stage): Contract {
  const { contract, wiring, stop } = stage;
  const all = wiresOf(stage).flatMap((wire) => traitsOf(wire) ?? []);
  const isNumbered = numberingOf(contract) !== undefined;
  const { aggregation } = contract;
  const hasEnvelope = contract.envelope !== NO_ENVELOPE || contract.rules.some(readsEnvelope);
  if (all.length === 0 && stop !== 'signal' && !hasEnvelope && !isNumbered && !aggregation) return contract;
  const input = traitsOf(wiring.input);
  const reordering = [input, traitsOf(wiring.output)].find(
    (traits) => traits?.reorders && !isPartitioned(traits),
  );
  const inapplicable: Contract['inapplicable'] = { ...contract.inapplicable };
  const ruleOut = (names: readonly Waiver['name'][], reason: string): void => {
    for (const name of names) inapplicable[name] = reason;
  };
  if (isNumbered) ruleOut(FRAMING_NAMES, 'whole messages are numbered as they are published');
  if (input?.isStream) ruleOut(['pieces'], `there is no telling how ${input.title} is cut as it is read`);
  else if (input) ruleOut(FRAMING_NAMES, `${input.title} carries whole messages`);
  if (input?.isStream && stop === 'signal')
    ruleOut(['no-final-newline'], `${input.title} that is followed has no end`);
  if (!input && stop === 'signal')
    inapplicable['no-final-newline'] ??= 'the input of a daemon stays open, so its last line has not ended';
  if (isBatchJob(stage)) ruleOut(['streaming'], NEEDS_ALL_INPUT);
  if (Number(wiring.input.options.concurrency) > 1) ruleOut(['ordered'], 'several messages are sent at once');
  if (reordering) ruleOut(['ordered'], `${reordering.title} does not keep messages in order`);
  if (aggregation && stop === 'signal') ruleOut(['batch-equals-stream'], 'the input of a daemon has no end');
  if (aggregation?.watermark && (stop === 'signal' || waiverOf(contract, 'batch-equals-stream')))
    inapplicable['no-final-newline'] ??= 'only a watermark after the last line would show what became of it';
  if (aggregation && input?.refusesFutureTimes && isOnOwnBroker(wiring.input))
    ruleOut(
      ['after-2038'],
      'your own broker may refuse a timestamp in the future, which a private one takes',
    );
  const mixing = aggregation && whyWindowsAreMixed(stage, aggregation);
  if (mixing) ruleOut(NEED_EVENT_ORDER, mixing);
  const envelope = envelopeAsWired(contract.envelope, wiring, inapplicable);
  const unfit = contract.rules.filter((each) => whyUnfit(each, wiring));
  const reasons = unfit.map((each) => `The rule "${each.name}" was not checked: ${whyUnfit(each, wiring)}.`);
  if (unfit.length > 0)
    inapplicable[unfit.length < contract.rules.length ? 'some rules' : 'rules'] = reasons.join(' ');
  return {
    ...contract,
    ...keyedWiresOf([stage]),
    inapplicable,
    rules: contract.rules.filter((each) => !unfit.includes(each)),
    envelope,
    ...(input?.headers && envelope.inputHeaders && { pinned: () => pinnedByHeaders(contract) }),
    carriers: Object.fromEntries(ROLES.map((role) => [role, traitsOf(carrierWireOf(wiring, role))])),
    promises: contract.promises.filter((name) => !inapplicable[name]),
    longestLine: Math.min(...all.map(({ maxBytes = Infinity }) => Math.floor(maxBytes / ROOM_TO_GROW))),
  };
}

/** Leaves out what the transports cannot show, and says why in `inapplicable`. */
function envelopeAsWired(
  stated: EnvelopeRules,
  wiring: Wiring,
  inapplicable: NonNullable<Contract['inapplicable']>,
): EnvelopeRules {
  if (stated === NO_ENVELOPE) return stated;
  const lacking = (part: EnvelopePart): string | undefined =>
    whyNoEnvelope(wiring, 'input', part) ?? whyNoEnvelope(wiring, 'output', part);
  if (stated.passesKey) inapplicable.keys = lacking('keys');
  if (stated.passesHeaders.length > 0) inapplicable.headers = lacking('headers');
  if (stated.passesProperties.length > 0) inapplicable.properties = lacking('properties');
  if (stated.outputKey) inapplicable.outputKey = whyNoEnvelope(wiring, 'output', 'keys');
  if (stated.outputHeaders) inapplicable.outputHeaders = whyNoEnvelope(wiring, 'output', 'headers');
  return {
    ...stated,
    passesKey: stated.passesKey && !inapplicable.keys,
    passesHeaders: inapplicable.headers ? [] : stated.passesHeaders,
    passesProperties: inapplicable.properties ? [] : stated.passesProperties,
    outputKey: inapplicable.outputKey ? undefined : stated.outputKey,
    outputHeaders: inapplicable.outputHeaders ? undefined : stated.outputHeaders,
  };
}

function whyWindowsAreMixed({ wiring }: Stage, aggregation: Aggregation): string | undefined {
  const [input, output] = [traitsOf(wiring.input), traitsOf(wiring.output)];
  const mixer = input?.reorders
    ? `${input.title} does not keep messages in order`
    : Number(wiring.input.options.concurrency) > 1 && 'several messages are sent at once';
  if (mixer && (aggregation.watermark || aggregation.triggers.early))
    return `${mixer}, so there is no telling which events were ${aggregation.watermark ? 'late' : 'in an early pane'}`;
  if (output?.reorders && (!hasOnePane(aggregation) || hasRows(aggregation)))
    return `${output.title} does not keep messages in order, so there is no telling which output of a window was first`;
  return undefined;
}

function whyUnfit({ uses }: Rule, wiring: Wiring): string | undefined {
  const reasons = (['input', 'output'] as const).flatMap((role) => [
    uses.has(`${role}Key`) && whyNoEnvelope(wiring, role, 'keys'),
    uses.has(`${role}Headers`) && whyNoEnvelope(wiring, role, 'headers'),
    uses.has(`${role}Properties`) && whyNoEnvelope(wiring, role, 'properties'),
  ]);
  return reasons.find(Boolean) || undefined;
}
