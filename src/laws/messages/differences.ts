// Finds and shrinks the differences between two implementations, in as few starts as it can. Shared and overlapping
// runs only guide the search: a difference is reported from two runs that each had the machine to themselves.

import pLimit from 'p-limit';
import { hasPerson } from '../../contract/person.ts';
import type { Fault } from '../../core/fault.ts';
import { type Finding, faultKey } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { type History, messagesOf, wasHalted } from '../../core/script/history.ts';
import { MOST_AT_ONCE, mayOverlap } from '../../engine/early/early-runs.ts';
import { distinct, spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { FaultSet, MOST_FAULTS_PER_LAW } from '../../engine/shrinking/fault-set.ts';
import {
  inOneProcess,
  isWorthLookingAhead,
  type SharedExperiment,
} from '../../engine/shrinking/look-ahead.ts';
import type { Evidence, Observation } from '../../engine/shrinking/shrink.ts';

/** What a run of each implementation showed. */
export interface Divergence extends Observation {
  /** One of the two stopped, so the later messages were not compared. */
  isCutShort: boolean;
}

export interface Rivals {
  older: Session;
  newer: Session;
  judge(before: History, after: History): Promise<Divergence>;
  /** Runs one and then the other. */
  experiment(messages: Message[]): Promise<Divergence>;
}

const MOST_SUSPECTS = 200;
const BATCHES_PER_WAVE = 6;

export class Differences {
  private readonly faultSet: FaultSet;
  private hasHung = false;

  constructor(private readonly rivals: Rivals) {
    this.faultSet = new FaultSet(rivals.newer, rivals.experiment);
  }

  get faults(): Fault[] {
    return this.faultSet.faults;
  }

  /** Runs a batch on both, and shrinks each new difference. */
  async lookIn(messages: Message[]): Promise<void> {
    const { newer, experiment } = this.rivals;
    const seen = await newer.hurriedIf(this.hasHung, () => experiment(messages));
    this.hasHung ||= wasHalted(seen.history);
    const findings = seen.isCutShort ? seen.findings : await this.shrinkTogether(messages, seen);
    await this.faultSet.addAll(messages, { ...seen, findings });
  }

  /** The same for many small batches. `lead` goes before each in a first look, to show that both stages did start. */
  async lookInEach(batches: Message[][], lead: Message[] = []): Promise<void> {
    const waves = Math.ceil(batches.length / BATCHES_PER_WAVE);
    for (let turn = 0; turn < waves; turn++) {
      const wave = batches.filter((_, at) => at % waves === turn);
      const known = this.faults.length;
      const glimpses = await this.glanceAt(wave.map((batch) => [...lead, ...batch]));
      for (const [at, batch] of wave.entries())
        if (!glimpses[at]?.findings.every((finding) => this.faultSet.knows(finding)))
          await this.lookIn(batch);
      // The verdict is settled, and the list of differences has stopped growing.
      if (known > 0 && this.faults.length === known) return;
    }
  }

  /** Runs the batches on both, side by side. Gives nothing where that is not allowed, or did not go well. */
  async glanceAt(batches: Message[][]): Promise<(Divergence | undefined)[]> {
    const { older, newer, judge } = this.rivals;
    if (!this.mayOverlap) return [];
    const limit = pLimit(MOST_AT_ONCE);
    const glimpses = Promise.all(
      batches.map(async (batch) => {
        const [before, after] = await Promise.all(
          [older, newer].map((session) => limit(() => session.runner.runEarly(session.batch(batch), true))),
        );
        for (const caveat of after?.caveats ?? []) newer.runner.caveats.add(caveat);
        // Two stages that quietly gave way to another copy would agree.
        const hasAnswered = before && messagesOf(before, 'received').length > 0;
        return hasAnswered && after ? judge(before, after) : undefined;
      }),
    );
    for (const { runner } of [older, newer]) runner.holdBackOtherRuns(glimpses);
    await Promise.all([older.runner.idle(), newer.runner.idle()]);
    return glimpses;
  }

  private get mayOverlap(): boolean {
    return [this.rivals.older, this.rivals.newer].every(
      ({ subject }) => mayOverlap(subject) && !hasPerson(subject),
    );
  }

  /** Shrinks the differences that one message shows, and returns the findings that are still unexplained. */
  private async shrinkTogether(messages: Message[], { findings, history }: Observation): Promise<Finding[]> {
    const fresh = findings.filter((finding) => !this.faultSet.knows(finding));
    const firsts = firstOfEachKind(fresh.flatMap((finding) => ofOneMessage(finding, history)));
    const shared = firsts.length > 0 && (await this.sharedExperiment(messages, firsts.length));
    if (!shared) return findings;

    // A lead rests on a guessed pairing. Sent singly, its messages show what really differs.
    const leads = firsts.filter(({ finding }) => finding.isLead);
    const others = fresh.flatMap(({ isLead, suspects }) => (isLead ? suspects.slice(0, 1) : []));
    const suspects = distinct([
      ...leads.flatMap(({ messages }) => messages).slice(0, MOST_SUSPECTS),
      ...spread(withoutLongMessages(others), MOST_SUSPECTS),
    ]);
    const answers = suspects.length > 0 ? await shared.answer(suspects) : [];
    const followed = suspects.flatMap((suspect, at): Evidence[] =>
      (answers[at]?.findings ?? []).map((finding) => ({
        messages: [suspect],
        finding: { ...finding, isLead: false },
        history: answers[at]?.history as History,
      })),
    );
    const certain = firstOfEachKind([...firsts.filter((each) => !leads.includes(each)), ...followed]);
    const room = MOST_FAULTS_PER_LAW - this.faults.length;
    await this.faultSet.addTogether(
      shared,
      certain.filter(({ finding }) => !this.faultSet.knows(finding)).slice(0, room),
    );
    const isExplained = ({ messages: [suspect] }: Evidence): boolean =>
      followed.some(
        ({ messages, finding }) =>
          suspect?.bytes.equals((messages[0] as Message).bytes) && this.faultSet.knows(finding),
      );
    const explained = new Set(leads.filter(isExplained).map(({ finding }) => faultKey(finding)));
    return findings.filter((finding) => !finding.isLead || !explained.has(faultKey(finding)));
  }

  /** One process of each implementation answers many messages. `batch` has been run on both. */
  private async sharedExperiment(batch: Message[], searches: number): Promise<SharedExperiment | undefined> {
    const { older, newer, judge } = this.rivals;
    const startMs = older.runner.startMs + newer.runner.startMs;
    if (!isWorthLookingAhead(startMs, searches) || hasPerson(newer.subject)) return undefined;
    const runOld = inOneProcess(older, await older.run(batch));
    const runNew = inOneProcess(newer, await newer.run(batch));
    if (!runOld || !runNew) return undefined;
    const answer: SharedExperiment['answer'] = async (messages) => {
      const [before, after] = this.mayOverlap
        ? await Promise.all([runOld(messages), runNew(messages)])
        : [await runOld(messages), await runNew(messages)];
      return Promise.all(before.map((run, at) => run && after[at] && judge(run, after[at])));
    };
    return { startMs, answer };
  }
}

function ofOneMessage(finding: Finding, history: History): Evidence[] {
  return finding.suspects.slice(0, 1).map((suspect) => ({ messages: [suspect], finding, history }));
}

function firstOfEachKind(seen: Evidence[]): Evidence[] {
  const byKey = new Map<string, Evidence>();
  for (const evidence of seen)
    if (!byKey.has(faultKey(evidence.finding))) byKey.set(faultKey(evidence.finding), evidence);
  return [...byKey.values()];
}
