// Shrinking asks one question after another, and each costs a start. For a stage that starts slowly, the search is
// first rehearsed with guessed answers, which shows the messages that it is likely to try. One process answers them all.

import { isSameFailure } from '../../core/finding.ts';
import { same } from '../../core/json/differences.ts';
import { mapKey } from '../../core/json/map-key.ts';
import { valuesIn } from '../../core/json/places.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, type History } from '../../core/script/history.ts';
import { mayShareProcess } from '../early/early-runs.ts';
import { attributionFor, isShareable, joinScripts, splitHistory } from '../early/shared-process.ts';
import type { Session } from '../session.ts';
import type { Evidence, Experiment, Observation } from './shrink.ts';

/** A way to learn at once what an experiment would show for each of many messages alone. */
export interface SharedExperiment {
  /** What the experiment costs at the least. */
  startMs: number;
  /** `undefined` where a message's own result cannot be told. */
  answer(messages: Message[]): Promise<(Observation | undefined)[]>;
  /** A wrong pairing of inputs and outputs would show as a finding, so only the expected one is believed. */
  dependsOnPairing?: boolean;
}

type Search = (experiment: Experiment, evidence: Evidence) => Promise<unknown>;

/** Guesses for the unanswered questions of a search, in order, and how likely it is that all are right. */
interface Guesses {
  fails: boolean[];
  odds: number;
}

const SLOW_START_MS = 150;
const MOST = { candidates: 300, bytes: 2_000_000 };
/** Rounds go on until both are used up. */
const ALLOWED = { rounds: 5, ms: 1500 };
/** How often a message fails if, and only if, it holds the original values at the place of the fault. */
const ODDS_OF_PLACE = 0.8;

/** Runs many messages in one process, and gives each its part of the run. `baseline` shows whether that can be done. */
export function inOneProcess(
  session: Session,
  baseline: History,
): ((messages: Message[]) => Promise<(History | undefined)[]>) | undefined {
  const { subject, contract, runner } = session;
  const mayShare = mayShareProcess(subject) && isShareable(session.batch([]));
  const attribution = mayShare && attributionFor(baseline, contract);
  if (!attribution) return undefined;
  return async (messages) => {
    const scripts = messages.map((message) => session.batch([message]));
    await runner.idle();
    const shared = await runner.runEarly(joinScripts(scripts));
    return shared ? splitHistory(shared, scripts, contract, attribution) : [];
  };
}

/** Whether so many searches would spend long enough on starts. */
export function isWorthLookingAhead(startMs: number, searches: number): boolean {
  return startMs * searches >= SLOW_START_MS;
}

/**
 * Gives, for each fault of one message, `experiment` with the answers that `search` will need already known. They come
 * from a shared process, so whatever is reported must still be run alone.
 */
export async function lookAhead(
  experiment: Experiment,
  shared: SharedExperiment,
  faults: Evidence[],
  search: Search,
): Promise<Map<Evidence, Experiment>> {
  const known = new Map(faults.map((evidence) => [evidence, new Map<string, Observation>()]));
  const deadline = performance.now() + ALLOWED.ms;
  let open = [...known].filter(([{ messages, history }]) => messages.length === 1 && !badEnding(history));
  for (let round = 0; open.length > 0 && (round < ALLOWED.rounds || performance.now() < deadline); round++) {
    const asked = new Map<Evidence, Message[]>();
    for (const [evidence, answers] of open) {
      const candidates = await rehearse(search, answers, evidence, shared.startMs / 4 / open.length);
      if (candidates.length > 0) asked.set(evidence, candidates);
    }
    const seen = await answerAll(shared, asked);
    open = open.filter(([evidence, answers]) => {
      const candidates = asked.get(evidence) ?? [];
      const shows = (answer?: Observation): boolean =>
        answer?.findings.some((each) => isSameFailure(each, evidence.finding)) ?? false;
      // If the original no longer fails after the others, the stage has state and the run answers nothing.
      if (!shows(answerIn(seen, evidence.messages))) return false;
      for (const question of candidates.map(questionOf)) {
        const answer = seen.get(question);
        if (answer && (shows(answer) || answer.findings.length === 0 || !shared.dependsOnPairing))
          answers.set(question, answer);
      }
      // The first candidate is the one that the search needs next.
      return answerIn(answers, candidates.slice(0, 1)) !== undefined;
    });
  }
  return new Map(
    [...known]
      .filter(([, answers]) => answers.size > 0)
      .map(([evidence, answers]) => [
        evidence,
        async (messages) => answerIn(answers, messages) ?? experiment(messages),
      ]),
  );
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
  evidence: Evidence,
  budgetMs: number,
): Promise<Message[]> {
  const { finding, history } = evidence;
  const [original] = evidence.messages;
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
    }, evidence);
    if (performance.now() > deadline || candidates.size > MOST.candidates || bytes > MOST.bytes) break;
  }
  return [...candidates.values()];
}

/** Sends each message once, and the originals last. */
async function answerAll(
  shared: SharedExperiment,
  asked: Map<Evidence, Message[]>,
): Promise<Map<string, Observation>> {
  const byQuestion = (messages: Message[]) => new Map(messages.map((each) => [questionOf(each), each]));
  const originals = byQuestion([...asked.keys()].flatMap(({ messages }) => messages));
  const candidates = [...byQuestion([...asked.values()].flat())].filter(([key]) => !originals.has(key));
  const sent = [...candidates, ...originals];
  const answers = sent.length > 0 ? await shared.answer(sent.map(([, message]) => message)) : [];
  return new Map(sent.flatMap(([question], at) => (answers[at] ? [[question, answers[at]] as const] : [])));
}
