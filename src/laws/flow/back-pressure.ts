import { whyUnfelt } from '../../contract/promises/intake.ts';
import { unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import { SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { bounded, bytesFor } from './bounds.ts';
import { tryBurst } from './burst-trial.ts';

export const backPressure = defineLaw<{ messages: number }>({
  name: 'back-pressure',
  about: `
    With its consumer stalled, the stage stops taking input once it holds \`messages\`. When the consumer resumes,
    nothing has been lost.

    It is sent copies of one message, padded to at most 48 KB where the contract allows. The bound leaves out what
    the transports may hold: 512 KB for a pipe, and 3,000 messages and 10 MB for ZeroMQ. A refusal over HTTP is not
    taking. It is unknown where the output does not push back (a broker, a file, pub/sub, a reply), and where the
    input does not tell what was taken (Kafka, a file, pub/sub).

    Limits: a stage that passes its bound by less than those buffers is not caught. It counts as stopped
    after 1.5 s of silence, or three times its longest pause so far. Only the main output is stalled.`,
  promise: 'required',
  params: {
    properties: {
      messages: {
        description: 'The most messages that it holds, beside the buffers of its transports.',
        type: 'integer',
        minimum: 1,
        'x-tighter': 'lower',
      },
    },
    required: ['messages'],
    examples: [{ messages: 100 }],
  },
  applies: [TRACEABLE, SINGLE_STAGE],
  title: 'A stalled consumer slows the source',
  sentence: 'a stalled consumer stops the stage within its bound',
  async judge(session, { valid }, { messages: most }) {
    const stage = session.firstStage;
    const whyNot = whyUnfelt(stage, stage.wiring.output);
    if (whyNot) return unknown(whyNot);
    return tryBurst(session, valid, {
      law: 'back-pressure',
      bytes: bytesFor(stage, most),
      plan: (model) =>
        bounded('back-pressure', model, most, model.slack.input + model.slack.output, [{ do: 'stall' }]),
    });
  },
});
