// What `deduplicates`, `unique-jobs` and `fills-gaps` share: choosing messages, and counting side effects.

import { hasWorkFor } from '../../contract/contract.ts';
import type { LawName } from '../../contract/promises/names.ts';
import { paramsOf } from '../../contract/promises/promises.ts';
import { withoutRepeats } from '../../contract/promises/repeats.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { badEnding, eventsOf, type History, messagesOf } from '../../core/script/history.ts';
import type { Action, Awaited, Calls } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { blocked } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { settleMs } from '../../engine/brief-waits.ts';
import { distinct, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { countOf, succeeded } from '../../judge/checks/flow/repeats.ts';
import { chooseMessages, probeService, type ServiceProbe } from '../calls/callers.ts';

/** The messages for an experiment on repeats, and the calls that count as their side effects. */
export interface RepeatSample {
  /** All different. The first is the one to repeat, and makes the calls in `gate` if there are any. */
  messages: Message[];
  probes: ServiceProbe[];
  gate?: Calls;
}

export async function repeatSampleFor(
  session: Session,
  law: LawName,
  valid: JsonMessage[],
): Promise<RepeatSample> {
  const { contract } = session;
  const { productive, history } = await baselineOf(session, valid);
  const pool = withoutRepeats(contract, distinct(withoutLongMessages(productive)));
  const { service } = paramsOf<{ service: string }>(contract, law);
  const probes: ServiceProbe[] = [];
  for (const each of contract.services)
    if (each.name === (service ?? each.name)) probes.push(await probeService(session, each));
  const busy = pool.filter(({ value }) => hasWorkFor(contract, value));
  const startingWith = (first: Message[]): Message[] => [...new Set([...first, ...busy, ...pool])];
  const probe = probes.find((each) => each.callsIn(history).length > 0);
  if (!probe || !busy[0]) return { messages: startingWith([]), probes: [] };
  const isFirstCaller = probe.callsIn(await session.run([busy[0]])).length > 0;
  const callers = isFirstCaller ? [busy[0]] : (await chooseMessages(session, probe, pool)).slice(0, 1);
  const gate = callers.length > 0 ? { service: probe.service, except: probe.startUp } : undefined;
  return { messages: startingWith(callers), probes, gate };
}

/** The successful calls of one message, and how often each is made in `once`, the run with no repeat. */
export function effectsOf(
  probes: ServiceProbe[],
  alone: History,
  once: History,
): { allowed: Map<string, number>; effectsIn(history: History): string[] } {
  const callsIn = (run: History) => succeeded(probes.flatMap((probe) => probe.callsIn(run)));
  const usual = new Set(callsIn(once).map(({ key }) => key));
  // Where each request carries something new, such as a random id, requests can only be counted.
  const varying = new Set(callsIn(alone).flatMap(({ key, service }) => (usual.has(key) ? [] : [service])));
  const effectsIn = (run: History): string[] =>
    callsIn(run).map(({ key, service }) => (varying.has(service) ? `any to "${service}"` : key));
  return { effectsIn, allowed: new Map(effectsIn(alone).map((key) => [key, countOf(effectsIn(once), key)])) };
}

/** A wait that gives up without failing, since the stage may hold its outputs back until its input ends. */
export function awaitBriefly(session: Session, until: Awaited): Action {
  const isDue =
    until.of !== 'received' ||
    session.contract.promises.includes('streaming') ||
    session.subject.stages.every(({ stop }) => stop === 'signal');
  return { do: 'await', until, atMostMs: (isDue ? 5 : 2) * settleMs(session) };
}

export function outputsIn(history: History): number {
  return messagesOf(history, 'received').length;
}

/** The run up to the last time that a message was sent. */
export function before(history: History, message: Message): History {
  const at = history.events.findLastIndex((event) => event.type === 'sent' && event.message === message);
  return { ...history, events: history.events.slice(0, Math.max(0, at)) };
}

export const UNRELIABLE = 'the stage is not reliable even when each message arrives once: see the other laws';

export function unreliable(): Verdict {
  return blocked(['no-loss', 'no-duplicates', 'conforms', 'deterministic'], UNRELIABLE);
}

/** Whether a run went wrong although its script injected no failure. */
export function isUnreliable(session: Session, history: History): boolean {
  return (
    Boolean(badEnding(history)) ||
    eventsOf(history, 'stored').length > 0 ||
    session.known.distortsCounts(history)
  );
}

export async function runToEnd(session: Session, actions: Action[]): Promise<History> {
  return session.known.withoutNonJson(
    await session.afresh([...session.setting, ...actions, { do: 'close' }]),
  );
}
