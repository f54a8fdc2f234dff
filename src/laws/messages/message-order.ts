import { unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import { STATELESS, TRACEABLE_OR_WINDOWED } from '../conditions.ts';
import { EDGE_EVENTS, judgeWindows } from '../windows/events.ts';
import { earlyOrderRuns, judgeOrder } from './order-dependence.ts';

export const messageOrder = defineLaw({
  name: 'message-order',
  about: `
    What a message yields does not depend on what came before it, nor on the order of arrival. The messages are sent
    in reverse, scattered, repeated and split between processes; up to four messages are sent in every order. Five examples
    must also yield the same sent singly as in a batch: the four that are most unlike each other, and one that the seed picks.

    For an aggregate, any order of arrival within the lateness gives each window the same final result. Its events are
    those of \`windows\`: reversed, held up as long as they may be, and held up by lot.`,
  isWaivableAtPointer: true,
  applies: [TRACEABLE_OR_WINDOWED, STATELESS],
  title: 'Neighbours make no difference',
  sentence: 'every order of the messages gives the same result',
  earlyRuns: (session, { valid }) => earlyOrderRuns(session, valid),
  async judge(session, traffic) {
    if (!session.contract.aggregation) return judgeOrder(session, traffic.valid);
    // Generated messages make no stream of events, so an aggregate is sent its own.
    const { messages = traffic.stream, lack } = traffic.isAsked ? {} : await EDGE_EVENTS.supply(session);
    return lack ? unknown(lack) : judgeWindows('message-order')(session, { ...traffic, stream: messages });
  },
});
