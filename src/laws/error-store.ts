import { checkBadLines } from '../checks/bad-lines.ts';
import { blocked, nothingGetsThrough, skipped } from '../checks/verdict.ts';
import { isValidInput } from '../contract/validity.ts';
import { defineLaw } from '../engine/law.ts';
import { BAD_LINES, EXAMPLES, GENERATED } from '../engine/traffic.ts';
import type { Message } from '../json/message.ts';
import type { History } from '../script/history.ts';
import { wasHalted } from '../script/history.ts';
import { isWindowed } from '../windows/arrival.ts';
import { areInPlace, aroundBadLines, byWindow } from './aggregate/bad-lines.ts';
import { Casebook } from './casebook.ts';
import { SINGLE_STAGE, TRACEABLE_OR_WINDOWED } from './conditions.ts';
import { remembers } from './order-dependence.ts';
import { distinct, spread, withoutGiants } from './sample.ts';
import type { Experiment } from './shrink.ts';
import { survey } from './survey.ts';

/** The findings that rest on how much comes out, which another fault may have upset. */
const ABOUT_OUTPUTS = ['harms', 'repeats', 'passed-on', 'too-many', 'vanished', 'stored-and-passed'];
const ALONE = { rationMs: 2500, atLeast: 3, whenExiting: 6 };

export const errorStore = defineLaw({
  name: 'error-store',
  about: `
    A bad line never stops the stage or harms the messages around it. Without \`errors\` in the contract, that is all.

    With \`errors\`, a line that is not JSON is stored once, with the original and a reason, and a message that breaks
    \`input\` is either passed on or stored (or dropped, by a filter). \`errors.invalid\` changes this. With \`drop\`, a line
    that is not JSON yields nothing, and an invalid message may be dropped. With \`pass\`, the line comes out as it
    went in. With \`exit\`, the line makes the stage exit with a failure, and nothing is asked about its neighbours.

    Of an aggregate, no window of the valid events may have another result. A message that breaks \`input\` may be counted
    in a window of its own time, unless it is stored.`,
  applies: [TRACEABLE_OR_WINDOWED, SINGLE_STAGE],
  title: 'Bad lines do no harm',
  sentence: 'bad lines are handled as the contract says',
  sends: [EXAMPLES, GENERATED, BAD_LINES],
  async judge(lab, traffic) {
    const { contract } = lab;
    const { valid } = traffic;
    const events = isWindowed(contract) ? aroundBadLines(lab, traffic.invalid) : undefined;
    const invalid = events?.bad ?? traffic.invalid;
    if (invalid.length === 0) return skipped('no bad line was sent');
    const { productive, clean, faults } = await survey(lab, valid);
    const good = events?.good ?? distinct(withoutGiants(productive.length > 0 ? productive : clean));
    if (good.length === 0 && valid.length > 0) return nothingGetsThrough();
    if (productive.length === 0 && faults.some(({ kind }) => kind === 'not-json'))
      return blocked(['conforms']);
    const hasState = !events && valid.length > 0 && (await remembers(lab, valid));

    const tidied = (run: History): History =>
      contract.errors?.invalid === 'pass' ? run : lab.known.tidied(run);
    const experiment: Experiment = async (messages) => {
      const healthy = messages.filter((message) => isValidInput(contract, message));
      if (events && !areInPlace(lab, healthy)) return { history: await lab.run([]), findings: [] };
      const runs = {
        baseline: lab.known.tidied(await lab.run(healthy)),
        mixed: tidied(await lab.run(messages)),
        remembers: hasState,
      };
      const compared = isWindowed(contract) ? byWindow(contract, runs) : runs;
      const look = (): ReturnType<typeof checkBadLines> =>
        checkBadLines({ ...runs, ...compared, ignore: lab.noise.ignoredBy('error-store') }, lab.subject);
      if (look().some(({ kind }) => kind === 'harms')) await lab.noise.probe(lab.batch(healthy));
      return {
        history: runs.mixed,
        findings: look().filter(
          ({ kind }) =>
            !ABOUT_OUTPUTS.includes(kind) || !(lab.noise.isPervasive || lab.known.upsets(runs.baseline)),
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

    const casebook = new Casebook(lab, experiment);
    const record = async (messages: Message[]): Promise<boolean> => {
      const { findings, history } = await experiment(messages);
      for (const finding of findings.slice(0, 1)) await casebook.add({ messages, finding, history });
      return findings.length > 0;
    };
    const isExiting = contract.errors?.invalid === 'exit';
    let cases = 0;
    for (const parses of [false, true]) {
      const lines = distinct(invalid).filter(({ value }) => (value !== undefined) === parses);
      const tried = isExiting ? spread(lines, ALONE.whenExiting) : lines;
      cases += tried.length;
      if (tried.length === 0) continue;
      if (isExiting) {
        for (const line of tried) await record(among([line]));
        continue;
      }
      const { findings, history } = await experiment(among(tried));
      if (findings.length === 0) {
        // A bad line may also come first, last, or straight after another.
        if (!parses) await record([...tried.slice(0, -1), ...neighbours, ...tried.slice(-1)]);
        continue;
      }
      // One line that stops the stage would hide what it does with the others.
      const deadline = performance.now() + ALONE.rationMs;
      const suspects = new Set([...findings.flatMap((finding) => finding.suspects), ...tried]);
      let isExplained = false;
      await lab.hurriedIf(wasHalted(history), async () => {
        for (const [index, line] of [...suspects].entries()) {
          if (isExplained && index >= ALONE.atLeast && performance.now() > deadline) break;
          isExplained = (await record(among([line]))) || isExplained;
        }
      });
      if (!isExplained) await record(among(tried));
    }
    return { cases, faults: casebook.faults };
  },
});
