// Shrinking gives a small message that fails. This finds the one thing in it that matters, by moving it step by
// step towards a message that passes.

import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { type Contract, hasWorkFor, readableExamples } from '../../contract/contract.ts';
import { isValidInput } from '../../contract/validity.ts';
import { type Fault, hasRecurred, inputOf, type Trigger } from '../../core/fault.ts';
import { isSameFailure } from '../../core/finding.ts';
import { differences } from '../../core/json/differences.ts';
import { covers, touches } from '../../core/json/places.ts';
import {
  generalise,
  type Path,
  parsePointer,
  valueAt,
  walk,
  withoutValueAt,
  withValueAt,
} from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isContainer, isNumber, type Json } from '../../core/json/value.ts';
import { isJsonMessage, type JsonMessage, messageFromValue } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import { TOMBSTONE, tombstoneKey } from '../../core/tombstone.ts';
import { corpusOf } from '../../generate/corpus/corpus.ts';
import { hazardsOf, hazardsOfKey } from '../../generate/corpus/hazards.ts';
import { withoutKnownSecrets } from '../../io/transports/secrets.ts';
import { spread } from '../sample.ts';
import type { Session } from '../session.ts';
import type { Experiment } from '../shrinking/shrink.ts';
import { leastPassing } from '../shrinking/shrink-list.ts';
import { flawOf, meets } from './conditions.ts';
import { namedPointer } from './named-places.ts';
import { conditionOn, type TryResult } from './value-condition.ts';

const RATION = { ms: 2000, tries: 8, others: 2 };
const MOST_OTHERS = 8;
const PLAIN_KEY = 'plain';

interface Search {
  contract: Contract;
  /** Whether the contract asks the same of the stage for this message as for the one that failed. */
  isComparable(value: Json): boolean;
  attempt(value: Json): Promise<TryResult>;
}

export async function findTrigger(
  session: Session,
  experiment: Experiment,
  fault: Fault,
): Promise<Trigger | undefined> {
  const { contract } = session;
  const messages = inputOf(fault);
  const [failing, ...rest] = messages;
  const isEachNeeded = fault.extent === 'shrunk' || rest.length === 0;
  if (isEachNeeded && messages.some((message) => tombstoneKey(message) !== undefined))
    return { is: TOMBSTONE };
  for (const message of messages) {
    const flaw = flawOf(contract, message);
    if (flaw)
      return {
        ...flaw,
        at: flaw.at && namedPointer(contract, parsePointer(flaw.at), [message.value ?? null]),
      };
  }
  if (!failing || !isJsonMessage(failing) || rest.length > 0 || !hasRecurred(fault)) return undefined;

  const search = searchFrom(session, experiment, fault, failing);
  const trigger = await session.hurriedIf(isHang(fault), async (): Promise<Trigger | undefined> => {
    const isRespelt = meets(contract, failing, { is: 'escapes' });
    if (isRespelt && (await search.attempt(failing.value)) === 'passes') return { is: 'escapes' };
    for (const other of [plainest(search, failing.value), ...otherMessages(session, search)])
      if (differences(failing.value, other).length > 0 && (await search.attempt(other)) === 'passes')
        return between(search, failing.value, other, fault.place);
    return undefined;
  });
  return trigger && meets(contract, failing, trigger) ? trigger : undefined;
}

function isHang({ kind }: Fault): boolean {
  return kind === 'hang' || kind === 'endless';
}

function searchFrom(session: Session, experiment: Experiment, fault: Fault, failing: JsonMessage): Search {
  const { contract } = session;
  const duty = (message: JsonMessage): string =>
    String([hasWorkFor(contract, message.value), allowedOutputs(contract, message)]);
  const isComparable = (value: Json): boolean => {
    const message = messageFromValue(value);
    return isValidInput(contract, message) && !session.avoids(message) && duty(message) === duty(failing);
  };
  const deadline = session.triggerSearch === 'thorough' ? Infinity : performance.now() + RATION.ms;
  const results = new Map<string, TryResult>();
  const headersLike = contract.envelope.inputHeaders && failing;
  async function attempt(value: Json): Promise<TryResult> {
    const text = stringifyJson(value);
    const known = results.get(text);
    if (known) return known;
    const isOutOfTime = performance.now() > deadline && (isHang(fault) || results.size >= RATION.tries);
    if (isOutOfTime || !isComparable(value)) return 'untried';
    const { findings, history } = await experiment([{ ...messageFromValue(value), headersLike }]);
    // With no output, a fault in the output had no chance to show.
    const couldShow = fault.law === 'no-loss' || messagesOf(history, 'received').length > 0;
    const hasFailed = findings.some((finding) => isSameFailure(finding, fault));
    const result = hasFailed ? 'fails' : couldShow ? 'passes' : 'untried';
    results.set(text, result);
    return result;
  }
  return { contract, isComparable, attempt };
}

function plainValue(value: Json): Json {
  return isNumber(value) ? 1 : typeof value === 'boolean' ? true : 'a';
}

/** The same fields, each with the plainest value that it may have. */
function plainest({ contract, isComparable }: Search, message: Json): Json {
  if (contract.generate === 'examples') return message;
  const leaves = [...walk(message)].filter(([, value]) => !isContainer(value));
  return leaves.reduce((plain, [path, value]) => {
    const edited = withValueAt(plain, path, plainValue(value));
    return isComparable(edited) ? edited : plain;
  }, message);
}

function otherMessages({ contract, runner, triggerSearch }: Session, { isComparable }: Search): Json[] {
  const ordinary = corpusOf(contract, runner.seed).messages.filter(({ hazard }) => !hazard);
  return [...readableExamples(contract).slice(0, 1), ...spread(ordinary, 2 * MOST_OTHERS)]
    .map(({ value }) => value)
    .filter(isComparable)
    .slice(0, triggerSearch === 'thorough' ? MOST_OTHERS : RATION.others);
}

/** Finds the edit, of those that turn `failing` into `passing`, at which the fault goes. */
async function between(
  search: Search,
  failing: Json,
  passing: Json,
  place?: Path,
): Promise<Trigger | undefined> {
  const isAtFault = (path: Path): boolean => place !== undefined && touches([place], path);
  const edits = differences(failing, passing, { numbers: 'exact' }).sort(
    (left, right) => Number(isAtFault(right.path)) - Number(isAtFault(left.path)),
  );
  const steps: { from: Json; to: Json; path: Path }[] = [];
  let [from, to] = [failing, failing];
  for (const { path, after } of edits) {
    to = after === undefined ? withoutValueAt(to, path) : withValueAt(to, path, after);
    if (!search.isComparable(to)) continue;
    steps.push({ from, to, path });
    from = to;
  }
  const hasGone = async (index: number): Promise<boolean> =>
    (await search.attempt(steps[index]?.to ?? passing)) === 'passes';
  const step = steps[(await hasGone(0)) ? 0 : await leastPassing(1, steps.length - 1, hasGone)];
  // The step before must be known to fail, and not merely untried.
  if (!step || (step.from !== failing && (await search.attempt(step.from)) !== 'fails')) return undefined;
  const trigger = await triggerAt(search, step.from, step.path, valueAt(step.to, step.path));
  // A field that is damaged whatever it holds is described by the fault's place alone.
  const isPlaceItself = trigger?.is === 'present' && place && covers([place], parsePointer(trigger.at ?? ''));
  return isPlaceItself ? undefined : trigger;
}

/** `message` fails, and passes with `sound` at `path`. */
async function triggerAt(
  search: Search,
  message: Json,
  path: Path,
  sound: Json | undefined,
): Promise<Trigger | undefined> {
  const { contract } = search;
  const at = namedPointer(contract, generalise(message, path), [message]);
  const value = valueAt(message, path);
  if (value === undefined) return at === undefined ? undefined : { is: 'absent', at };
  const attempt = (other: Json): Promise<TryResult> => search.attempt(withValueAt(message, path, other));
  if (sound === undefined) {
    const plain = plainValue(value);
    const result = await attempt(plain);
    if (result === 'passes') return triggerAt(search, message, path, plain);
    const [ofKey] = hazardsOfKey(contract, path.at(-1));
    if (result === 'fails' && at === undefined) {
      const renamed = withValueAt(withoutValueAt(message, path), path.with(-1, PLAIN_KEY), plain);
      const isOddKey =
        (ofKey ?? 'unknown-fields') === 'unknown-fields' && (await search.attempt(renamed)) === 'passes';
      return isOddKey ? { is: `key ${JSON.stringify(path.at(-1))}` } : ofKey && { is: ofKey };
    }
    const isBare = result === 'fails' || (isContainer(value) && hazardsOf(value).length === 0);
    if (isBare) return at === undefined ? undefined : { is: 'present', at };
  }
  const is = await conditionOn(value, sound, attempt);
  if (!is.startsWith('= ')) return { is, at };
  // A whole value is quoted in reports and in a file that is committed.
  const isPrivate = touches(contract.redact, path) || withoutKnownSecrets(is) !== is;
  return isPrivate || at === undefined || isContainer(value) ? undefined : { is, at };
}
