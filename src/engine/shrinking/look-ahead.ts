// Shrinking asks one question after another, and each costs a start. For a stage that starts slowly, the search is
// first rehearsed with guessed answers, which shows the messages that it is likely to try. One process answers them all.

import { type Finding, isSameFailure } from '../../core/finding.ts';
import { same } from '../../core/json/differences.ts';
import { mapKey } from '../../core/json/map-key.ts';
import { valuesIn } from '../../core/json/places.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, type History } from '../../core/script/history.ts';
import { mayShareProcess } from '../early/early-runs.ts';
import { type Attribution, isShareable, joinScripts, splitHistory } from '../early/shared-process.ts';
import type { Session } from '../session.ts';
import type { Evidence, Experiment, Observation } from './shrink.ts';

/** An experiment that is one run of its messages, and can therefore be judged on part of a shared run. */
export interface SingleRun {
  judge(history: History): Finding[];
  attribution: Attribution;
}

type Search = (experiment: Experiment) => Promise<unknown>;

/** Guesses for the unanswered questions of a search, in order, and how likely it is that all are right. */
interface Guesses {
  fails: boolean[];
  odds: number;
}

const SLOW_START_MS = 150;
const MOST = { rounds: 5, candidates: 300, bytes: 2_000_000 };
/** How often a message fails if, and only if, it holds the original values at the place of the fault. */
const ODDS_OF_PLACE = 0.8;

/**
 * Gives `experiment` back with the answers that `search` will need already known, or `undefined` if there are none.
 * They come from a shared process, so whatever is reported must still be run alone.
 */
export async function lookAhead(
  session: Session,
  experiment: Experiment,
  singleRun: SingleRun,
  evidence: Evidence,
  search: Search,
): Promise<Experiment | undefined> {
  const [original, other] = evidence.messages;
  const isWorthIt = session.runner.startMs >= SLOW_START_MS && !badEnding(evidence.history);
  if (!original || other || !isWorthIt) return undefined;
  if (!mayShareProcess(session.subject) || !isShareable(session.batch([original]))) return undefined;
  const known = new Map<string, Observation>();
  for (let round = 0; round < MOST.rounds; round++) {
    const candidates = await rehearse(search, known, evidence, session.runner.startMs / 4);
    if (candidates.length === 0) break;
    const answers = await answerAll(session, singleRun, candidates, evidence);
    for (const [message, answer] of answers) known.set(questionOf(message), answer);
    // The first candidate is the one that the search needs next.
    if (!answers.has(candidates[0] as Message)) break;
  }
  if (known.size === 0) return undefined;
  return async (messages) => answerIn(known, messages) ?? experiment(messages);
}

function questionOf({ bytes, headersLike }: Message): string {
  return mapKey(headersLike ? Buffer.concat([bytes, headersLike.bytes]) : bytes);
}

function answerIn(known: Map<string, Observation>, [message, other]: Message[]): Observation | undefined {
  return message && !other ? known.get(questionOf(message)) : undefined;
}

/** The unanswered messages that the search tries, along its likeliest paths first. */
async function rehearse(
  search: Search,
  known: Map<string, Observation>,
  { messages: [original], finding, history }: Evidence,
  budgetMs: number,
): Promise<Message[]> {
  const atPlace = (message?: Message) =>
    valuesIn(message?.value ?? null, finding.place ? [finding.place] : []).map(([, value]) => value);
  const oddsOfFailing = (message: Message): number => {
    if (message.bytes.equals((original as Message).bytes)) return 1;
    if (!finding.place) return 0.5;
    const values = atPlace(message);
    return values.some((value) => atPlace(original).some((old) => same(old, value)))
      ? ODDS_OF_PLACE
      : 1 - ODDS_OF_PLACE;
  };
  const candidates = new Map<string, Message>();
  const open: Guesses[] = [{ fails: [], odds: 1 }];
  const deadline = performance.now() + budgetMs;
  let bytes = 0;
  for (let path = open.pop(); path; path = open.sort((a, b) => a.odds - b.odds).pop()) {
    const guessed = new Map<string, boolean>();
    let { odds } = path;
    const given = path.fails;
    await search(async (messages) => {
      const answer = answerIn(known, messages);
      if (answer) return answer;
      const message = messages[0] as Message;
      const key = questionOf(message);
      if (!candidates.has(key)) bytes += message.bytes.length;
      candidates.set(key, message);
      let fails = guessed.get(key) ?? given[guessed.size];
      if (fails === undefined) {
        const ofFailing = oddsOfFailing(message);
        fails = ofFailing >= 0.5;
        const ofGuess = fails ? ofFailing : 1 - ofFailing;
        if (ofGuess < 1) open.push({ fails: [...guessed.values(), !fails], odds: odds * (1 - ofGuess) });
        odds *= ofGuess;
      }
      guessed.set(key, fails);
      return { history, findings: fails ? [finding] : [] };
    });
    if (performance.now() > deadline || candidates.size > MOST.candidates || bytes > MOST.bytes) break;
  }
  return [...candidates.values()];
}

/** The original goes last. If it no longer fails there, the stage has state and the run answers nothing. */
async function answerAll(
  session: Session,
  { judge, attribution }: SingleRun,
  candidates: Message[],
  { messages, finding }: Evidence,
): Promise<Map<Message, Observation>> {
  const scripts = [...candidates, ...messages].map((message) => session.batch([message]));
  await session.runner.idle();
  const shared = await session.runner.runEarly(joinScripts(scripts));
  const parts = shared ? splitHistory(shared, scripts, session.contract, attribution) : [];
  const seen = parts.map((history) => history && { history, findings: judge(history) });
  const isSame = (each: Finding): boolean => isSameFailure(each, finding);
  if (!seen.at(-1)?.findings.some(isSame)) return new Map();
  return new Map(
    candidates.flatMap((message, at) => {
      const answer = seen[at];
      // Any other finding may only mean that messages so alike were paired wrongly.
      const isClear = answer && (answer.findings.some(isSame) || answer.findings.length === 0);
      return isClear ? [[message, answer] as const] : [];
    }),
  );
}
