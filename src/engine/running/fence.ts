import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { type Contract, hasWorkFor, isControl } from '../../contract/contract.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import { numberingOf } from '../../contract/promises/numbering.ts';
import type { Stage } from '../../contract/stage.ts';
import { isValidInput, validInputs } from '../../contract/validity.ts';
import { type Path, valueAt, walk, withValueAt } from '../../core/json/pointer.ts';
import { isNumber, isObject, type Json } from '../../core/json/value.ts';
import { type JsonMessage, type Message, messageFromBytes, messageFromValue } from '../../core/message.ts';
import {
  badEnding,
  emittedBy,
  eventsOf,
  type History,
  lookUpsOf,
  messagesOf,
} from '../../core/script/history.ts';
import { batchScript, type Script, send } from '../../core/script/script.ts';
import { corpusOf } from '../../generate/corpus/corpus.ts';
import { type Fence, profileOf } from '../../rig/ending/daemon-profile.ts';

type Candidate = Pick<Fence, 'message' | 'token'> & { isIdle: boolean };

/** Nine digits, so that the token fits a 32-bit integer as well as a string. */
const FIRST_TOKEN = 738_291_640;
const MOST = { looked: 60, tried: 8, plainBytes: 4000 };
/** For calls that follow a message's output. */
const AFTER_ANSWER_MS = 50;

/**
 * Looks for a message that can serve as this daemon's fence, and saves it in the daemon's profile. A fence is
 * sent last, and its output shows that the stage has got that far. These runs are not judged. The fence
 * is modelled on `realMessages` if one will do, which saves generating any.
 */
export async function findFence(
  stage: Stage,
  seed: number,
  run: (script: Script) => Promise<History>,
  loopPorts: readonly string[],
  realMessages: readonly Message[] = [],
): Promise<void> {
  // A fence would need a partner, which other messages could meet too. Nor does it say anything of another input.
  if (stage.inputs.size > 0) return;
  const profile = profileOf(stage);
  const replayer = numberingOf(stage.contract)?.service;
  const callsIn = (history: History): string[] =>
    eventsOf(history, 'requested')
      .filter(({ service }) => service !== replayer)
      .flatMap(lookUpsOf);
  const contract = contractAsWired(stage);
  const [leader, ...others] = candidatesFor(contract, seed, realMessages);
  if (!leader) return;
  const twin = twinOf(leader, contract);
  const followers = twin ? [...others, twin] : others;
  const candidates = [leader, ...followers];
  const messages = (some: Candidate[]): Message[] => some.map(({ message }) => message);
  const together = await run(
    twin
      ? [...answered(leader.message, stage), ...batchScript([], messages(followers))]
      : batchScript([], messages(candidates)),
  );
  const early = messagesOf(beforeStop(together), 'received');
  const outputs = messagesOf(together, 'received');
  // A stage that buffers its last outputs until it is stopped would hold back the fence's output too.
  profile.flushesAtStop = early.length < outputs.length;
  const namedBy = (history: History, token: string): string[] =>
    [...stage.outputs.keys()].filter((name) =>
      emittedBy(beforeStop(history), name).some(({ bytes }) => bytes.includes(token)),
    );
  // Prefer a candidate that also comes out of the ports into a loop, since it shows that those are drained too.
  const reach = ({ token }: Candidate): number =>
    namedBy(together, token).filter((name) => loopPorts.includes(name)).length;
  const [chosen] = candidates
    .filter(({ token }) => early.some(({ bytes }) => bytes.includes(token)))
    .sort((a, b) => reach(b) - reach(a));
  // If the stage ends badly, a fence would take the place of the real message that is left unacknowledged or crashes
  // it.
  if (!chosen || profile.flushesAtStop || badEnding(together)) return;
  const called = callsIn(together);
  const ofLeader = twin && regularCalls(together, callsIn, (key) => key.replaceAll(twin.token, leader.token));
  profile.callsOnlyForMessages = !together.isExcerpt && (called.length === 0 || ofLeader !== undefined);
  const known = chosen.isIdle || called.length === 0 ? [] : chosen === leader ? ofLeader : undefined;
  const isPlain =
    eventsOf(together, 'stored').length === 0 &&
    [...outputs, ...emittedBy(together)].every(({ bytes }) =>
      candidates.some(({ token }) => bytes.includes(token)),
    );
  const own = (each: Message[]): Message[] => each.filter(({ bytes }) => bytes.includes(chosen.token));
  if (known && isPlain) {
    profile.fence = {
      ...chosen,
      outputs: own(early).length,
      requests: known,
      named: namedBy(together, chosen.token),
    };
    return;
  }
  const alone = await run(batchScript([], [chosen.message]));
  const yielded = own(messagesOf(beforeStop(alone), 'received')).length;
  const requests = chosen.isIdle ? [] : callsIn(alone);
  const isKnowable =
    yielded === messagesOf(alone, 'received').length + eventsOf(alone, 'stored').length &&
    own(emittedBy(alone)).length === emittedBy(alone).length &&
    requests.every((key) => called.includes(key));
  if (yielded > 0 && isKnowable)
    profile.fence = { ...chosen, outputs: yielded, requests, named: namedBy(alone, chosen.token) };
}

/**
 * The same message under another token, if its calls are to be learnt. The two go first and last in one process,
 * which usually saves the start that a run of the fence alone would cost.
 */
function twinOf(leader: Candidate, contract: Contract): Candidate | undefined {
  if (leader.isIdle || contract.kind !== 'map' || contract.services.length === 0) return undefined;
  const token = String(FIRST_TOKEN - 1);
  const message = messageFromBytes(
    Buffer.from(leader.message.bytes.toString().replaceAll(leader.token, token)),
  );
  return isValidInput(contract, message) ? { message, token, isIdle: false } : undefined;
}

function answered(message: Message, { timeoutMs }: Stage): Script {
  return [
    send([message]),
    { do: 'await', until: { of: 'received', count: 1 }, atMostMs: timeoutMs },
    { do: 'quiet', ms: AFTER_ANSWER_MS },
  ];
}

/**
 * The calls made for the first message, if its twin made them again and every message made as many. Then none of them
 * was made at start-up, carries a random id, or is spared by a cache.
 */
function regularCalls(
  history: History,
  callsIn: (history: History) => string[],
  asOfLeader: (key: string) => string,
): string[] | undefined {
  const sent = eventsOf(history, 'sent');
  const first = callsIn({
    ...history,
    events: history.events.filter(({ at = 0 }) => at < (sent[1]?.at ?? 0)),
  });
  const later = callsIn(history).slice(first.length).map(asOfLeader);
  const isRegular =
    later.length === first.length * (sent.length - 1) && first.every((key) => later.includes(key));
  return isRegular ? first : undefined;
}

/** Whether a message comes from one of the candidates for a fence. */
export function hasToken({ bytes }: Message): boolean {
  return bytes.includes(String(FIRST_TOKEN).slice(0, -3));
}

/** Messages that the stage has no work for are best, since they must come out unchanged and should cause no call. */
function candidatesFor(contract: Contract, seed: number, realMessages: readonly Message[]): Candidate[] {
  const real = contract.services.length > 0 ? [] : validInputs(contract, realMessages.slice(0, 1));
  const sure = modelledOn([real], contract).filter(({ message }) => allowedOutputs(contract, message)[0] > 0);
  if (sure.length > 0) return sure;
  return modelledOn(
    [validInputs(contract, contract.examples()), corpusOf(contract, seed).messages],
    contract,
  );
}

function modelledOn(sources: JsonMessage[][], contract: Contract): Candidate[] {
  const isPlain = ({ bytes, hazard }: Message): boolean =>
    hazard === undefined && bytes.length <= MOST.plainBytes;
  const models = sources.flatMap((each) => each.filter(isPlain).slice(0, MOST.looked));
  const isIdle = ({ value }: JsonMessage): boolean => !hasWorkFor(contract, value);
  const marked = models.flatMap((model, index) => {
    const token = String(FIRST_TOKEN + index);
    const message = withToken(model.value, token, contract)
      .map((value) => messageFromValue(value, 'the fence'))
      .find(
        (each) =>
          isValidInput(contract, each) && !isControl(contract, each.value) && isIdle(each) === isIdle(model),
      );
    return message && allowedOutputs(contract, message)[1] > 0
      ? [{ message, token, isIdle: isIdle(message) }]
      : [];
  });
  const [idle, busy] = [marked.filter((each) => each.isIdle), marked.filter((each) => !each.isIdle)];
  // A filter may keep few messages, so the candidates are spread over the whole list.
  const step = Math.ceil(busy.length / MOST.tried);
  return [...idle.slice(0, 1), ...busy.filter((_, index) => index % step === 0)];
}

/**
 * Ways to mark a message, best first: in its id (so that the fence is not dropped as a repeat), in a new field,
 * in any other field.
 */
function withToken(value: Json, token: string, contract: Contract): Json[] {
  const { id = [] } = contract;
  const at = (path: Path): Json[] => {
    // The publisher would overwrite a token in the sequence number.
    if (String(path) === String(numberingOf(contract)?.sequence)) return [];
    const old = valueAt(value, path);
    if (typeof old === 'string')
      return [old + token, old.slice(0, -token.length) + token].map((text) => withValueAt(value, path, text));
    return old !== undefined && isNumber(old) ? [withValueAt(value, path, Number(token))] : [];
  };
  return [
    ...id.toReversed().flatMap(at),
    ...(isObject(value) ? [withValueAt(value, ['stagecheck_fence'], token)] : []),
    ...[...walk(value)].slice(0, MOST.tried).flatMap(([path]) => at(path)),
  ];
}

function beforeStop(history: History): History {
  // One turn of a reused process has no stop.
  if (history.isExcerpt) return history;
  const stop = history.events.findIndex(({ type }) => type === 'signalled');
  return { ...history, events: history.events.slice(0, Math.max(0, stop)) };
}
