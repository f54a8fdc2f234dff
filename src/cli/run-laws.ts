import { parseDuration, shellWords } from '../contract/stage.ts';
import type { Subject } from '../contract/subject.ts';
import { beginActivity } from '../core/activity.ts';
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
import type { Casting } from '../report/gherkin/law-feature.ts';
import { hideInRecord } from '../report/hide-secrets.ts';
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

/** What `check`, `compare` and `replay` each ask of the engine. */
export interface LawRun {
  root: string;
  seed: number;
  targets: (Target & { laws: Law[] })[];
  /** For `check --for`: how long to search. The targets share the time. */
  searchMs?: number;
  /** The old implementation, which `compare` compares the targets with. */
  predecessor?: { subject: Subject; ignore: Places };
  /** Default: each law is sent the messages that it asks for. */
  examine?: Examiner;
  /** What the reports say was sent, where that is not what the law asks for. */
  sends?: Casting['sends'];
  /** A replay judges a law on one file, which proves less than `check` does, so its results are not saved for `docs`. */
  isReplay?: boolean;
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
  const { examine } = run;
  const endsAt = performance.now() + (run.searchMs ?? 0);
  const checker = run.check && checkerWithAccepted({ ...run.check, root, examine, sessionFor });
  const reports = openReports(options, {
    root,
    seed,
    foldsExtremes: run.check?.foldsExtremes,
    savesResults: !run.isReplay && !asksPerson(options),
    repeat: ({ law }) => law?.repeat ?? '',
  });
  const total = targets.reduce((sum, { laws }) => sum + laws.length, 0);
  let done = 0;

  for (const [index, target] of targets.entries()) {
    const endActivity = beginActivity('subject', target.subject.name);
    const reporter = lawReporter(target, run, (law, ofRun) =>
      shellWords(run.repeat(target, law, sharedWords(options, ofRun))),
    );
    const judge = (session: Session) => {
      announceFaults(session, target.laws, (announcement) =>
        reports.announce(...reporter.announced(announcement, session), announcement.isShrunk),
      );
      return checker?.(session, target.laws) ?? checkLaws(session, target.laws, examine);
    };
    const searched =
      run.searchMs === undefined
        ? undefined
        : await search({
            seed,
            deadline: performance.now() + (endsAt - performance.now()) / (targets.length - index),
            sessionFor: (ofRound, mutants) => sessionFor(target.subject, ofRound, mutants),
            judge,
            tell: (news) => console.error(news),
          });
    const session = searched?.session ?? sessionFor(target.subject);
    session.predecessor = predecessor && {
      session: sessionFor(predecessor.subject),
      ignore: predecessor.ignore,
    };
    const judged = new Map<Judgement, ScenarioResult[]>();
    for await (const judgement of searched?.judgements ?? judge(session)) {
      await unlessLeaving();
      const [law, parts] = await reporter.judged(judgement, session);
      reports.addLaw(law, parts, ++done, total);
      judged.set(judgement, parts);
    }
    if (!run.isReplay && !predecessor) await addStrength(judged);
    endActivity();
  }
  await stopResources().catch((error) => reports.results.errors.push(error.message));
  return reports.close();
}

/** Strength is reported and saved with the result of the law whose runs it was measured on. */
async function addStrength(judged: Map<Judgement, ScenarioResult[]>): Promise<void> {
  const [{ session } = {}] = judged.keys();
  if (!session) return;
  const measured = await sessionStrength(session, [...judged.keys()]);
  const [result] = (measured && judged.get(measured.judgement)) ?? [];
  if (result) result.strength = hideInRecord({ strength: measured?.fields }, session.contract).strength;
}
