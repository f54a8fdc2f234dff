import type { Message } from '../json/message.ts';
import { canonical } from '../json/stringify.ts';
import { pair } from '../outcomes/pair.ts';
import { badEnding, messagesOf } from '../script/history.ts';
import type { Lab } from './lab.ts';

/** Puts several batches through one stage, in one process where its outputs can be traced to their inputs. */
export async function applyStage(lab: Lab, batches: Message[][]): Promise<Message[][]> {
  const keyOf = ({ value, bytes }: Message): string =>
    value === undefined ? bytes.toString('latin1') : canonical(value, 'exact');
  const keys = batches.map((batch) => batch.map(keyOf));
  if (!lab.contract.stateful && batches.length > 1) {
    const all = new Map(
      batches.flatMap((batch, at) =>
        batch.map((message, index) => [keys[at]?.[index] as string, message] as const),
      ),
    );
    const history = await lab.afresh(lab.batch([...all.values()]));
    const { outcomes, strays } = pair(history, lab.contract);
    if (!badEnding(history) && strays.length === 0 && outcomes.length === all.size) {
      const yields = new Map([...all.keys()].map((key, index) => [key, outcomes[index]?.outputs ?? []]));
      return keys.map((batch) => batch.flatMap((key) => yields.get(key) ?? []));
    }
  }
  const results: Message[][] = [];
  for (const batch of batches) results.push(messagesOf(await lab.afresh(lab.batch(batch)), 'received'));
  return results;
}
