import { traitsOf } from '../../contract/ports/wiring.ts';
import { describeOutput, whyUnfelt, wiresByOutput } from '../../contract/promises/intake.ts';
import { counted, type Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import type { Action } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { checkAbsorbed, checkMemory, checkNotHeldUp, inMegabytes } from '../../judge/checks/flow/intake.ts';
import { SINGLE_STAGE, TRACEABLE } from '../conditions.ts';
import { type BurstModel, outputsOf } from './burst-model.ts';
import { type BurstTrial, LARGE_BYTES, tryBurst } from './burst-trial.ts';

type Limits = Partial<Record<'messageBytes' | 'megabytes', number>>;

/** Much more than pipes hold, and still quick. */
const BURST_BYTES = 8 * 2 ** 20;
/** Padding leaves a message a little short of what was asked for. */
const PADDING_SLACK_BYTES = 64;

export const buffers = defineLaw<Limits & { messages: number }>({
  name: 'buffers',
  about: `
    With its consumer stalled, the stage takes a whole burst of \`messages\`, and its processes hold at most
    \`megabytes\` of memory meanwhile. When the consumer resumes, nothing has been lost. Each named output is stalled
    in turn too, and the others must meanwhile deliver nine tenths of what they do with none stalled.

    Each message is padded to \`messageBytes\` where the contract allows: by default so that the burst is 8 MB, and to
    at most 48 KB. Without \`megabytes\`, memory is reported and not judged. It is unknown where \`back-pressure\` is,
    and where the transports alone could hold the burst. On Kafka, a stage that commits the whole burst has taken it.`,
  promise: 'required',
  params: {
    properties: {
      messages: {
        description: 'The burst that it absorbs.',
        type: 'integer',
        minimum: 1,
        'x-tighter': 'higher',
      },
      messageBytes: {
        description:
          'How long each message of the burst is made. Default: so that the burst is 8 MB, and at most 48 KB.',
        type: 'integer',
        minimum: 1,
      },
      megabytes: {
        description:
          'The most memory that its processes hold meanwhile. Without it, memory is reported and not judged.',
        type: 'number',
        exclusiveMinimum: 0,
        'x-tighter': 'lower',
        'x-unbounded': true,
      },
    },
    required: ['messages'],
    examples: [{ messages: 10000 }],
  },
  applies: [TRACEABLE, SINGLE_STAGE],
  title: 'A burst waits in the stage',
  sentence: 'a burst is absorbed while the consumer is stalled',
  async judge(session, { valid }, { messages: count, messageBytes, megabytes }) {
    const stage = session.firstStage;
    const bytes = messageBytes ?? Math.min(LARGE_BYTES, Math.floor(BURST_BYTES / count));
    const verdicts: Verdict[] = [];
    const notes: string[] = [];
    for (const [output, wire] of wiresByOutput(stage)) {
      const whyNot = whyUnfelt(stage, wire);
      const plan = (model: BurstModel): BurstTrial | string =>
        absorbs(session, model, output, count, { messageBytes, megabytes });
      const verdict = whyNot
        ? unknown(whyNot)
        : await tryBurst(session, valid, { law: 'buffers', bytes, plan });
      if (verdict.faults.length > 0) return verdict;
      verdicts.push(verdict);
      notes.push(verdict.note ?? `A stall of ${describeOutput(output)} was not judged: ${verdict.unknown}.`);
    }
    const cases = verdicts.reduce((sum, each) => sum + each.cases, 0);
    return cases > 0 ? { cases, faults: [], note: notes.join(' ') } : (verdicts[0] as Verdict);
  },
});

function absorbs(
  session: Session,
  model: BurstModel,
  output: string | undefined,
  count: number,
  { messageBytes = 0, megabytes }: Limits,
): BurstTrial | string {
  const { wiring, timeoutMs } = session.firstStage;
  const stalled = model.outputs.get(output);
  if (!stalled) return 'none of the messages tried comes out there';
  const fitting = model.slack.input + stalled.slack;
  if (count <= fitting) return `the buffers of its transports alone may hold ${fitting} messages`;
  const input = traitsOf(wiring.input);
  const dues = [...model.outputs].flatMap(([name, { each }]) =>
    name === output ? [] : [{ name, due: Math.floor(each * count) }],
  );
  const waits = dues.map(({ name, due }): Action => {
    const edges = session.subject.edges.flatMap(({ to, sink }, number) =>
      to === undefined && sink === name ? [number] : [],
    );
    return { do: 'await', until: { of: 'carried', edges, count: due }, atMostMs: timeoutMs };
  });
  // The second gauge marks the moment up to which the other outputs are counted.
  const awaitOthers: Action[] = waits.length > 0 ? [...waits, { do: 'gauge', enough: 0 }] : [];

  async function checkOthers(history: History, messages: Message[]): Promise<Finding[]> {
    const early = (run: History, name: string | undefined): number => {
      const end = run.events.findLastIndex(({ type }) => type === 'gauged');
      return outputsOf({ ...run, events: run.events.slice(0, end) }, name).length;
    };
    const behind = dues.filter(({ name, due }) => early(history, name) < due);
    if (behind.length === 0) return [];
    // The stage may buffer its last outputs until its input ends, stalled or not, so compare with an unstalled run.
    const usual = await session.afresh([...session.setting, { do: 'send', messages }, ...awaitOthers]);
    return behind.flatMap(({ name }) => checkNotHeldUp(name, early(history, name), early(usual, name)));
  }

  return {
    count,
    facts: [['stalled', describeOutput(output)]],
    script: (messages) => [
      { do: 'stall', output },
      { do: 'send', messages },
      { do: 'gauge' },
      ...awaitOthers,
    ],
    async check(gauged, history, burst) {
      const blocked = input?.hidesDeliveries ? [] : checkAbsorbed(gauged);
      if (blocked.length > 0) return blocked;
      return [...checkMemory(gauged, megabytes), ...(await checkOthers(history, burst))];
    },
    doubt({ taken, sent }) {
      const { length } = model.message.bytes;
      if (length < messageBytes - PADDING_SLACK_BYTES)
        return `no message of ${messageBytes} bytes could be made that comes out, only one of ${length}`;
      return taken < sent
        ? `${input?.title} tells only what was committed, which was ${taken} of ${sent}`
        : undefined;
    },
    note: ({ peakBytes }) =>
      `With ${describeOutput(output)} stalled, it took ${counted(count, 'message')} of ${model.message.bytes.length} bytes, of which its transports may hold ${fitting}. ` +
      (peakBytes
        ? `It held ${inMegabytes(peakBytes)} of memory${megabytes ? '' : ', on which the contract sets no limit'}.`
        : 'Its memory could not be read.'),
  };
}
