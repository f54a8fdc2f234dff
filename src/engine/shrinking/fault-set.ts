import type { Fault } from '../../core/fault.ts';
import { type Finding, faultKey } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { Session } from '../session.ts';
import { findTrigger } from '../triggers/find-trigger.ts';
import { followLead } from './follow-lead.ts';
import { type Evidence, type Experiment, type Observation, shrink } from './shrink.ts';

const MOST_FAULTS_PER_LAW = 6;
const MOST_LEADS = 12;

/** The distinct faults that one kind of experiment has shown. Each is shrunk once. */
export class FaultSet {
  private readonly byKey = new Map<string, Fault>();
  private readonly followed = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly experiment: Experiment,
  ) {}

  get faults(): Fault[] {
    return [...this.byKey.values()];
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
    const { fault } = await shrink(this.session, this.experiment, evidence);
    if (this.session.triggerSearch) fault.trigger = await findTrigger(this.session, this.experiment, fault);
    this.byKey.set(faultKey(evidence.finding), fault);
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
