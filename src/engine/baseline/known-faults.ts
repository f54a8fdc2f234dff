import type { Subject } from '../../contract/subject.ts';
import type { Fault } from '../../core/fault.ts';
import { type Finding, faultKey } from '../../core/finding.ts';
import { type History, perHistory } from '../../core/script/history.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { pair } from '../../judge/pairing/pair.ts';

/** What the survey has found already, so that the laws that come after it do not tell the same fault again. */
export class KnownFaults {
  private readonly keys = new Set<string>();

  constructor(private readonly subject: Subject) {}

  learn(faults: Fault[]): void {
    for (const fault of faults) if (upsetsCounts(fault)) this.keys.add(faultKey(fault));
  }

  /** Whether a known fault changes how much comes out of any of these runs of valid messages. */
  upsets(...runs: History[]): boolean {
    return (
      this.keys.size > 0 &&
      runs.some((run) => judgeRun(run, this.subject).some((finding) => this.isCause(finding, run)))
    );
  }

  /** A run without its lines that are not JSON, if the stage is known to write such. */
  tidied(history: History): History {
    return this.keys.has('conforms not-json') ? withoutGarbage(history, undefined) : history;
  }

  /** An output that merely does not fit changes no count, unless it belongs to no message. */
  private isCause(finding: Finding, run: History): boolean {
    return (
      this.keys.has(faultKey(finding)) &&
      (finding.law !== 'conforms' || pair(run, this.subject.contract).strays.length > 0)
    );
  }
}

function upsetsCounts({ law, kind }: Fault): boolean {
  return law === 'no-duplicates' || law === 'conforms' || (law === 'no-loss' && kind !== 'kept');
}

const withoutGarbage = perHistory(
  (history: History, _: undefined): History => ({
    ...history,
    events: history.events.filter((event) => event.type !== 'received' || event.message.value !== undefined),
  }),
);
