import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { hasWorkFor } from '../../contract/contract.ts';
import { withoutRepeats } from '../../contract/promises/repeats.ts';
import { isValidInput } from '../../contract/validity.ts';
import { counted, type Finding, located, shown } from '../../core/finding.ts';
import { differences, same } from '../../core/json/differences.ts';
import { memo } from '../../core/json/memo.ts';
import { valuesIn } from '../../core/json/places.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import { type JsonMessage, type Message, messageFromValue } from '../../core/message.ts';
import { type History, messagesOf } from '../../core/script/history.ts';
import { nothingGetsThrough, skipped, unknown } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { graft, writtenDifferences } from '../../judge/checks/comparison/written.ts';
import { wasWritten } from '../../judge/checks/passthrough.ts';
import { type Outcome, pair } from '../../judge/pairing/pair.ts';
import { LIMITS_READS, SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { remembers } from './order-dependence.ts';

const ANCHORS = 3;
/** An anchor's fields are copied into hundreds of messages. */
const LONGEST_ANCHOR = 200;
const TRIED_ALONE = 6;

/**
 * Takes a few messages (anchors), keeps their fields under `reads`, and swaps in the other fields of each other
 * message (donor).
 */
export const reads = defineLaw({
  name: 'reads',
  about: `
    Changing what lies outside \`reads\`, while \`when\` still holds, does not change what the stage writes, keeps or
    stores. Old values under \`writes\` count as outside, unless \`reads\` lists them too.

    A failure is confirmed on two messages, each in a process of its own, so it never stems from an earlier message.`,
  isWaivableAtPointer: true,
  applies: [TRACEABLE, SINGLE_STAGE, LIMITS_READS],
  title: 'Other fields make no difference',
  sentence: 'the result depends only on what the stage reads',
  async earlyRuns(session, { valid }) {
    const variants = session.contract.stateful ? [] : [...(await variantsByAnchor(session, valid)).values()];
    return [
      {
        scripts: variants.filter(({ length }) => length > 0).map((each) => session.batch(each)),
        process: 'any',
      },
    ];
  },
  async judge(session, { valid }) {
    const { contract } = session;
    if (!contract.reads) return skipped('the contract does not limit what the stage reads');
    const { clean, history } = await baselineOf(session, valid);
    const anchors = await variantsByAnchor(session, valid);
    if (clean.length === 0) return nothingGetsThrough();
    if (anchors.size === 0) return unknown('no message is inside "when"');

    const experiment = eachAlone(session);
    // In a batch, the outputs of a stateful stage would differ for another reason.
    const hasState = await remembers(session, valid);
    let cases = 0;
    for (const [anchor, variants] of anchors) {
      const mustRunAlone = hasState || withoutRepeats(contract, variants).length < variants.length;
      const suspects = mustRunAlone ? variants : await suspectsAmong(session, anchor, variants, history);
      const tried = spread(suspects, TRIED_ALONE);
      cases += mustRunAlone ? tried.length : variants.length;
      for (const suspect of tried) {
        const faults = await investigate(session, experiment, [anchor, suspect]);
        if (faults.length > 0) return { cases, faults };
      }
    }
    return cases > 0 ? { cases, faults: [] } : skipped('the messages do not differ outside "reads"');
  },
});

function variantsByAnchor(session: Session, valid: JsonMessage[]): Promise<Map<JsonMessage, JsonMessage[]>> {
  return session.remember('reads variants', valid, async () => {
    const { clean, history } = await baselineOf(session, valid);
    const donors = withoutLongMessages(clean);
    const variantsOf = (anchor: JsonMessage, isFirst: boolean): JsonMessage[] =>
      distinct(
        donors.flatMap((donor) =>
          donor.hazard && !isFirst ? [] : (variantOf(session, anchor, donor) ?? []),
        ),
      );
    return new Map(
      chooseAnchors(session, donors, history).map((anchor, at) => [anchor, variantsOf(anchor, at === 0)]),
    );
  });
}

/** Messages that the stage treats differently: some that it writes to, one that it keeps as it is, one that it drops. */
function chooseAnchors({ contract }: Session, messages: JsonMessage[], history: History): JsonMessage[] {
  const fates = new Map<Message, string>();
  for (const outcome of pair(history, contract).outcomes) {
    for (const input of outcome.inputs)
      fates.set(input, wasWritten(outcome) ? 'written' : outcome.outputs.length > 0 ? 'kept' : 'dropped');
  }
  const read = memo(({ value }: JsonMessage): string =>
    canonical(valuesIn(value, contract.reads ?? []).map(([, each]) => each)),
  );
  const busy = messages.filter(({ value }) => hasWorkFor(contract, value));
  const firsts = new Set(new Map(busy.toReversed().map((message) => [read(message), message])).values());
  const varied = busy.filter((message) => firsts.has(message));
  const withFate = (fate: string): JsonMessage[] => varied.filter((message) => fates.get(message) === fate);
  const written = withFate('written');
  const richest = written
    .filter((each) => !each.hazard && read(each).length <= LONGEST_ANCHOR)
    .sort((a, b) => read(b).length - read(a).length);
  return [
    ...new Set([
      written[0],
      withFate('kept')[0],
      withFate('dropped')[0],
      richest[0],
      ...spread(varied, ANCHORS),
    ]),
  ]
    .filter((anchor) => anchor !== undefined)
    .slice(0, ANCHORS);
}

function variantOf({ contract }: Session, anchor: Message, donor: Message): JsonMessage | undefined {
  const value = graft(anchor.value, donor.value, contract.reads ?? []);
  if (value === undefined || same(anchor.value, value)) return undefined;
  const variant = messageFromValue(value);
  const isAlike = String(allowedOutputs(contract, anchor)) === String(allowedOutputs(contract, variant));
  return isValidInput(contract, variant) && hasWorkFor(contract, value) && isAlike ? variant : undefined;
}

async function suspectsAmong(
  session: Session,
  anchor: JsonMessage,
  variants: JsonMessage[],
  baseline: History,
): Promise<Message[]> {
  if (variants.length === 0) return [];
  const outcomeIn = (run: History): Outcome | undefined => {
    const { outcomes, strays } = pair(run, session.contract);
    return outcomes.find(
      ({ inputs }) =>
        inputs.length === 1 && inputs[0] === anchor && (strays.length === 0 || outcomes.length === 1),
    );
  };
  const expected = (outcomeIn(baseline) ?? outcomeIn(await session.run([anchor]))) as Outcome;
  const look = (together: History): Message[] =>
    pair(together, session.contract).outcomes.flatMap((outcome) => {
      const { inputs, outputs, stored } = outcome;
      if (inputs.length === 1) return compareOutcomes(session, expected, outcome) ? inputs : [];
      const isUniform =
        outputs.length === inputs.length * expected.outputs.length &&
        stored.length === inputs.length * expected.stored.length &&
        outputs.every((output) =>
          inputs.some((input) =>
            expected.outputs.some(
              (like) =>
                !compareOutcomes(
                  session,
                  { ...expected, outputs: [like], stored: [] },
                  { inputs: [input], outputs: [output], stored: [] },
                ),
            ),
          ),
        );
      return isUniform ? [] : inputs;
    });
  if (await session.passedEarly([session.batch(variants)], ([run]) => look(run as History).length === 0))
    return [];
  const together = await session.run(variants);
  if (look(together).length === 0) return [];
  await session.noise.probe(session.batch(messagesOf(baseline, 'sent')));
  return look(together);
}

/**
 * Runs two messages alone, the second with the first's fields under `reads`, so that no earlier message is to
 * blame.
 */
function eachAlone(session: Session): Experiment {
  return async ([anchor, donor]) => {
    const history = await session.run(anchor ? [anchor] : []);
    const isBusy = anchor?.value !== undefined && hasWorkFor(session.contract, anchor.value);
    const variant = anchor && donor && isBusy && variantOf(session, anchor, donor);
    if (!variant) return { history, findings: [] };
    const other = await session.run([variant]);
    const outcomeOf = (run: History): Outcome => pair(run, session.contract).outcomes[0] as Outcome;
    const look = (): Finding | undefined => {
      const finding = compareOutcomes(session, outcomeOf(history), outcomeOf(other));
      return finding && !finding.place && session.known.distortsCounts(history, other) ? undefined : finding;
    };
    const first = look();
    if (first)
      await session.remember('reads noise', String(first.place), () =>
        session.noise.probe(session.batch([anchor])),
      );
    const finding = look();
    return { history: other, findings: finding ? [finding] : [], messages: [anchor, variant] };
  };
}

function compareOutcomes({ contract, noise }: Session, first: Outcome, second: Outcome): Finding | undefined {
  const [one, two] = [first.inputs[0].value ?? null, second.inputs[0].value ?? null];
  const finding = (summary: string, where: Pick<Finding, 'facts' | 'place'>): Finding => {
    const changed = differences(one, two).map(({ path }) => formatPointer(path));
    const cause =
      'The stage reads more than "reads" lists, or builds on an old value under "writes". If that is meant, add the field to "reads".';
    return {
      law: 'reads',
      kind: 'reads',
      summary,
      cause,
      place: where.place,
      facts: [['inputs differ at', changed.join(', ')], ...where.facts],
      suspects: [],
    };
  };
  const [fateOne, fateTwo] = [first, second].map(
    ({ outputs, stored }) => `${counted(outputs.length, 'output')}, ${stored.length} stored`,
  ) as [string, string];
  if (fateOne !== fateTwo) {
    if (noise.isPervasive) return undefined;
    return finding('Two messages that agree under "reads" met different fates.', {
      facts: [
        ['first', fateOne],
        ['second', fateTwo],
      ],
    });
  }
  const ignore = noise.ignoredBy('reads');
  const partners = [...second.outputs];
  for (const { value: output = null } of first.outputs) {
    const against = ({ value = null }: Message): ReturnType<typeof writtenDifferences> =>
      writtenDifferences({ input: one, output }, { input: two, output: value }, contract, ignore);
    const match = partners.findIndex((partner) => against(partner).length === 0);
    const [difference] = match < 0 ? against(partners[0] as Message) : [];
    if (difference) {
      const where = located(
        output,
        difference.path,
        ['first', shown(difference.before)],
        ['second', shown(difference.after)],
      );
      return finding('Two messages that agree under "reads" were written to differently.', where);
    }
    partners.splice(match, 1);
  }
  return undefined;
}
