import { parseDuration } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import { during } from '../core/activity.ts';
import { memo } from '../core/json/memo.ts';
import type { Places } from '../core/json/places.ts';
import type { JsonMessage } from '../core/message.ts';
import { announceFaults } from '../engine/announcements.ts';
import { refuseEmptyPromises } from '../engine/applicability.ts';
import type { Judgement } from '../engine/check-laws.ts';
import { checkLaws } from '../engine/check-laws.ts';
import type { Examiner } from '../engine/judge-law.ts';
import type { Law } from '../engine/law.ts';
import { Runner } from '../engine/running/runner.ts';
import { search } from '../engine/search/search.ts';
import { Session } from '../engine/session.ts';
import { lawId } from '../report/cucumber/law-shards.ts';
import type { RunScope } from '../report/cucumber/run-summary.ts';
import type { Casting } from '../report/gherkin/law-feature.ts';
import { hideInRecord, hideInText } from '../report/hide-secrets.ts';
import { joinReplays, joinSomeReplays } from '../report/join-replays.ts';
import type { ReportedLaw } from '../report/law-results.ts';
import { subjectRecord } from '../report/record.ts';
import type { ScenarioResult } from '../report/results.ts';
import { unlessLeaving } from '../rig/platform/exit-hooks.ts';
import { stopResources } from '../rig/resources/live-resource.ts';
import { dictionaryOf } from '../tools/dictionary/dictionary.ts';
import { sessionStrength } from '../tools/strength/session-strength.ts';
import { checkerWithAccepted } from './accepted-findings.ts';
import { lawReporter } from './law-reporter.ts';
import { openReports } from './reports.ts';
import type { RunOptions } from './run-options.ts';
import { asksPerson, sharedWords } from './run-options.ts';
import type { Target } from './targets.ts';

export interface LawTarget extends Target {
  laws: Law[];
  /** Those of the laws that this shard reports on. Default: all. */
  own?: Law[];
}

/** What `check`, `compare` and `replay` each ask of the engine. */
export interface LawRun {
  root: string;
  seed: number;
  targets: LawTarget[];
  /** What all the shards have to do between them. */
  whole?: { targets: LawTarget[]; traffic?: string[] };
  /** For `check --for`: how long to search. The targets share the time. */
  searchMs?: number;
  /** The old implementation, which `compare` compares the targets with. */
  predecessor?: { subject: Subject; ignore: Places };
  /**
   * For `replay`, one for each file. Default: each law is sent the messages that it asks for. A replay proves less
   * than that, so its results are not saved for `docs`.
   */
  passes?: Examiner[];
  /** What the reports say was sent, where that is not what the law asks for. */
  sends?: Casting['sends'];
  /** Only `check` ranks its findings, offers remedies, and knows of accepted findings. */
  check?: { isRecording: boolean; foldsExtremes: boolean };
  /** The command that repeats a failure. `shared` is the options that all runs have. */
  repeat(target: Target, law: string, shared: string[]): string[];
}

export async function runLaws(run: LawRun, options: RunOptions): Promise<number> {
  const { root, seed, targets, predecessor } = run;
  for (const { subject, laws } of targets) refuseEmptyPromises(subject, laws);
  const timeoutMs = options.timeout === undefined ? undefined : parseDuration(options.timeout);
  const dictionaryFor = memo(({ stages }: Subject) =>
    dictionaryOf(root, [...stages, ...(predecessor?.subject.stages ?? [])]),
  );
  const sessionFor = (subject: Subject, ofRun = seed, mutants: JsonMessage[] = []): Session =>
    Object.assign(new Session(new Runner(subject, ofRun, timeoutMs)), {
      mutants,
      dictionary: dictionaryFor(subject),
    });
  const endsAt = performance.now() + (run.searchMs ?? 0);
  const checker = run.check && checkerWithAccepted({ ...run.check, root, sessionFor });
  const reports = openReports(options, {
    root,
    seed,
    foldsExtremes: run.check?.foldsExtremes,
    scope: scopeOf(run, options),
    savesResults: !run.passes && !asksPerson(options),
    repeat: ({ law }) => law?.repeat ?? '',
  });
  const total = targets.reduce((sum, { laws, own = laws }) => sum + own.length, 0);
  let done = 0;
  const add = ([law, parts]: ReportedLaw): void => reports.addLaw(law, parts, Math.min(++done, total), total);

  const reporterFor = memo((target: LawTarget) =>
    lawReporter(target, run, (ofRun) => sharedWords(options, ofRun)),
  );

  function judge(target: LawTarget, session: Session, examine?: Examiner): AsyncIterable<Judgement> {
    const { laws, own = laws } = target;
    announceFaults(session, laws, own, (announcement) =>
      reports.announce(...reporterFor(target).announced(announcement, session), announcement.isShrunk),
    );
    return checker?.(session, laws, own) ?? checkLaws(session, laws, examine);
  }

  async function onOwnTraffic(target: LawTarget, targetsLeft: number): Promise<void> {
    const searched =
      run.searchMs === undefined
        ? undefined
        : await search({
            seed,
            deadline: performance.now() + (endsAt - performance.now()) / targetsLeft,
            sessionFor: (ofRound, mutants) => sessionFor(target.subject, ofRound, mutants),
            judge: (session) => judge(target, session),
            tell: (news) => console.error(news),
          });
    const session = searched?.session ?? sessionFor(target.subject);
    session.predecessor = predecessor && {
      session: sessionFor(predecessor.subject),
      ignore: predecessor.ignore,
    };
    const judged = new Map<Judgement, ScenarioResult[]>();
    for await (const judgement of searched?.judgements ?? judge(target, session)) {
      await unlessLeaving();
      const result = await reporterFor(target).judged(judgement, session);
      add(result);
      judged.set(judgement, result[1]);
    }
    if (!predecessor) await addStrength(judged);
  }

  async function onReplays(target: LawTarget, passes: Examiner[]): Promise<void> {
    const results: ReportedLaw[] = [];
    for (const pass of passes) {
      const session = sessionFor(target.subject);
      for await (const judgement of judge(target, session, pass)) {
        await unlessLeaving();
        const [law, parts] = await reporterFor(target).judged(judgement, session);
        results.push([law, parts]);
        // The law's result waits for the other files. Its faults need not.
        for (const fault of passes.length > 1 ? law.faults : [])
          reports.announce(parts[0] as ScenarioResult, fault, true);
      }
    }
    const join = (options.shard?.total ?? 1) > 1 ? joinSomeReplays : joinReplays;
    for (const result of results.some(([{ tally }]) => tally) ? join(results) : results) add(result);
  }

  for (const [index, target] of targets.entries())
    await during('subject', `"${target.subject.name}"`, () =>
      run.passes ? onReplays(target, run.passes) : onOwnTraffic(target, targets.length - index),
    );
  await stopResources().catch((error) => reports.results.errors.push(error.message));
  return reports.close();
}

function scopeOf({ whole, seed, check }: LawRun, { shard, stage = [] }: RunOptions): RunScope | undefined {
  if (!shard || !whole) return undefined;
  const { targets, traffic } = whole;
  return {
    command: traffic ? 'replay' : 'check',
    shard,
    selection: targets.flatMap(({ word, laws }) =>
      laws.map(({ name }) => lawId({ target: word, law: name })),
    ),
    inputs: [...targets.map(({ subject }) => hideInText(subjectRecord(subject).how)), ...(traffic ?? [])],
    swaps: stage.toSorted(),
    seed,
    foldsExtremes: check?.foldsExtremes,
  };
}

/** Strength is reported and saved with the result of the law whose runs it was measured on. */
async function addStrength(judged: Map<Judgement, ScenarioResult[]>): Promise<void> {
  const [{ session } = {}] = judged.keys();
  if (!session) return;
  const measured = await sessionStrength(session, [...judged.keys()]);
  const [result] = (measured && judged.get(measured.judgement)) ?? [];
  if (result) result.strength = hideInRecord({ strength: measured?.fields }, session.contract).strength;
}
