// `check --for`: the same laws again and again, on new seeds and on mutations of the messages that led somewhere new.
import { during } from '../../core/activity.ts';
import { counted } from '../../core/finding.ts';
import { isJsonMessage, type JsonMessage } from '../../core/message.ts';
import { statusOf } from '../../core/verdict.ts';
import { mutantsOf } from '../../generate/corpus/mutants.ts';
import { pair } from '../../judge/pairing/pair.ts';
import { unlessLeaving } from '../../rig/platform/exit-hooks.ts';
import { baselineOf } from '../baseline/baseline.ts';
import type { Judgement } from '../check-laws.ts';
import { withoutLongMessages } from '../sample.ts';
import type { Session } from '../session.ts';
import { GENERATED } from '../traffic.ts';
import { Keeper } from './keeper.ts';
import { OutputShapes } from './output-shapes.ts';

export interface Search {
  /** The first round's seed. Each later round takes the next. */
  seed: number;
  /** By `performance.now()`. The first round always runs to its end, and so does one that has found a fault. */
  deadline: number;
  sessionFor(seed: number, mutants: JsonMessage[]): Session;
  judge(session: Session): AsyncIterable<Judgement>;
  tell(news: string): void;
}

/** One `check` of one subject. */
export interface Round {
  session: Session;
  judgements: Judgement[];
}

/** Only the latest finds of each sort are mutated, so that the search moves on. */
const PARENTS = { trait: 100, combination: 100 };

/** Returns the round to report: the one that failed, or else the first. */
export async function search(plan: Search): Promise<Round> {
  const { seed, deadline, sessionFor, tell } = plan;
  const session = sessionFor(seed, []);
  const { contract, subject } = session;
  const keeper = new Keeper(contract, tell);
  const shapes = new OutputShapes(contract);
  const parents: Finds = { trait: [], combination: [] };

  const first = await runRound(session, plan, keeper, Infinity);
  // Where nothing was judged, as when the stage's toolchain is missing, another round would judge nothing either.
  const isWorthRepeating = first.judgements.some(({ verdict }) => verdict.cases > 0);
  let [round, count] = [first, 1];
  for (; isWorthRepeating && !hasFailed(round); count++) {
    const finds = await findsOf(round, shapes);
    // What the first round reached, every default run reaches.
    if (round !== first) keeper.keepShapes(finds.trait.filter(({ generated }) => generated));
    if (performance.now() >= deadline) break;
    for (const sort of ['trait', 'combination'] as const)
      parents[sort] = [...parents[sort], ...finds[sort]].slice(-PARENTS[sort]);
    const mutants = mutantsOf(contract, seed + count, [...parents.trait, ...parents.combination]);
    const next = sessionFor(seed + count, mutants);
    round = await during('subject', `"${subject.name}", round ${count + 1}`, () =>
      runRound(next, plan, keeper, deadline),
    );
  }

  const kept =
    keeper.keptCount > 0 ? `Commit ${keeper.file}: every check now sends it.` : 'Nothing new was kept.';
  tell(`Searched ${subject.name} for ${counted(count, 'round')}. ${kept}`);
  return hasFailed(round) ? round : first;
}

async function runRound(
  session: Session,
  { judge }: Search,
  keeper: Keeper,
  deadline: number,
): Promise<Round> {
  const round: Round = { session, judgements: [] };
  for await (const judgement of judge(session)) {
    // An interrupt kills the stage, which must not be kept as a crash.
    await unlessLeaving();
    round.judgements.push(judgement);
    for (const fault of judgement.verdict.faults) keeper.keepCounterexample(fault);
    if (performance.now() >= deadline && !hasFailed(round)) break;
  }
  return round;
}

function hasFailed({ judgements }: Round): boolean {
  return judgements.some(
    ({ verdict, parts }) => statusOf(verdict) === 'broken' || parts.some(({ isError }) => isError),
  );
}

type Finds = Record<keyof typeof PARENTS, JsonMessage[]>;

/** The messages of a round whose outputs had a new shape. An aggregate's outputs belong to no one message. */
async function findsOf({ judgements }: Round, shapes: OutputShapes): Promise<Finds> {
  const finds: Finds = { trait: [], combination: [] };
  const [judged] = judgements.flatMap(({ session, parts }) =>
    parts.flatMap(({ part, traffic }) =>
      traffic && part.sends.includes(GENERATED) ? { session, traffic } : [],
    ),
  );
  if (!judged || judged.session.contract.kind === 'aggregate') return finds;
  const { session, traffic } = judged;
  const { history } = await baselineOf(session, traffic.valid);
  await unlessLeaving();
  const modest = new Set(withoutLongMessages(traffic.valid));
  for (const outcome of pair(history, session.contract).outcomes) {
    const [input, ...twins] = outcome.inputs;
    if (twins.length > 0 || !isJsonMessage(input) || !modest.has(input)) continue;
    const novelty = shapes.see(outcome);
    if (novelty) finds[novelty].push(input);
  }
  return finds;
}
