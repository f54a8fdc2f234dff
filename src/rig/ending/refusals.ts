import type { Halted } from '../../core/script/history.ts';
import type { PendingWork } from './pending-work.ts';

/** Tracks requests that a replying stage refused or never answered. Otherwise they would look filtered out. */
export class Refusals {
  /** The error of the first request that the stage broke off without being told to stop. */
  brokenOff?: string;
  private isAnyOverdue = false;
  private readonly failures: string[] = [];

  note(failure: string, isMissing: boolean | undefined, isStopping: boolean): void {
    if (!isMissing) this.failures.push(failure);
    else if (isStopping) this.isAnyOverdue = true;
    else this.brokenOff ??= failure;
  }

  /** `wasPatient` says whether the stage was given its full timeout. */
  verdict(pending: PendingWork, stored: number, wasPatient: () => boolean): Halted | undefined {
    const halt = (detail: string): Halted => ({ type: 'halted', why: 'refused', detail });
    if (this.brokenOff) return halt(`broke off a request (${this.brokenOff})`);
    if (this.isAnyOverdue && wasPatient()) return halt('never answered a request');
    // A stage may refuse after bad input or an outage. A refusal with an error record is judged by the record.
    if (this.failures.length <= stored || pending.hadTrouble) return undefined;
    return halt(`refused a valid message (${this.failures[0]})`);
  }
}
