import type { Subject } from '../../contract/subject.ts';
import type { Fault } from '../../core/fault.ts';
import { type Finding, faultKey } from '../../core/finding.ts';
import { type History, perHistory } from '../../core/script/history.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { pair } from '../../judge/pairing/pair.ts';

/** The faults found in the baseline run, so that later laws do not report them again. */
export class KnownFaults {
  private readonly keys = new Set<string>();

  constructor(private readonly subject: Subject) {}

  learn(faults: Fault[]): void {
    for (const fault of faults) if (canDistortCounts(fault)) this.keys.add(faultKey(fault));
  }

  /** Whether a known fault changes how much comes out of any of these runs of valid messages. */
  distortsCounts(...runs: History[]): boolean {
    return (
      this.keys.size > 0 &&
      runs.some((run) => judgeRun(run, this.subject).some((finding) => this.isCause(finding, run)))
    );
  }

  /** The run without output lines that are not JSON, if the baseline has already reported such lines. */
  withoutNonJson(history: History): History {
    return this.keys.has('conforms not-json') ? withoutGarbage(history, undefined) : history;
  }

  /** An output that only breaks the schema changes no count, unless it cannot be paired with an input. */
  private isCause(finding: Finding, run: History): boolean {
    return (
      this.keys.has(faultKey(finding)) &&
      (finding.law !== 'conforms' || pair(run, this.subject.contract).strays.length > 0)
    );
  }
}

function canDistortCounts({ law, kind }: Fault): boolean {
  return law === 'no-duplicates' || law === 'conforms' || (law === 'no-loss' && kind !== 'kept');
}

const withoutGarbage = perHistory(
  (history: History, _: undefined): History => ({
    ...history,
    events: history.events.filter((event) => event.type !== 'received' || event.message.value !== undefined),
  }),
);
