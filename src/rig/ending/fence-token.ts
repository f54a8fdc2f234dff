import { messageFromBytes } from '../../core/message.ts';
import type { Fence } from './daemon-profile.ts';

/** How many trailing digits all the tokens of one stage share. */
export const TOKEN_TAIL = 6;

/** The fence with a token of its own for each round, or a stage that drops repeats would drop it. */
export function renewed(fence: Fence, round: number): Fence {
  if (round === 0) return fence;
  const head = 100 + ((Number(fence.token.slice(0, -TOKEN_TAIL)) - 100 + round) % 900);
  const token = head + fence.token.slice(-TOKEN_TAIL);
  const renew = (text: string): string => text.replaceAll(fence.token, token);
  const requests = fence.requests.map(renew);
  // Another request gets another answer, which may yield fewer outputs.
  const outputs = requests.some((key) => key.includes(token)) ? 1 : fence.outputs;
  const message = messageFromBytes(Buffer.from(renew(fence.message.bytes.toString())));
  return { ...fence, message, token, requests, outputs };
}
