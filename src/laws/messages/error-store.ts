import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import { wasHalted } from '../../core/script/history.ts';
import { blocked, combine, nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { FaultSet } from '../../engine/shrinking/fault-set.ts';
import type { Experiment, Observation } from '../../engine/shrinking/shrink.ts';
import { BAD_LINES, EXAMPLES, GENERATED } from '../../engine/traffic.ts';
import { checkBadLines, sortOfBadLine } from '../../judge/checks/bad-lines.ts';
import { isWindowed } from '../../judge/windows/arrival.ts';
import { SINGLE_STAGE, TRACEABLE_OR_WINDOWED } from '../conditions.ts';
import { judgeBadPartners } from '../joins/bad-partners.ts';
import { areInPlace, byWindow } from '../windows/bad-lines.ts';
import { among, atTheEnds, badLineBatches } from './bad-line-batches.ts';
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

    A message with a lone surrogate or a repeated key may be taken or refused, but it too must do no harm. Nor may a bad
    line on a named input.

    Of an aggregate, no window of the valid events may have another result. A message that breaks \`input\` may be counted
    in a window of its own time, unless it is stored.`,
  applies: [TRACEABLE_OR_WINDOWED, SINGLE_STAGE],
  title: 'Bad lines do no harm',
  sentence: 'bad lines are handled as the contract says',
  sends: [EXAMPLES, GENERATED, BAD_LINES],
  async earlyRuns(session, traffic) {
    if (session.contract.errors?.invalid === 'exit') return [];
    const { bySort, neighbours } = await badLineBatches(session, traffic);
    const unparsed = bySort.get('unparsed');
    const [first, last] = unparsed ? atTheEnds(neighbours, unparsed) : [];
    const mixed = [first, ...[...bySort.values()].map((lines) => among(neighbours, lines)), last];
    const batches = mixed.filter((batch) => batch !== undefined);
    return [
      { scripts: batches.map((batch) => session.batch(batch)), process: 'own' },
      { scripts: batches.map((batch) => session.batch(withoutBadLines(session, batch))), process: 'any' },
    ];
  },
  async judge(session, traffic) {
    const { contract } = session;
    const { valid } = traffic;
    const { bySort, neighbours, lacksNeighbours } = await badLineBatches(session, traffic);
    if (lacksNeighbours) return nothingGetsThrough();
    if (bySort.size === 0) return judgeBadPartners(session, valid, false);
    const { productive, faults } = await baselineOf(session, valid);
    if (productive.length === 0 && faults.some(({ kind }) => kind === 'not-json'))
      return blocked(['conforms']);
    const hasState = !isWindowed(contract) && valid.length > 0 && (await remembers(session, valid));

    const experiment = badLineExperiment(session, hasState);
    const faultSet = new FaultSet(session, experiment);
    const record = async (messages: Message[]): Promise<boolean> => {
      const { findings, history } = await experiment(messages);
      for (const finding of findings.slice(0, 1)) await faultSet.add({ messages, finding, history });
      return findings.length > 0;
    };
    const isExiting = contract.errors?.invalid === 'exit';
    let cases = 0;
    for (const [sort, lines] of bySort) {
      const tried = isExiting ? spread(lines, ALONE.whenExiting) : lines;
      cases += tried.length;
      if (isExiting && sort !== 'ambiguous') {
        for (const line of tried) await record(among(neighbours, [line]));
        continue;
      }
      const { findings, history } = await experiment(among(neighbours, tried));
      if (findings.length === 0) {
        for (const batch of sort === 'unparsed' ? atTheEnds(neighbours, tried) : []) await record(batch);
        continue;
      }
      // One line that stops the stage would hide what it does with the others.
      const deadline = performance.now() + ALONE.budgetMs;
      const suspects = new Set([...findings.flatMap((finding) => finding.suspects), ...tried]);
      let isExplained = false;
      await session.hurriedIf(wasHalted(history), async () => {
        for (const [index, line] of [...suspects].entries()) {
          if (isExplained && index >= ALONE.atLeast && performance.now() > deadline) break;
          isExplained = (await record(among(neighbours, [line]))) || isExplained;
        }
      });
      if (!isExplained) await record(among(neighbours, tried));
    }
    // A scenario that lists its own bad lines is sent no others.
    const addsOwn = traffic.invalid.some(({ generated }) => generated);
    return combine([
      { cases, faults: faultSet.faults },
      await judgeBadPartners(session, neighbours, addsOwn),
    ]);
  },
});

function withoutBadLines({ contract }: Session, messages: Message[]): Message[] {
  return messages.filter((message) => !sortOfBadLine(contract, message));
}

/** Compares a run that has bad lines in it with the same run without them. */
function badLineExperiment(session: Session, hasState: boolean): Experiment {
  const { contract, known, noise } = session;
  const look = ([healthy, mixed]: History[]): Observation => {
    const runs = {
      baseline: known.withoutNonJson(healthy as History),
      mixed:
        contract.errors?.invalid === 'pass' ? (mixed as History) : known.withoutNonJson(mixed as History),
      remembers: hasState,
    };
    const compared = isWindowed(contract) ? byWindow(contract, runs) : runs;
    const ignore = noise.ignoredBy('error-store');
    return {
      history: runs.mixed,
      findings: checkBadLines({ ...runs, ...compared, ignore }, session.subject),
    };
  };
  return async (messages) => {
    const healthy = withoutBadLines(session, messages);
    if (isWindowed(contract) && !areInPlace(session, healthy))
      return { history: await session.run([]), findings: [] };
    const scripts = [session.batch(healthy), session.batch(messages)];
    const early = await session.passedEarly(scripts, (runs) => look(runs).findings.length === 0);
    if (early) return { history: early[1] as History, findings: [] };
    const runs = await session.recallAll(scripts);
    if (look(runs).findings.some(({ kind }) => kind === 'harms')) await noise.probe(session.batch(healthy));
    const { history, findings } = look(runs);
    const isInDoubt = (): boolean =>
      noise.isPervasive || known.distortsCounts(known.withoutNonJson(runs[0] as History));
    return {
      history,
      findings: findings.filter(({ kind }) => !ABOUT_OUTPUTS.includes(kind) || !isInDoubt()),
    };
  };
}
