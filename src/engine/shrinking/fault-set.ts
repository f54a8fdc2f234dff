import { during } from '../../core/activity.ts';
import { type Fault, inputOf } from '../../core/fault.ts';
import { type Finding, faultKey, isSameFailure } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { type History, messagesOf } from '../../core/script/history.ts';
import type { Session } from '../session.ts';
import { findTrigger } from '../triggers/find-trigger.ts';
import { followLead } from './follow-lead.ts';
import { inOneProcess, isWorthLookingAhead, lookAhead, type SharedExperiment } from './look-ahead.ts';
import {
  announceConfirmed,
  type Evidence,
  type Experiment,
  faultOf,
  type Observation,
  shrinkUnannounced,
} from './shrink.ts';

export const MOST_FAULTS_PER_LAW = 6;
const MOST_LEADS = 12;

/** The distinct faults that one kind of experiment has shown. Each is shrunk once. */
export class FaultSet {
  /** Adds to a shrunk fault what only the owner of this set knows, before the fault is announced. */
  annotate: (fault: Fault) => Fault = (fault) => fault;
  private readonly byKey = new Map<string, Fault>();
  private readonly followed = new Set<string>();
  private shared?: () => SharedExperiment | undefined;

  constructor(
    private readonly session: Session,
    private readonly experiment: Experiment,
  ) {}

  get faults(): Fault[] {
    return [...this.byKey.values()];
  }

  /** Says that the experiment is `judge` on one run, so that a slow stage can try many messages in one process. */
  lookAheadWith(judge: (history: History) => Finding[], baseline: History): void {
    this.shared = () => {
      const { startMs } = this.session.runner;
      const runAll = isWorthLookingAhead(startMs, 1) && inOneProcess(this.session, baseline);
      if (!runAll) return undefined;
      const answer = async (messages: Message[]) =>
        (await runAll(messages)).map((history) => history && { history, findings: judge(history) });
      return { startMs, answer, dependsOnPairing: true };
    };
  }

  knows(finding: Finding): boolean {
    return this.byKey.has(faultKey(finding));
  }

  async add(seen: Evidence): Promise<void> {
    const { law, isLead } = seen.finding;
    const others = this.faults.filter((fault) => fault.law === law).length;
    if (this.knows(seen.finding) || others >= MOST_FAULTS_PER_LAW) return;
    if (isLead) {
      const lead = faultKey(seen.finding);
      if (this.followed.has(lead) || (others > 0 && this.followed.size >= MOST_LEADS)) return;
      this.followed.add(lead);
    }
    const evidence = await followLead(this.session, this.experiment, seen);
    // An unconfirmed lead may be just another symptom of a known fault.
    if (this.knows(evidence.finding) || (evidence.finding.isLead && others > 0)) return;
    const announce = (confirmed: Evidence): void => announceConfirmed(this.session, confirmed);
    const hasShownAlone = evidence.messages.length === 1 && messagesOf(evidence.history, 'sent').length === 1;
    if (hasShownAlone) announce(evidence);
    const fault = await during('search', `shrinking a fault under ${evidence.finding.law}`, async () => {
      const informed = (await this.lookAhead(this.shared?.(), [evidence])).get(evidence);
      const ahead = informed && (await this.explainAhead(informed, evidence));
      return ahead ?? this.explain(this.experiment, evidence, announce);
    });
    this.keep(evidence, fault);
  }

  /** Shrinks several faults, each of one message, in the same shared runs. Those that do not fail alone are left out. */
  async addTogether(shared: SharedExperiment, seen: Evidence[]): Promise<void> {
    await during('search', 'shrinking', async () => {
      for (const [evidence, informed] of await this.lookAhead(shared, seen)) {
        const fault = await this.explainAhead(informed, evidence);
        if (fault) this.keep(evidence, fault);
      }
    });
  }

  private keep(evidence: Evidence, fault: Fault): void {
    this.byKey.set(faultKey(evidence.finding), fault);
    this.session.onFault?.(this.annotate(fault), true);
  }

  private async explain(
    experiment: Experiment,
    evidence: Evidence,
    onRecurrence?: (evidence: Evidence) => void,
  ): Promise<Fault> {
    const { fault } = await shrinkUnannounced(this.session, experiment, evidence, undefined, onRecurrence);
    if (this.session.triggerSearch) fault.trigger = await findTrigger(this.session, experiment, fault);
    return fault;
  }

  private async lookAhead(
    shared: SharedExperiment | undefined,
    seen: Evidence[],
  ): Promise<Map<Evidence, Experiment>> {
    if (!shared) return new Map();
    const spentMs = this.session.shrinkingMs;
    return lookAhead(this.experiment, shared, seen, (each, evidence) =>
      // A rehearsal takes nothing from the time for shrinking.
      this.explain(each, evidence).finally(() => (this.session.shrinkingMs = spentMs)),
    );
  }

  /** Shrinks on answers from shared runs, and keeps the result only if it also fails alone. */
  private async explainAhead(informed: Experiment, evidence: Evidence): Promise<Fault | undefined> {
    const fault = await this.explain(informed, evidence);
    const messages = inputOf(fault);
    const { findings, history } = await this.experiment(messages);
    const finding = findings.find((each) => isSameFailure(each, evidence.finding));
    return finding && { ...fault, ...faultOf({ messages, finding, history }, fault.extent, fault.tried) };
  }

  async addAll(messages: Message[], { findings, history }: Observation): Promise<void> {
    for (const finding of findings) await this.add({ messages, finding, history });
  }

  alsoSeen(finding: Finding, where: string | undefined): void {
    const fault = this.byKey.get(faultKey(finding));
    if (!fault || !where || fault.alsoSeen.includes(where) || fault.facts.some(([, text]) => text === where))
      return;
    fault.alsoSeen.push(where);
  }
}
