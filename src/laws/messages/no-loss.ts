import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { whyUnjoined } from '../../contract/inputs/join.ts';
import { blocked, nothingGetsThrough, unknown } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { isAnswered, type Outcome, pair } from '../../judge/pairing/pair.ts';

const UNPAIRED =
  'outputs that cannot be tied to their inputs may hide a loss\n  Give the contract an "id", or list what the stage changes under "writes".';

export const noLoss = defineLaw({
  name: 'no-loss',
  about: `
    With healthy services, each valid message has the outcome that \`kind\` and \`keeps\` allow, and none goes to the
    error store. When the input ends, the stage exits with status 0.

    A \`map\` owes one output for each message. A \`filter\` with \`keeps\` owes exactly the messages that fit it; without
    \`keeps\` it may drop any message that it has work for, as may an \`expand\`; a message outside \`when\` is always
    owed. A crash or a hang on a valid message
    breaks this law. With \`stop: signal\`, the stage must obey SIGTERM instead of exiting by itself.`,
  title: 'Each valid message has its outcome',
  sentence: 'no message is lost',
  async judge(session, { valid }) {
    const { faults, usable, mayHideLoss, history } = await baselineOf(session, valid);
    const own = faults.filter(({ law }) => law === 'no-loss');
    if (own.length === 0 && usable.length === 0) return nothingGetsThrough();
    const unjoined = whyUnjoined(session.contract);
    const mayLackPartner = (outcome: Outcome): boolean =>
      !isAnswered(outcome) && allowedOutputs(session.contract, outcome.inputs[0])[0] > 0;
    if (
      own.length === 0 &&
      unjoined !== undefined &&
      pair(history, session.contract).outcomes.some(mayLackPartner)
    )
      return unknown(`some messages had no output, and ${unjoined}`);
    if (own.length === 0 && mayHideLoss) return blocked(['passthrough'], UNPAIRED);
    return { cases: valid.length, faults: own };
  },
});
