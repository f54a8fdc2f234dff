import { countOf, succeeded } from '../../checks/repeats.ts';
import type { Verdict } from '../../checks/verdict.ts';
import { blocked } from '../../checks/verdict.ts';
import { hasWorkFor } from '../../contract/contract.ts';
import type { LawName } from '../../contract/names.ts';
import { termsOf } from '../../contract/promises.ts';
import { withoutRepeats } from '../../contract/repeats.ts';
import type { JsonMessage, Message } from '../../json/message.ts';
import { badEnding, eventsOf, type History, messagesOf } from '../../script/history.ts';
import type { Action, Awaited, Calls } from '../../script/script.ts';
import { momentMs } from '../brief-waits.ts';
import { chooseMessages, type Line, lineTo } from '../callers.ts';
import type { Lab } from '../lab.ts';
import { distinct, withoutGiants } from '../sample.ts';
import { survey } from '../survey.ts';

/** The messages for an experiment on repeats, and the calls that count as their side effects. */
export interface Cast {
  /** All different. The first is the one to repeat, and calls `gate` if there is one. */
  messages: Message[];
  lines: Line[];
  gate?: Calls;
}

export async function castFor(lab: Lab, law: LawName, valid: JsonMessage[]): Promise<Cast> {
  const { contract } = lab;
  const { productive, history } = await survey(lab, valid);
  const pool = withoutRepeats(contract, distinct(withoutGiants(productive)));
  const { service } = termsOf<{ service: string }>(contract, law);
  const lines: Line[] = [];
  for (const each of contract.services)
    if (each.name === (service ?? each.name)) lines.push(await lineTo(lab, each));
  const busy = pool.filter(({ value }) => hasWorkFor(contract, value));
  const startingWith = (first: Message[]): Message[] => [...new Set([...first, ...busy, ...pool])];
  const line = lines.find((each) => each.callsIn(history).length > 0);
  if (!line || !busy[0]) return { messages: startingWith([]), lines: [] };
  const isFirstCaller = line.callsIn(await lab.run([busy[0]])).length > 0;
  const callers = isFirstCaller ? [busy[0]] : (await chooseMessages(lab, line, pool)).slice(0, 1);
  const gate = callers.length > 0 ? { service: line.service, except: line.startUp } : undefined;
  return { messages: startingWith(callers), lines, gate };
}

/** The successful calls of one message, and how often each is made in `once`. */
export function effectsOf(
  lines: Line[],
  alone: History,
  once: History,
): { allowed: Map<string, number>; effectsIn(history: History): string[] } {
  const callsIn = (run: History) => succeeded(lines.flatMap((line) => line.callsIn(run)));
  const usual = new Set(callsIn(once).map(({ key }) => key));
  // Where each request carries something new, such as a random id, only their number tells.
  const varying = new Set(callsIn(alone).flatMap(({ key, service }) => (usual.has(key) ? [] : [service])));
  const effectsIn = (run: History): string[] =>
    callsIn(run).map(({ key, service }) => (varying.has(service) ? `any to "${service}"` : key));
  return { effectsIn, allowed: new Map(effectsIn(alone).map((key) => [key, countOf(effectsIn(once), key)])) };
}

/** Goes on without the event if the stage stays silent, since it may hold all back until its input ends. */
export function gateOn(lab: Lab, until: Awaited): Action {
  const isDue =
    until.of !== 'received' ||
    lab.contract.promises.includes('streaming') ||
    lab.subject.stages.every(({ stop }) => stop === 'signal');
  return { do: 'await', until, atMostMs: (isDue ? 5 : 2) * momentMs(lab) };
}

export function outputsIn(history: History): number {
  return messagesOf(history, 'received').length;
}

/** The run up to the last time that a message was sent. */
export function before(history: History, message: Message): History {
  const at = history.events.findLastIndex((event) => event.type === 'sent' && event.message === message);
  return { ...history, events: history.events.slice(0, Math.max(0, at)) };
}

export const UPSET = 'the stage is not reliable even when each message arrives once: see the other laws';

export function upset(): Verdict {
  return blocked(['no-loss', 'no-duplicates', 'conforms', 'deterministic'], UPSET);
}

/** Whether a run with no fault in its script went wrong already. */
export function isUpset(lab: Lab, history: History): boolean {
  return Boolean(badEnding(history)) || eventsOf(history, 'stored').length > 0 || lab.known.upsets(history);
}

export async function runToEnd(lab: Lab, actions: Action[]): Promise<History> {
  return lab.known.tidied(await lab.afresh([...lab.setting, ...actions, { do: 'close' }]));
}
