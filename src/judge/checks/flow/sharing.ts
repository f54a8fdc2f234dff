import type { Contract } from '../../../contract/contract.ts';
import type { Message } from '../../../core/message.ts';
import { eventsOf, type History, withRepeats } from '../../../core/script/history.ts';
import { pair } from '../../pairing/pair.ts';

/** The rounds, from 1, in which the one copy that was not frozen gave no output. */
export function idleRounds({ events }: History): number[] {
  const rounds: boolean[] = [];
  let isFrozen = false;
  for (const event of events) {
    if (event.type === 'received' && isFrozen) rounds[rounds.length - 1] = true;
    if (event.type !== 'signalled') continue;
    if (event.signal === 'SIGSTOP' && !isFrozen) rounds.push(false);
    isFrozen = event.signal === 'SIGSTOP';
  }
  return rounds.flatMap((hasWorked, index) => (hasWorked ? [] : [index + 1]));
}

/** How many of a run's outputs came from these messages. Identical inputs get equal shares. */
export function countOutputsOf(messages: Message[], history: History, contract: Contract): number {
  return pair(history, contract).outcomes.reduce((sum, { inputs, outputs }) => {
    const part = inputs.filter((input) => messages.includes(input)).length / inputs.length;
    return sum + Math.floor(outputs.length * part);
  }, 0);
}

/** Whether one of the messages waited so long for its first output that a broker might have redelivered it. */
export function wereKeptWaiting(
  messages: Message[],
  run: History,
  contract: Contract,
  limitMs: number,
): boolean {
  const history = withRepeats(run);
  const passed = [...eventsOf(history, 'sent'), ...eventsOf(history, 'received')];
  const timeOf = (message: Message | undefined): number =>
    passed.find((each) => each.message === message)?.at ?? 0;
  return (
    limitMs > 0 &&
    pair(history, contract).outcomes.some(
      ({ inputs: [input], outputs }) =>
        messages.includes(input) && timeOf(outputs[0]) - timeOf(input) >= limitMs,
    )
  );
}
