import { whyUnjoined } from '../../contract/inputs/join.ts';
import type { Subject } from '../../contract/subject.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { JsonMessage } from '../../core/message.ts';
import { emittedBy, eventsOf, messagesOf } from '../../core/script/history.ts';
import { wasWritten } from '../../judge/checks/passthrough.ts';
import { pair } from '../../judge/pairing/pair.ts';
import type { Session } from '../session.ts';
import { baselineOf } from './baseline.ts';

/** Why it would prove nothing if every law held on these messages. */
export async function whyVacuous(session: Session, valid: JsonMessage[]): Promise<string | undefined> {
  const { contract, subject } = session;
  if (valid.length === 0)
    return `There is no valid message to send to "${subject.name}".\n  Add real ones under "examples" in the contract.`;
  const { history } = await baselineOf(session, valid);
  const refused = eventsOf(history, 'requested').find(({ failed }) => failed);
  if (refused) {
    const call = `${refused.method} ${refused.target.slice(0, 200)}`;
    return `"${subject.name}" called "${refused.service}" with ${call}, which the contract has no answer for.\n  Add the route, or a "response" for the whole service.`;
  }
  const { outcomes, strays } = pair(history, contract);
  return whyNothingShown(
    subject,
    messagesOf(history, 'received').length + (subject.pipeline?.graph ? emittedBy(history).length : 0) > 0,
    strays.length > 0 || outcomes.some(wasWritten),
  );
}

/** With more invalid lines than this for each valid one, a pass says little about the stage. */
const MOST_REFUSED_PER_JUDGED = 9;

export function whyTooFewValid(judged: number, refused: number): string | undefined {
  if (judged > 0 && refused <= MOST_REFUSED_PER_JUDGED * judged) return undefined;
  return `The traffic holds ${judged === 0 ? 'no' : 'hardly a'} valid message.\n  Check the file, and the input schema.`;
}

export function whyNothingShown(
  { name, contract }: Subject,
  hasOutput: boolean,
  hasWritten: boolean,
): string | undefined {
  const unjoined = whyUnjoined(contract);
  if (!hasOutput && unjoined !== undefined) return `Nothing ever came out of "${name}", and ${unjoined}`;
  if (!hasOutput)
    return `Nothing ever came out of "${name}", so a pass would prove nothing.\n  Give it messages that it lets through.`;
  if (contract.writes.length === 0 || hasWritten) return undefined;
  const writes = contract.writes.map((place) => formatPointer(place) || '""').join(', ');
  return `"${name}" never changed anything under "writes" (${writes}), so a pass would prove nothing.\n  Check the command, or give it messages that it has work for.`;
}
