import type { Halted } from '../../core/script/history.ts';
import type { PendingWork } from './pending-work.ts';

/** The messages that a stage with replies did not take. To a filter's contract alone they would pass for dropped. */
export class Refusals {
  /** Why the first reply that it broke off of its own accord never came. */
  brokenOff?: string;
  private isAnyOverdue = false;
  private readonly failures: string[] = [];

  note(failure: string, isMissing: boolean | undefined, isStopping: boolean): void {
    if (!isMissing) this.failures.push(failure);
    else if (isStopping) this.isAnyOverdue = true;
    else this.brokenOff ??= failure;
  }

  /** `wasPatient` tells whether the stage had all the time that it may take. */
  verdict(pending: PendingWork, stored: number, wasPatient: () => boolean): Halted | undefined {
    const halt = (detail: string): Halted => ({ type: 'halted', why: 'refused', detail });
    if (this.brokenOff) return halt(`broke off a request (${this.brokenOff})`);
    if (this.isAnyOverdue && wasPatient()) return halt('never answered a request');
    // Refusing is a way to deal with a bad line or an outage, and one that left a record is judged by that.
    if (this.failures.length <= stored || pending.hadTrouble) return undefined;
    return halt(`refused a valid message (${this.failures[0]})`);
  }
}
