import { canonical } from '../../core/json/stringify.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, messagesOf } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import { pair } from '../../judge/pairing/pair.ts';

/** Puts several batches through one stage, in one process where its outputs can be traced to their inputs. */
export async function applyStage(session: Session, batches: Message[][]): Promise<Message[][]> {
  const keyOf = ({ value, bytes }: Message): string =>
    value === undefined ? bytes.toString('latin1') : canonical(value, 'exact');
  const keys = batches.map((batch) => batch.map(keyOf));
  if (!session.contract.stateful && batches.length > 1) {
    const all = new Map(
      batches.flatMap((batch, at) =>
        batch.map((message, index) => [keys[at]?.[index] as string, message] as const),
      ),
    );
    const history = await session.afresh(session.batch([...all.values()]));
    const { outcomes, strays } = pair(history, session.contract);
    if (!badEnding(history) && strays.length === 0 && outcomes.length === all.size) {
      const yields = new Map([...all.keys()].map((key, index) => [key, outcomes[index]?.outputs ?? []]));
      return keys.map((batch) => batch.flatMap((key) => yields.get(key) ?? []));
    }
  }
  const results: Message[][] = [];
  for (const batch of batches)
    results.push(messagesOf(await session.afresh(session.batch(batch)), 'received'));
  return results;
}
