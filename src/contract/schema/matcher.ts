import { createContext, Script } from 'node:vm';
import { type Automaton, newAutomaton } from './automaton.ts';
import { trustedLength } from './backtracking.ts';

export type Test = (text: string) => boolean;
export type GiveUp = (text: string) => never;

export const MOST_MATCH_MS = 3000;
/** What each match may take without being counted as slow. */
const FAIR_MS = { each: 1, perCharacter: 0.001 };
const MOST_EFFORT = 2_000_000;

/** Tests as `pattern.test` does, and always ends: by V8 where that is sure to be quick, or else in one pass. */
export function matcherOf(pattern: RegExp, giveUp: GiveUp): Test {
  const trusted = trustedLength(pattern);
  const againstTheClock = timed((text) => pattern.test(text), giveUp);
  let machine: { automaton?: Automaton } | undefined;
  return (text) => {
    if (text.length <= trusted) {
      try {
        return pattern.test(text);
      } catch {
        // It had no room for the way back, and the automaton needs none.
      }
    }
    machine ??= { automaton: newAutomaton(pattern) };
    const answer = machine.automaton && inOnePass(machine.automaton, text);
    if (answer !== undefined) return answer;
    machine.automaton = undefined;
    return againstTheClock(text);
  };
}

/** Nothing, once the automaton has grown too large. */
function inOnePass({ start, effort }: Automaton, text: string): boolean | undefined {
  let position = start;
  for (const character of text) {
    if (position.isFinal) break;
    if (effort() > MOST_EFFORT) return undefined;
    position = position.after(character);
  }
  return position.matches;
}

let clock: { script: Script; context: { work?: () => boolean } } | undefined;

/** Gives up on one slow text, and on many that are slow together. Having given up, it does so at once. */
export function timed(test: Test, giveUp: GiveUp, mostMs = MOST_MATCH_MS): Test {
  let overdueMs = 0;
  let culprit: string | undefined;
  return (text) => {
    if (culprit !== undefined) return giveUp(culprit);
    clock ??= { script: new Script('work()'), context: createContext({}) };
    clock.context.work = () => test(text);
    const before = process.cpuUsage();
    try {
      const answer: boolean = clock.script.runInContext(clock.context, { timeout: mostMs });
      const fairMs = FAIR_MS.each + FAIR_MS.perCharacter * text.length;
      overdueMs = Math.max(0, overdueMs + process.cpuUsage(before).user / 1000 - fairMs);
      if (overdueMs > mostMs) culprit = text;
      return answer;
    } catch {
      // Time or stack ran out.
      culprit = text;
      return giveUp(text);
    }
  };
}
