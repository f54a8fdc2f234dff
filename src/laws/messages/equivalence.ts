import { hasOnePane } from '../../contract/aggregates/aggregation.ts';
import { type Contract, isControl } from '../../contract/contract.ts';
import { whyUncarried } from '../../contract/ports/encodings.ts';
import { counted, type Finding, times } from '../../core/finding.ts';
import type { Places } from '../../core/json/places.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { badEnding, emittedBy, messagesOf } from '../../core/script/history.ts';
import { OUTAGE_STATUS, type Setting } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { noteOf, skipped, unknown } from '../../core/verdict.ts';
import { nextSecondAfter } from '../../engine/baseline/noise.ts';
import { withoutStoppers } from '../../engine/baseline/stoppers.ts';
import type { Judge } from '../../engine/law.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { investigate } from '../../engine/shrinking/shrink.ts';
import type { Traffic } from '../../engine/traffic.ts';
import { BAD_LINES, EXAMPLES, GENERATED } from '../../engine/traffic.ts';
import { checkDivergence, checkShapes, type Leeway } from '../../judge/checks/comparison/divergence.ts';
import { isWindowed } from '../../judge/windows/arrival.ts';
import { chooseMessages, probeService } from '../calls/callers.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import { Differences, type Rivals } from './differences.ts';

interface Implementations {
  older: Session;
  newer: Session;
  ignore: Places;
  /** Whether aggregates may also be sent generated event streams. */
  mayGenerate?: boolean;
}

/** What both implementations get through, and what varies between two runs of the old one. */
interface SharedBaseline {
  shared: JsonMessage[];
  leeway: Leeway;
}

const aggregates = () => import('../windows/compare-aggregates.ts');

const TRIED_ALONE = 20;
/** Where the contract states no attempts: enough outage lengths to tell the usual numbers of retries apart. */
const OUTAGE_LENGTHS = [1, 2, 3, 4, 5];

/** Sent twice, so that each generated message also meets an earlier copy of itself. */
const MESSAGES = [EXAMPLES, GENERATED, GENERATED];

export const equivalence = defineLaw({
  name: 'equivalence',
  about: `
    \`stagecheck compare\` checks this one. An old and a new implementation get the same messages, the same answers
    from services and the same outages. Their outputs, what they store, and whether they fail must be the same.

    The old one is run twice. Where its two runs differ, only the types of the values are compared, and the report
    lists those places. The reasons in error records, the order of outputs, and logs are not compared.`,
  isListed: () => false,
  parts: [
    {
      title: 'On valid messages',
      sentence: 'it does the same as what it replaces',
      sends: MESSAGES,
      judge: against(onValidMessages),
    },
    {
      title: 'On bad lines',
      sentence: 'it treats bad lines the same as what it replaces',
      sends: [...MESSAGES, BAD_LINES],
      judge: against(onBadLines),
    },
    {
      title: 'When a service fails',
      sentence: 'it treats failing calls the same as what it replaces',
      applies: NAMES_SERVICES,
      sends: MESSAGES,
      judge: against(onOutages),
    },
  ],
});

/** The two implementations may differ in format, so they are compared on the messages that both can be sent. */
function against(compare: (both: Implementations, traffic: Traffic) => Promise<Verdict>): Judge {
  return async (newer, { valid, invalid, stream, isAsked }) => {
    if (!newer.predecessor)
      return unknown('there is nothing to compare with\n  Add: And it replaces the "NAME" stage');
    const { session: older, ignore } = newer.predecessor;
    const isAlike = older.contract.codecs?.input?.format === newer.contract.codecs?.input?.format;
    const isFair = ({ value }: Message): boolean =>
      value === undefined ? isAlike : !whyUncarried(older.contract, value);
    return compare(
      { older, newer, ignore, mayGenerate: !isAsked },
      { valid: valid.filter(isFair), invalid: invalid.filter(isFair), stream: stream?.filter(isFair) },
    );
  };
}

async function onValidMessages(both: Implementations, { valid, stream = [] }: Traffic): Promise<Verdict> {
  const { older, newer } = both;
  const baseline = await sharedBaselineOf(both, valid);
  if (older.noise.isPervasive)
    return unknown(
      'Two runs of the old one differ in which messages come out, so there is nothing to match.\n  Make it repeatable first: "stagecheck check" shows where it is not.',
    );
  const shared = new Set(baseline.shared);
  const stoppers = valid.filter((message) => !shared.has(message));
  const firstOfKind = new Map(
    stoppers.toReversed().map((message) => [message.hazard ?? message.origin, message]),
  );
  const alone = [...new Set([...stoppers.slice(0, 1), ...spread([...firstOfKind.values()], TRIED_ALONE)])];
  const { contract } = newer;
  const generated =
    isWindowed(contract) && both.mayGenerate
      ? (await aggregates()).comparisonStreams(contract, newer.runner.seed)
      : [];
  const timed = stream.filter(
    (message) => shared.has(message as JsonMessage) || isControl(contract, message.value),
  );
  const differences = new Differences(rivalsOf(both, baseline));
  const hasControls = isWindowed(contract) && timed.length > shared.size;
  for (const batch of [...generated, ...(hasControls ? [timed] : []), baseline.shared])
    await differences.lookIn(batch);
  await differences.lookInEach(
    alone.map((message) => [message]),
    isWindowed(contract) ? [] : baseline.shared.slice(0, 1),
  );
  // The whole batch, too: one of the two may stop on it, and on no message alone.
  if (differences.faults.length === 0 && stoppers.length > 0) await differences.lookIn(valid);
  const { faults } = differences;

  const run = await older.run(baseline.shared);
  const outputs = [...messagesOf(run, 'received'), ...emittedBy(run)];
  const untried = stoppers.length - alone.length;
  const notes = [
    older.noise.places.length > 0 &&
      `Two runs of the old one differ at ${older.noise.places.map(formatPointer).join(', ')}, so only the types were compared there.`,
    isBundling(contract) &&
      'A count trigger may fire after more than its count, so only the panes that are of a whole window were compared. The others were held to the contract.',
    untried > 0 &&
      faults.length === 0 &&
      `Both stop on some messages, which kept ${counted(untried, 'message')} from being compared.`,
  ];
  const whyEmpty =
    outputs.length === 0
      ? 'Nothing ever came out of either, so their agreeing proves nothing.\n  Check the commands, or add --traffic that they let through.'
      : undefined;
  return {
    cases: baseline.shared.length + alone.length + generated.flat().length,
    faults,
    unknown: whyEmpty,
    note: noteOf(notes, '\n'),
  };
}

async function onBadLines(both: Implementations, { valid, invalid }: Traffic): Promise<Verdict> {
  if (invalid.length === 0) return skipped('no bad line was sent');
  const baseline = await sharedBaselineOf(both, valid);
  const rivals = rivalsOf(both, baseline, [], [['on', 'input that breaks the contract']]);
  const differences = new Differences(rivals);
  const good = spread(distinct(withoutLongMessages(baseline.shared)), invalid.length + 1);
  const among = (lines: Message[]): Message[] => [
    ...good.slice(0, 1),
    ...lines.flatMap((line, at) => [line, ...good.slice(at + 1, at + 2)]),
  ];
  const lines = distinct(invalid);
  const batch = among(lines);
  const [onGood, onBatch] = await differences.glanceAt([good, batch]);
  const differsOn = async (messages: Message[]): Promise<boolean> =>
    (await rivals.experiment(messages)).findings.length > 0;
  // A difference that runs side by side show is believed if the baseline, which ran alone, has one too.
  const mayDiffer = onGood?.findings.length !== 0;
  if (mayDiffer && ((onGood && (await differsOn(baseline.shared))) || (await differsOn(good))))
    return unknown('the two already differ on the valid messages around them');

  const { findings, isCutShort } = (!mayDiffer && onBatch) || (await rivals.experiment(batch));
  if (findings.length === 0 && !isCutShort) return { cases: lines.length, faults: [] };
  // Where one stops at a bad line, the others have yet to be tried.
  const isTraced =
    !isCutShort &&
    findings.every(({ isLead, suspects }) => !isLead && suspects.some((each) => lines.includes(each)));
  if (!isTraced) await differences.lookInEach(lines.map((line) => among([line])));
  if (differences.faults.length === 0 && findings.length > 0) await differences.lookIn(batch);
  return { cases: lines.length, faults: differences.faults };
}

async function onOutages(both: Implementations, { valid }: Traffic): Promise<Verdict> {
  const { older, newer } = both;
  const baseline = await sharedBaselineOf(both, valid);
  const attempts = newer.contract.errors?.attempts;
  let cases = 0;
  for (const service of newer.contract.services) {
    const probe = await probeService(older, service);
    const messages = await chooseMessages(older, probe, distinct(withoutLongMessages(baseline.shared)));
    if ((await rivalsOf(both, baseline).experiment(messages)).findings.length > 0)
      return unknown('the two already differ while the services are healthy');
    const except = [...probe.startUp, ...(await probeService(newer, service)).startUp];
    for (const count of messages.length === 0
      ? []
      : (['always', ...(attempts ? [attempts - 1, attempts] : OUTAGE_LENGTHS)] as const)) {
      const setting: Setting = [
        {
          do: 'fail',
          service: service.name,
          status: OUTAGE_STATUS,
          times: count,
          each: probe.isRepeatable,
          except,
        },
      ];
      const outage = `"${service.name}" fails ${count === 'always' ? 'for good' : `each request ${times(count)}`}`;
      cases += messages.length;
      const faults = await investigate(
        newer,
        rivalsOf(both, baseline, setting, [['while', outage]]).experiment,
        messages,
      );
      if (faults.length > 0) return { cases, faults };
    }
  }
  return cases > 0 ? { cases, faults: [] } : unknown('no message made the old one call a service');
}

function isBundling({ aggregation }: Contract): boolean {
  return aggregation !== undefined && !hasOnePane(aggregation);
}

function sharedBaselineOf(
  { older, newer, ignore }: Implementations,
  valid: JsonMessage[],
): Promise<SharedBaseline> {
  return newer.remember('shared baseline', [valid, ignore], async () => {
    const shared = await withoutStoppers(newer, await withoutStoppers(older, valid));
    // Two runs may group events into panes differently, and that must not be taken for noise in the results.
    if (isBundling(newer.contract)) return { shared, leeway: { ignore, noisy: newer.contract.volatile } };
    const first = await older.run(shared);
    const endedAt = Date.now();
    await newer.run(shared);
    await nextSecondAfter(endedAt);
    const again = await older.noise.probe(older.batch(shared));
    const noisy = older.noise.ignoredBy('equivalence');
    const isSteady = checkShapes(first, again, noisy).length === 0;
    return { shared, leeway: isSteady ? { ignore, noisy } : { ignore: [...ignore, ...noisy], noisy: [] } };
  });
}

function rivalsOf(
  { older, newer }: Implementations,
  { leeway }: SharedBaseline,
  setting: Setting = [],
  facts: Finding['facts'] = [],
): Rivals {
  const { contract } = newer;
  const judge: Rivals['judge'] = async (before, after) => {
    const found = isWindowed(contract)
      ? (await aggregates()).checkPaneDivergence(before, after, contract, leeway)
      : checkDivergence(before, after, contract, leeway);
    return {
      // The log worth quoting is that of the one that failed.
      history: badEnding(before) && !badEnding(after) ? before : after,
      findings: found.map((finding) => ({ ...finding, facts: [...facts, ...finding.facts] })),
      isCutShort: [before, after].some(badEnding),
    };
  };
  const experiment: Rivals['experiment'] = async (messages) =>
    judge(
      await older.hurriedIf(newer.isHurried, () => older.run(messages, setting)),
      await newer.run(messages, setting),
    );
  return { older, newer, judge, experiment };
}
