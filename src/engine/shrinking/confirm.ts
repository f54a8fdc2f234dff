import type { Fault } from '../../core/fault.ts';
import { isSameFailure } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { Observation } from './shrink.ts';
import { faultOf } from './shrink.ts';

/** For a failure whose script is already minimal: runs it once more in a fresh process, without shrinking. */
export async function confirm(
  messages: Message[],
  { findings: [finding], history }: Observation,
  runAgain: () => Promise<Pick<Observation, 'findings'>>,
): Promise<Fault[]> {
  if (!finding) return [];
  const hasRecurred = (await runAgain()).findings.some((each) => isSameFailure(each, finding));
  return [faultOf({ messages, finding, history }, hasRecurred ? 'confirmed' : 'once', 2)];
}
