// Why a message that a scenario expects may not have come.
import type { Fact, Finding } from '../../../core/finding.ts';
import { eventsOf, type History } from '../../../core/script/history.ts';
import { howItFailed } from '../calls/outage.ts';
import { listed } from './expectation.ts';

/** Adds the run's error records and its last failed call to a finding that messages are missing. */
export function explainShortfall(finding: Finding, history: History): Finding {
  // Like the log, an error record may quote a redacted value in a form that cannot be recognised.
  if (finding.law !== 'expectation' || finding.kind !== 'missing' || history.isLogPrivate) return finding;
  const records = eventsOf(history, 'stored').map(({ record }) => record);
  return { ...finding, facts: [...finding.facts, ...listed('stored', records), ...lastFailedCall(history)] };
}

function lastFailedCall(history: History): Fact[] {
  const call = eventsOf(history, 'requested').findLast(({ failed }) => failed);
  if (call?.status === undefined) return [];
  const { service, method, target, status } = call;
  return [['call', `"${service}" failed ${method} ${target}${howItFailed(status)}`]];
}
