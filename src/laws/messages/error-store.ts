import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import { wasHalted } from '../../core/script/history.ts';
import { blocked, nothingGetsThrough, skipped } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, spread, withoutLongMessages } from '../../engine/sample.ts';
import { FaultSet } from '../../engine/shrinking/fault-set.ts';
import type { Experiment } from '../../engine/shrinking/shrink.ts';
import { BAD_LINES, EXAMPLES, GENERATED } from '../../engine/traffic.ts';
import { ambiguousLines, isAmbiguous } from '../../generate/corpus/ambiguous-lines.ts';
import { checkBadLines, sortOfBadLine } from '../../judge/checks/bad-lines.ts';
import { isWindowed } from '../../judge/windows/arrival.ts';
import { SINGLE_STAGE, TRACEABLE_OR_WINDOWED } from '../conditions.ts';
import { areInPlace, aroundBadLines, byWindow } from '../windows/bad-lines.ts';
import { remembers } from './order-dependence.ts';

/** The findings that depend on the number of outputs, which another fault may have changed. */
const ABOUT_OUTPUTS = ['harms', 'repeats', 'passed-on', 'too-many', 'vanished', 'stored-and-passed'];
const ALONE = { budgetMs: 2500, atLeast: 3, whenExiting: 6 };

export const errorStore = defineLaw({
  name: 'error-store',
  about: `
    A bad line never stops the stage or harms the messages around it. Without \`errors\` in the contract, that is all.

    With \`errors\`, a line that is not JSON is stored once, with the original and a reason, and a message that breaks
    \`input\` is either passed on or stored (or dropped, by a filter). \`errors.invalid\` changes this. With \`drop\`, a line
    that is not JSON yields nothing, and an invalid message may be dropped. With \`pass\`, the line comes out as it
    went in. With \`exit\`, the line makes the stage exit with a failure, and nothing is asked about its neighbours.

    A message with a lone surrogate or a repeated key may be taken or refused, but it too must do no harm.

    Of an aggregate, no window of the valid events may have another result. A message that breaks \`input\` may be counted
    in a window of its own time, unless it is stored.`,
  applies: [TRACEABLE_OR_WINDOWED, SINGLE_STAGE],
  title: 'Bad lines do no harm',
  sentence: 'bad lines are handled as the contract says',
  sends: [EXAMPLES, GENERATED, BAD_LINES],
  async judge(session, traffic) {
    const { contract } = session;
    const { valid } = traffic;
    const events = isWindowed(contract) ? aroundBadLines(session, traffic.invalid) : undefined;
    const given = events?.bad ?? [
      ...traffic.invalid,
      ...valid.filter((each) => !each.generated && isAmbiguous(each)),
    ];
    if (given.length === 0) return skipped('no bad line was sent');
    const { productive, clean, faults } = await baselineOf(session, valid);
    const usable = events?.good ?? distinct(withoutLongMessages(productive.length > 0 ? productive : clean));
    if (usable.length === 0 && valid.length > 0 && !valid.every(isAmbiguous)) return nothingGetsThrough();
    // Ambiguous lines are made from messages that are known to come out, so that they reach the code that writes.
    // A scenario that lists its own bad lines is sent no others.
    const models = !events && given.some(({ generated }) => generated) ? usable.slice(1) : [];
    const ambiguous = ambiguousLines(contract, models);
    const invalid = [...given, ...ambiguous.values()];
    const good = usable.filter((each) => !ambiguous.has(each) && !given.includes(each));
    if (productive.length === 0 && faults.some(({ kind }) => kind === 'not-json'))
      return blocked(['conforms']);
    const hasState = !events && valid.length > 0 && (await remembers(session, valid));

    const withoutNonJson = (run: History): History =>
      contract.errors?.invalid === 'pass' ? run : session.known.withoutNonJson(run);
    const experiment: Experiment = async (messages) => {
      const healthy = messages.filter((message) => !sortOfBadLine(contract, message));
      if (events && !areInPlace(session, healthy)) return { history: await session.run([]), findings: [] };
      const runs = {
        baseline: session.known.withoutNonJson(await session.run(healthy)),
        mixed: withoutNonJson(await session.run(messages)),
        remembers: hasState,
      };
      const compared = isWindowed(contract) ? byWindow(contract, runs) : runs;
      const look = (): ReturnType<typeof checkBadLines> =>
        checkBadLines(
          { ...runs, ...compared, ignore: session.noise.ignoredBy('error-store') },
          session.subject,
        );
      if (look().some(({ kind }) => kind === 'harms')) await session.noise.probe(session.batch(healthy));
      return {
        history: runs.mixed,
        findings: look().filter(
          ({ kind }) =>
            !ABOUT_OUTPUTS.includes(kind) ||
            !(session.noise.isPervasive || session.known.distortsCounts(runs.baseline)),
        ),
      };
    };
    // Every batch has the same neighbours, so that one run without the bad lines serves them all.
    const pool = spread(good, invalid.length + 1);
    const neighbours = Array.from(
      { length: pool.length > 0 ? invalid.length + 1 : 0 },
      (_, index) => pool[index % pool.length] as Message,
    );
    const among = (lines: Message[]): Message[] => {
      const around = lines.length === 1 ? neighbours.slice(0, 2) : neighbours;
      return [
        ...around.slice(0, 1),
        ...lines.flatMap((line, index) => [line, ...around.slice(index + 1, index + 2)]),
        ...around.slice(lines.length + 1),
      ];
    };

    const faultSet = new FaultSet(session, experiment);
    const record = async (messages: Message[]): Promise<boolean> => {
      const { findings, history } = await experiment(messages);
      for (const finding of findings.slice(0, 1)) await faultSet.add({ messages, finding, history });
      return findings.length > 0;
    };
    const isExiting = contract.errors?.invalid === 'exit';
    let cases = 0;
    for (const sort of ['unparsed', 'invalid', 'ambiguous']) {
      const lines = distinct(invalid).filter((line) => sortOfBadLine(contract, line) === sort);
      const tried = isExiting ? spread(lines, ALONE.whenExiting) : lines;
      cases += tried.length;
      if (tried.length === 0) continue;
      if (isExiting && sort !== 'ambiguous') {
        for (const line of tried) await record(among([line]));
        continue;
      }
      const { findings, history } = await experiment(among(tried));
      if (findings.length === 0) {
        // A bad line may also come first, last, or straight after another.
        if (sort === 'unparsed') await record([...tried.slice(0, -1), ...neighbours, ...tried.slice(-1)]);
        continue;
      }
      // One line that stops the stage would hide what it does with the others.
      const deadline = performance.now() + ALONE.budgetMs;
      const suspects = new Set([...findings.flatMap((finding) => finding.suspects), ...tried]);
      let isExplained = false;
      await session.hurriedIf(wasHalted(history), async () => {
        for (const [index, line] of [...suspects].entries()) {
          if (isExplained && index >= ALONE.atLeast && performance.now() > deadline) break;
          isExplained = (await record(among([line]))) || isExplained;
        }
      });
      if (!isExplained) await record(among(tried));
    }
    return { cases, faults: faultSet.faults };
  },
});
