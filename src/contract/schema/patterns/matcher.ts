import { createContext, Script } from 'node:vm';
import { type Automaton, newAutomaton } from './automaton.ts';
import { trustedLength } from './backtracking.ts';

export type Test = (text: string) => boolean;
type GiveUp = (text: string) => never;

const MOST_MATCH_MS = 3000;
/** What each match may take without being counted as slow. */
const FAIR_MS = { each: 1, perCharacter: 0.001 };
const MOST_EFFORT = 2_000_000;

/**
 * Like `pattern.test`, but always ends. Uses V8 where that is sure to be quick, then an automaton, then V8 with a
 * time limit.
 */
export function matcherOf(pattern: RegExp, giveUp: GiveUp): Test {
  const trusted = trustedLength(pattern);
  const testWithTimeLimit = withTimeLimit((text) => pattern.test(text), giveUp);
  let machine: { automaton?: Automaton } | undefined;
  return (text) => {
    if (text.length <= trusted) {
      try {
        return pattern.test(text);
      } catch {
        // V8's backtracking stack overflowed. The automaton needs no stack.
      }
    }
    machine ??= { automaton: newAutomaton(pattern) };
    const answer = machine.automaton && inOnePass(machine.automaton, text);
    if (answer !== undefined) return answer;
    machine.automaton = undefined;
    return testWithTimeLimit(text);
  };
}

/** `undefined` once the automaton has grown too large. */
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

/** Limits the time for one text, and for slow texts in total. Once past the limit, every later call gives up at once. */
export function withTimeLimit(test: Test, giveUp: GiveUp, mostMs = MOST_MATCH_MS): Test {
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
